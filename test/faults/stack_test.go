package faults

import (
	"context"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/redis/go-redis/v9"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hongbao/internal/testenv"
	"hongbao/test/api"
)

const (
	shownOutputBytes = 4 << 10
	shownErrors      = 5
)

var loggedError = regexp.MustCompile(`.*"level":"ERROR".*`)

var (
	serviceToken  = testenv.ServiceToken()
	operatorToken = testenv.OperatorToken("operator")
)

// stack is one test's own Postgres, Redis and servers.
type stack struct {
	binary      string
	postgres    *testenv.Postgres
	databaseURL string
	pooler      *testenv.PgBouncer // Nil if servers connect directly.
	redis       *testenv.Redis
	redisClient *redis.Client
	servers     []*server
}

// server is a Hongbao process with the proxies through which it reaches Postgres and Redis.
type server struct {
	*testenv.Server
	toPostgres *proxy
	toRedis    *proxy
}

// newStack makes the test a parallel one, and starts Postgres and Redis.
func newStack(t *testing.T) *stack {
	t.Helper()
	if err := testenv.Missing(); err != nil && os.Getenv("CI") != "true" {
		t.Skip(err)
	}
	t.Parallel()

	s := &stack{}
	var err error
	s.binary, err = serverBinary()
	require.NoError(t, err)
	s.postgres, err = testenv.StartPostgres()
	require.NoError(t, err)
	t.Cleanup(s.postgres.Close)
	s.databaseURL, err = s.postgres.NewDatabase()
	require.NoError(t, err)
	s.redis, err = testenv.StartRedis()
	require.NoError(t, err)
	t.Cleanup(s.redis.Close)
	s.redisClient = redis.NewClient(&redis.Options{Addr: s.redis.Addr(), ReadTimeout: patience})
	t.Cleanup(func() { _ = s.redisClient.Close() })
	return s
}

// startServers starts count servers. The "KEY=value" settings in env override the stack's.
func (s *stack) startServers(t *testing.T, count int, env ...string) {
	t.Helper()
	database := s.postgres.Addr()
	if s.pooler != nil {
		database = s.pooler.Addr()
	}
	for range count {
		next := &server{
			toPostgres: startProxy(t, database, postgresWire),
			toRedis:    startProxy(t, s.redis.Addr(), redisWire),
		}
		raceReports := t.TempDir()
		defaults := []string{
			"DATABASE_URL=" + strings.Replace(s.databaseURL, s.postgres.Addr(), next.toPostgres.addr, 1),
			"REDIS_URL=redis://" + next.toRedis.addr,
			"HONGBAO_JWT_SECRET=" + testenv.Secret,
			"GORACE=log_path=" + filepath.Join(raceReports, "race"),
		}
		var err error
		next.Server, err = testenv.StartServer(s.binary, slices.Concat(defaults, env)...)
		require.NoError(t, err)
		t.Cleanup(func() { next.closeAndInspect(t, raceReports) })
		s.servers = append(s.servers, next)
	}
}

// closeAndInspect looks for what a restart or a repeated request would hide.
func (s *server) closeAndInspect(t *testing.T, raceReports string) {
	t.Helper()
	s.Close()
	reports, err := filepath.Glob(filepath.Join(raceReports, "*"))
	require.NoError(t, err)
	for _, path := range reports {
		report, err := os.ReadFile(path)
		require.NoError(t, err)
		t.Errorf("the server has a data race:\n%s", report)
	}
	output := s.Output()
	if _, trace, found := strings.Cut(output, "[running]:"); found {
		t.Errorf("the server panicked:%s", trace[:min(len(trace), shownOutputBytes)])
	}
	if t.Failed() {
		t.Logf("the first errors of %s:\n%s", s.URL(), strings.Join(loggedError.FindAllString(output, shownErrors), "\n"))
		t.Logf("the last output of %s:\n%s", s.URL(), output[max(0, len(output)-shownOutputBytes):])
	}
}

func (s *server) asService() api.Client { return api.Client{URL: s.URL(), Token: serviceToken} }

func (s *server) probe(t *testing.T, path string) int {
	t.Helper()
	status, err := s.asService().Probe(t.Context(), path)
	require.NoError(t, err)
	return status
}

// awaitReady waits until every server is ready, which none may need a restart for.
func (s *stack) awaitReady(t *testing.T) {
	t.Helper()
	for _, server := range s.servers {
		require.EventuallyWithT(t, func(c *assert.CollectT) {
			status, err := server.asService().Probe(t.Context(), "/readyz")
			require.NoError(c, err)
			require.Equal(c, http.StatusOK, status)
		}, patience, pollInterval)
	}
}

// runCommand runs one of the binary's commands on the database.
func (s *stack) runCommand(t *testing.T, command string) {
	t.Helper()
	output, err := s.command(t.Context(), command).CombinedOutput()
	require.NoError(t, err, "hongbao %s: %s", command, output)
}

func (s *stack) command(ctx context.Context, args ...string) *exec.Cmd {
	return testenv.Command(ctx, s.binary, []string{"DATABASE_URL=" + s.databaseURL}, args...)
}

// keyPrefix starts the names of a packet's or a campaign's keys in Redis.
func keyPrefix(id string) string { return "hongbao:{" + hashTag(id) + "}:" + id }

func hashTag(id string) string { return id[len(id)-1:] }

// packetKey is the name of a packet's hash on the node, or its prefix if there is none.
func packetKey(ctx context.Context, node *redis.Client, packetID string) string {
	return append(node.Keys(ctx, keyPrefix(packetID)+":*").Val(), keyPrefix(packetID))[0]
}
