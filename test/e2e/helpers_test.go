package e2e

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hongbao/internal/app"
	"hongbao/internal/testenv"
	"hongbao/test/api"
)

// together makes n calls at once, and gives their results in order.
func together[T any](t *testing.T, n int, call func(i int) (T, error)) []T {
	results := make([]T, n)
	begin := make(chan struct{})
	var calls sync.WaitGroup
	for i := range n {
		calls.Go(func() {
			<-begin
			var err error
			results[i], err = call(i)
			assert.NoError(t, err)
		})
	}
	close(begin)
	calls.Wait()
	return results
}

func tally[T any](items []T, key func(T) string) map[string]int {
	counts := map[string]int{}
	for _, item := range items {
		counts[key(item)]++
	}
	return counts
}

func statusOf(result api.GrabResult) string { return result.Status }

func userName(i int) string { return fmt.Sprintf("user-%d", i) }

func crowd(packetID string, first, size int) (inputs []api.GrabInput) {
	for i := range size {
		inputs = append(inputs, api.GrabInput{PacketID: packetID, UserID: userName(first + i)})
	}
	return inputs
}

func (s *server) grabAll(inputs []api.GrabInput) []*api.GrabResult {
	s.t.Helper()
	results, err := s.GrabMany(s.ctx, inputs)
	require.NoError(s.t, err)
	return results
}

func requireError(t *testing.T, err error, code api.Code, field, reason string) {
	t.Helper()
	refusal, isRefusal := errors.AsType[*api.Error](err)
	require.True(t, isRefusal, "want %s, got %v", code, err)
	require.Equal(t, code, refusal.Code, refusal.Message)
	require.Equal(t, field, refusal.Field, refusal.Message)
	require.Contains(t, refusal.Message, reason)
}

// ask runs an operation whose text has %q for each value.
func ask(t *testing.T, c api.Client, query string, values ...any) (string, error) {
	data, err := api.Call[json.RawMessage](t.Context(), c, fmt.Sprintf(query, values...), nil)
	return string(data), err
}

func requireAnswer(t *testing.T, want string, c api.Client, query string, values ...any) {
	t.Helper()
	data, err := ask(t, c, query, values...)
	require.NoError(t, err)
	require.JSONEq(t, want, data)
}

func eventually(t *testing.T, what string, done func() bool) {
	t.Helper()
	for deadline := time.Now().Add(patience); !done(); time.Sleep(10 * time.Millisecond) {
		require.True(t, time.Now().Before(deadline), "waited in vain until %s", what)
	}
}

// watch subscribes over a new WebSocket.
func (s *server) watch(c api.Client, query string, vars api.Vars) *api.Socket {
	s.t.Helper()
	socket := s.dial(c)
	require.NoError(s.t, socket.Subscribe(s.ctx, "1", query, vars))
	return socket
}

func (s *server) dial(c api.Client) *api.Socket {
	s.t.Helper()
	socket, err := c.Dial(s.ctx)
	require.NoError(s.t, err)
	s.t.Cleanup(socket.Close)
	return socket
}

func (s *server) next(socket *api.Socket) (api.Packet, error) {
	s.t.Helper()
	message, err := socket.Next(s.ctx)
	require.NoError(s.t, err)
	return message.Packet()
}

// statesUntilComplete reads a subscription to its end, and checks that versions only rise.
func (s *server) statesUntilComplete(socket *api.Socket) (states []api.Packet) {
	s.t.Helper()
	for version := 0; ; {
		p, err := s.next(socket)
		if errors.Is(err, io.EOF) {
			return states
		}
		require.NoError(s.t, err)
		require.Greater(s.t, p.Version, version)
		version, states = p.Version, append(states, p)
	}
}

type response struct {
	status int
	header http.Header
	body   string
}

// request sends bytes as they are. Headers come as names and values in turn.
func request(t *testing.T, method, url, body string, headers ...string) response {
	t.Helper()
	r, err := http.NewRequestWithContext(t.Context(), method, url, strings.NewReader(body))
	require.NoError(t, err)
	r.Close = true
	for i := 0; i < len(headers); i += 2 {
		r.Header.Set(headers[i], headers[i+1])
	}
	answer, err := http.DefaultClient.Do(r)
	require.NoError(t, err)
	defer func() { _ = answer.Body.Close() }()
	text, err := io.ReadAll(answer.Body)
	require.NoError(t, err)
	return response{answer.StatusCode, answer.Header, string(text)}
}

func (s *server) post(body string, headers ...string) response {
	s.t.Helper()
	return request(s.t, http.MethodPost, s.URL+"/query", body,
		append([]string{"Content-Type", "application/json", "Authorization", "Bearer " + s.Token}, headers...)...)
}

// withDeadRedis names a port of ours on which nothing listens.
func withDeadRedis(t *testing.T) option {
	address, err := testenv.FreeAddr()
	require.NoError(t, err)
	return func(s *app.Settings) { s.RedisURL = "redis://" + address }
}
