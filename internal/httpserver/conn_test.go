package httpserver

import (
	"bufio"
	"context"
	"io"
	"log/slog"
	"net"
	"net/http"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// tellingListener shows the server's end of its connection, so that a test can make a deadline pass.
type tellingListener struct {
	net.Listener
	accepted chan net.Conn
}

func (l tellingListener) Accept() (net.Conn, error) {
	c, err := l.Listener.Accept()
	if err == nil {
		l.accepted <- c
	}
	return c, err
}

// link is the one connection to a new server.
type link struct {
	t              *testing.T
	client, server net.Conn
	answers        *bufio.Reader
}

func connect(t *testing.T) link {
	s := New(Options{Log: slog.New(slog.DiscardHandler)})
	on := tellingListener{listen(t), make(chan net.Conn, 1)}
	go func() { _ = s.Serve(on) }()
	client, err := new(net.Dialer).DialContext(t.Context(), "tcp", on.Addr().String())
	require.NoError(t, err)
	require.NoError(t, client.SetDeadline(time.Now().Add(time.Minute)))
	t.Cleanup(func() {
		_ = client.Close()
		assert.NoError(t, s.Shutdown(context.Background()))
	})
	return link{t, client, <-on.accepted, bufio.NewReader(client)}
}

// ask sends a text, and gives the status of the next answer.
func (l link) ask(text string) int {
	l.t.Helper()
	_, err := io.WriteString(l.client, text)
	require.NoError(l.t, err)
	answer, err := http.ReadResponse(l.answers, nil)
	require.NoError(l.t, err)
	require.NoError(l.t, answer.Body.Close())
	return answer.StatusCode
}

const healthStart = "GET /healthz HTTP/1.1\r\nHost: a\r\n"

func TestAConnectionIsAnsweredAfterALongSilence(t *testing.T) {
	for headers, status := range map[string]int{
		"Expect: 100-continue\r\nContent-Length: 1\r\n": http.StatusContinue,
		"no colon\r\n": http.StatusBadRequest,
		"Cookie: " + strings.Repeat("x", 80_000) + "\r\n": http.StatusRequestHeaderFieldsTooLarge,
	} {
		l := connect(t)
		require.Equal(t, http.StatusOK, l.ask(healthStart+"\r\n"))
		require.NoError(t, l.server.SetWriteDeadline(time.Now()))
		assert.Equal(t, status, l.ask(healthStart+headers+"\r\n"))
	}
}

func TestAConnectionThatNeverAskedIsClosedWithoutAnAnswer(t *testing.T) {
	l := connect(t)
	go func() {
		for l.server.SetReadDeadline(time.Now()) == nil { // until it is closed, as the server sets its own
			time.Sleep(time.Millisecond)
		}
	}()
	heard, err := io.ReadAll(l.answers)
	require.NoError(t, err)
	assert.Empty(t, string(heard))
}

func TestABodyThatNeverBeginsIsRefused(t *testing.T) {
	l := connect(t)
	_, err := io.WriteString(l.client, healthStart+"Content-Length: 5\r\n\r\n")
	require.NoError(t, err)
	require.NoError(t, l.client.(*net.TCPConn).CloseWrite())
	answer, err := l.answers.ReadString('\n')
	require.NoError(t, err)
	assert.Contains(t, answer, "400")
}

func TestTheHealthChecksOfProxiesPass(t *testing.T) {
	l := connect(t)
	for _, host := range []string{"[::1]:80", "2001:db8::1:8080", "a:80:80", "a:80,b:80", "a:http", "[fe80::1%eth0]:80"} {
		assert.Equal(t, http.StatusOK, l.ask("GET /healthz HTTP/1.1\r\nHost: "+host+"\r\n\r\n"), host)
	}
	assert.Equal(t, http.StatusOK, l.ask("OPTIONS * HTTP/1.1\r\nHost: a\r\n\r\n"))
	assert.Equal(t, http.StatusOK, l.ask("OPTIONS * HTTP/1.0\r\n\r\n"))
}

func TestAConnectionDoesNotKeepItsPastHeaders(t *testing.T) {
	heap := func() int64 {
		var stats runtime.MemStats
		runtime.GC()
		runtime.GC() // the second empties pools
		runtime.ReadMemStats(&stats)
		return int64(stats.HeapAlloc) //nolint:gosec // far below the limit
	}
	l, large := connect(t), "Large: "+strings.Repeat("x", 20_000)+"\r\n"
	before := heap()
	for place := range 500 {
		require.Equal(t, http.StatusOK, l.ask(healthStart+strings.Repeat("A: b\r\n", place)+large+"\r\n"))
	}
	assert.Less(t, heap()-before, int64(2<<20), "of the 10 MB that were sent")
}
