package e2e

import (
	"log/slog"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hongbao/internal/app"
	"hongbao/internal/testenv"
	"hongbao/test/api"
)

func TestAWrongSettingGetsOneLineThatNamesIt(t *testing.T) {
	s := embedded(t)
	nobody, err := testenv.FreeAddr()
	require.NoError(t, err)
	secret, redis, database := "--jwt-secret="+testenv.Secret, "--redis-url=redis://"+nobody, "--database-url=postgres://ann:hunter2@"+nobody+"/db"
	for _, c := range [][]string{
		{"REDIS_URL: is needed", database, secret},
		{"HONGBAO_JWT_SECRET: is needed", database, redis},
		{"HONGBAO_JWT_SECRET: must be at least 32", "--jwt-secret=hunter2"},
		{"DATABASE_URL: ", database, redis, secret},
		{"DATABASE_URL: ", "--database-url=postgres://ann:hunter2%@" + nobody, redis, secret},
		{"REDIS_URL: not a URL", "--redis-url=redis://:hunter2%@" + nobody},
		{"REDIS_URL: a Sentinel URL needs", "--redis-url=redis+sentinel://" + nobody},
		{"HONGBAO_JWT_ISSUER: is needed", "--jwks-url=http://" + nobody},
		{"HONGBAO_JWKS_URL: cannot fetch", "--jwks-url=http://" + nobody, "--jwt-issuer=i", "--jwt-audience=a"},
		{"HONGBAO_WEBHOOK_SECRET: must be whsec_", "--webhook-url=http://" + nobody, "--webhook-secret=hunter2"},
		{"HONGBAO_WEBHOOK_URL: must be", "--webhook-secret=" + webhookSecret},
		{"HONGBAO_ALLOWED_ORIGINS: ", "--allowed-origins=app.example"},
		{"HONGBAO_LISTEN: ", "--listen=" + s.app.Addr.String()},
		{"HONGBAO_DATA_DIR: another server", "--data-dir=" + s.settings.DataDir},
	} {
		failed := run(append([]string{"--data-dir=" + t.TempDir(), "--listen=127.0.0.1:0"}, c[1:]...)...)
		assert.Equal(t, 1, failed.status)
		assert.Regexp(t, "^hongbao: "+regexp.QuoteMeta(c[0])+".*\n$", failed.stderr)
		assert.NotContains(t, failed.stderr, "hunter2")
	}
	assert.Contains(t, run("audit", "--data-dir="+t.TempDir()).stderr, "there is no database")
}

func TestMigrationsMakeEntsTablesAndRefuseANewerDatabase(t *testing.T) {
	onEachForm(t, func(t *testing.T, s *server) {
		db, err := s.settings.OpenExisting(s.ctx)
		require.NoError(t, err)
		drift, err := db.Drift(s.ctx)
		require.NoError(t, err)
		require.NoError(t, db.Close())
		assert.Empty(t, drift, "run `go run ./ent/migrations/draft NAME`")
		assert.Contains(t, s.run("migrate").stdout, "The database is at version")

		s.app.Close()
		s.tamper(`INSERT INTO hongbao_migrations (version_id, is_applied) VALUES (9999, true)`)
		_, err = app.Start(s.ctx, s.settings, slog.New(slog.DiscardHandler))
		assert.ErrorContains(t, err, "version 9999, newer than this binary")
	})
}

func TestServersThatStartTogetherMigrateInTurn(t *testing.T) {
	t.Parallel()
	settings := productionSettings(t)
	for _, s := range together(t, 4, func(int) (*server, error) { return start(t, settings), nil }) {
		assert.Equal(t, http.StatusOK, request(t, http.MethodGet, s.URL+"/readyz", "").status)
		assert.Equal(t, http.StatusOK, request(t, http.MethodGet, s.URL+"/healthz", "").status)
	}
}

func TestTheBinaryAloneServesAndSurvivesAKill(t *testing.T) {
	t.Parallel()
	binary, err := testenv.BuildServer(t.TempDir())
	require.NoError(t, err)
	data := filepath.Join(t.TempDir(), "红包 data?#")
	process, err := testenv.StartServer(binary, "HONGBAO_DATA_DIR="+data)
	require.NoError(t, err)
	defer process.Close()

	curl := regexp.MustCompile(`curl (\S+) -H '(.+?): (.+?)' -H '(.+?): (.+?)' -d '(.+)'`)
	eventually(t, "it prints a curl line", func() bool { return curl.MatchString(process.Output()) })
	line := curl.FindStringSubmatch(process.Output())
	id := regexp.MustCompile(`pk_\w+`).FindString(request(t, http.MethodPost, line[1], line[6], line[2:6]...).body)
	require.NotEmpty(t, id)
	assert.Contains(t, process.Output(), process.URL()+"/#token="+strings.TrimPrefix(line[5], "Bearer "))

	ann := api.Client{URL: process.URL(), Token: strings.TrimSpace(run("token", "ann", "--data-dir", data).stdout)}
	won, err := ann.Grab(t.Context(), api.GrabInput{PacketID: id})
	require.NoError(t, err)
	process.Kill()
	require.NoError(t, process.Start())
	again, err := ann.Grab(t.Context(), api.GrabInput{PacketID: id})
	require.NoError(t, err)
	assert.Equal(t, api.AlreadyGrabbed, again.Status)
	assert.Equal(t, won.Record, again.Record)

	files, err := os.ReadDir(data)
	require.NoError(t, err)
	for _, file := range files {
		info, err := file.Info()
		require.NoError(t, err)
		if file.Name() != "hongbao.db-shm" { // SQLite's index of page numbers, which holds no data
			assert.Zero(t, info.Mode().Perm()&0o077, "%s is open to others", file.Name())
		}
	}
	require.NoError(t, process.Terminate())
}
