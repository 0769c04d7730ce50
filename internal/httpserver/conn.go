package httpserver

import (
	"bytes"
	"io"
	"log/slog"
	"net"
	"runtime/debug"
	"sync/atomic"
	"time"

	"github.com/valyala/fasthttp"
)

// conn is a connection while fasthttp serves it. It can be left to a successor.
type conn struct {
	net.Conn

	successor atomic.Pointer[func(net.Conn)]
	muted     bool // drops what fasthttp writes
}

func connOf(call *fasthttp.RequestCtx) *conn {
	if recording, isRecording := call.Conn().(*recordingConn); isRecording {
		return &recording.conn
	}
	return call.Conn().(*conn)
}

// leaveTo runs a successor, which must close the connection, in a new goroutine once fasthttp is done. Unlike a
// hijack handler it runs even if the connection fails first, and keeps none of fasthttp's buffers.
func (c *conn) leaveTo(successor func(net.Conn)) { c.successor.Store(&successor) }

func (c *conn) Close() error {
	if successor := c.successor.Swap(nil); successor != nil {
		go (*successor)(c.Conn)
		return nil
	}
	return c.Conn.Close()
}

func (c *conn) Write(p []byte) (int, error) {
	if c.muted {
		return len(p), nil
	}
	return c.Conn.Write(p)
}

// takeOver sends the response's headers alone, and leaves the connection to serve, which must close it. The
// request is gone by then.
func (s *Server) takeOver(call *fasthttp.RequestCtx, serve func(net.Conn)) {
	headers := bytes.Clone(call.Response.Header.Header())
	call.HijackSetNoResponse(true)
	call.Hijack(func(net.Conn) {})
	connOf(call).leaveTo(func(c net.Conn) {
		defer closeOnPanic(s.Log, c)
		if _, err := (deadlineWriter{c}).Write(headers); err != nil {
			_ = c.Close() // serve finds that out, and gives back what it holds
		}
		serve(c)
	})
}

// closeOnPanic is deferred in a goroutine that serves a connection.
func closeOnPanic(log *slog.Logger, c net.Conn) {
	if cause := recover(); cause != nil {
		logPanic(log, cause)
		_ = c.Close()
	}
}

func logPanic(log *slog.Logger, cause any) {
	log.Error("serving a connection panicked", "cause", cause, "stack", string(debug.Stack()))
}

// closeGently gives a client that is still writing a moment to read its answer, which a reset could discard.
func closeGently(c net.Conn) {
	const moment = 500 * time.Millisecond
	_ = c.SetReadDeadline(time.Now().Add(moment))
	_, _ = io.CopyN(io.Discard, c, maxDrainedBytes)
	_ = c.Close()
}
