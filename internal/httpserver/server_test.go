package httpserver

import (
	"context"
	"log/slog"
	"net"
	"net/http"
	"os"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// exhaustedListener has no file descriptor for its first connection.
type exhaustedListener struct {
	net.Listener
	failed bool
}

func (l *exhaustedListener) Accept() (net.Conn, error) {
	if !l.failed {
		l.failed = true
		return nil, &net.OpError{Op: "accept", Err: os.NewSyscallError("accept", syscall.EMFILE)}
	}
	return l.Listener.Accept()
}

func listen(t *testing.T) net.Listener {
	on, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
	require.NoError(t, err)
	return on
}

func TestTheServerOutlastsAPanicAndALackOfFiles(t *testing.T) {
	s := New(Options{Log: slog.New(slog.DiscardHandler), Ready: func(context.Context) error { panic("a bug") }})
	on, stopped := listen(t), make(chan error)
	go func() { stopped <- s.Serve(&exhaustedListener{Listener: on}) }()
	status := func(path string) int {
		request, err := http.NewRequestWithContext(t.Context(), http.MethodGet, "http://"+on.Addr().String()+path, http.NoBody)
		require.NoError(t, err)
		answer, err := http.DefaultClient.Do(request)
		require.NoError(t, err)
		require.NoError(t, answer.Body.Close())
		return answer.StatusCode
	}
	assert.Equal(t, http.StatusInternalServerError, status("/readyz"))
	assert.Equal(t, http.StatusOK, status("/healthz"))
	require.NoError(t, s.Shutdown(t.Context()))
	assert.ErrorIs(t, <-stopped, http.ErrServerClosed)
}

func TestAShutdownMayComeBeforeServe(t *testing.T) {
	s := New(Options{Log: slog.New(slog.DiscardHandler)})
	require.NoError(t, s.Shutdown(t.Context()))
	assert.ErrorIs(t, s.Serve(listen(t)), http.ErrServerClosed)
}
