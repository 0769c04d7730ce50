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

	moved    bool   // to the server with large buffers
	buffered []byte // until then, a copy of what is in its small buffer, which fasthttp does not show; nil before the first byte
	// reusable is how many more bytes may be read before the headers' storage is dropped.
	reusable int
}

func connOf(call *fasthttp.RequestCtx) *conn { return call.Conn().(*conn) }

// Read is given the free end of the buffer, whose start holds the last bytes read. A longer p is a body's.
func (c *conn) Read(p []byte) (int, error) {
	n, err := c.Conn.Read(p)
	c.reusable -= n
	if !c.moved && len(p) <= smallBufferBytes {
		kept := min(smallBufferBytes-len(p), len(c.buffered))
		c.buffered = append(c.buffered[:0], c.buffered[len(c.buffered)-kept:]...)
		c.buffered = append(c.buffered, p[:n]...)
	}
	return n, err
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

// Write sets its own deadline. fasthttp would write `100 Continue` and its refusals under that of the answer
// before, which may be long past.
func (c *conn) Write(p []byte) (int, error) {
	if c.muted {
		return len(p), nil
	}
	_ = c.SetWriteDeadline(time.Now().Add(writeTimeout))
	return c.Conn.Write(p)
}

// replaying makes a connection give again the bytes that were read from it.
func replaying(read []byte, c net.Conn) net.Conn {
	if len(read) == 0 {
		return c
	}
	return replayingConn{c, io.MultiReader(bytes.NewReader(read), c)}
}

type replayingConn struct {
	net.Conn
	all io.Reader
}

func (c replayingConn) Read(p []byte) (int, error) { return c.all.Read(p) }

// takeOver sends the response's headers alone, and leaves the connection to serve, which must close it. The
// request is gone by then; early is what had been read beyond it.
func (s *Server) takeOver(call *fasthttp.RequestCtx, serve func(c net.Conn, early []byte)) {
	headers := bytes.Clone(call.Response.Header.Header())
	var early []byte
	call.HijackSetNoResponse(true)
	call.Hijack(func(hijacked net.Conn) { early = readBuffered(hijacked) })
	connOf(call).leaveTo(func(c net.Conn) {
		defer closeOnPanic(s.Log, c)
		if _, err := (deadlineWriter{c}).Write(headers); err != nil {
			_ = c.Close() // serve finds that out, and gives back what it holds
		}
		serve(c, early)
	})
}

// readBuffered takes what is in fasthttp's buffer, and nothing from the network.
func readBuffered(hijacked net.Conn) []byte {
	_ = hijacked.SetReadDeadline(time.Unix(1, 0))
	buffered, _ := io.ReadAll(hijacked)
	_ = hijacked.SetReadDeadline(time.Time{})
	return buffered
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
