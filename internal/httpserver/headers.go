package httpserver

import (
	"bytes"
	"context"
	"errors"
	"io"
	"net"
	"net/http"
	"os"

	"github.com/valyala/fasthttp"

	"hongbao/internal/quota"
)

// fasthttp's limit on headers is the size of the buffer that each connection holds. So connections start on a
// server with small buffers, and one whose headers do not fit moves to a server with large ones.
const (
	smallBufferBytes = 4 << 10
	largeBufferBytes = quota.MaxHeaderBytes + smallBufferBytes // the request line is in there too
)

// recordingConn keeps a copy of what is in its small buffer, which fasthttp does not show.
type recordingConn struct {
	conn

	buffered []byte
}

// Read is given the free end of the buffer, whose start holds the last bytes read. A longer p is a body's.
func (c *recordingConn) Read(p []byte) (int, error) {
	n, err := c.Conn.Read(p)
	if len(p) <= smallBufferBytes {
		kept := min(smallBufferBytes-len(p), len(c.buffered))
		c.buffered = append(c.buffered[:0], c.buffered[len(c.buffered)-kept:]...)
		c.buffered = append(c.buffered, p[:n]...)
	}
	return n, err
}

// replayingConn reads again what another server has read.
type replayingConn struct {
	net.Conn
	all io.Reader
}

func (c replayingConn) Read(p []byte) (int, error) { return c.all.Read(p) }

// refuseUnparsed answers a request that fasthttp could not read. Its error may quote a token, so it is not shown.
func (s *Server) refuseUnparsed(call *fasthttp.RequestCtx, err error) {
	_, overflows := errors.AsType[*fasthttp.ErrSmallBuffer](err)
	if small, isSmall := call.Conn().(*recordingConn); overflows && isSmall {
		small.muted = true
		small.leaveTo(func(c net.Conn) {
			s.moved.add(&conn{Conn: replayingConn{c, io.MultiReader(bytes.NewReader(small.buffered), c)}})
		})
		return
	}
	switch {
	case overflows:
		sendText(call, http.StatusRequestHeaderFieldsTooLarge, "the headers are too large")
	case errors.Is(err, os.ErrDeadlineExceeded):
		sendText(call, http.StatusRequestTimeout, "the request did not arrive in time")
	default:
		sendText(call, http.StatusBadRequest, "the request is not valid HTTP/1.1")
	}
	connOf(call).leaveTo(closeGently)
}

// movedConns is the listener of the server with large buffers.
type movedConns struct {
	conns chan net.Conn
	open  context.Context
	close context.CancelFunc
}

func newMovedConns() *movedConns {
	m := &movedConns{conns: make(chan net.Conn)}
	m.open, m.close = context.WithCancel(context.Background())
	return m
}

func (m *movedConns) add(c net.Conn) {
	select {
	case m.conns <- c:
	case <-m.open.Done():
		_ = c.Close()
	}
}

func (m *movedConns) Accept() (net.Conn, error) {
	select {
	case c := <-m.conns:
		return c, nil
	case <-m.open.Done():
		return nil, net.ErrClosed
	}
}

func (m *movedConns) Close() error {
	m.close()
	return nil
}

func (m *movedConns) Addr() net.Addr { return new(net.TCPAddr) }
