package httpserver

import (
	"context"
	"errors"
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

// dropHeaders bounds what fasthttp keeps of past requests. It reuses the storage of the first header, the second
// and so on, each as large as it has ever been, and passes it on to later connections.
func dropHeaders(call *fasthttp.RequestCtx) {
	const reusableBytes = 32 << 10
	if c := connOf(call); c.reusable <= 0 {
		call.Request.Header = fasthttp.RequestHeader{}
		c.reusable = reusableBytes
	}
}

// forgiveHost replaces a Host for which fasthttp would refuse the request, such as an IPv6 address without
// brackets or a name with two ports. Proxies and health checks send them, and no route depends on it.
func forgiveHost(header *fasthttp.RequestHeader) fasthttp.RequestConfig {
	uri := fasthttp.AcquireURI()
	defer fasthttp.ReleaseURI(uri)
	if uri.Parse(header.Host(), rootPath) != nil {
		header.SetHost("host.invalid")
	}
	return fasthttp.RequestConfig{}
}

var rootPath = []byte("/")

// refuseUnparsed answers a request that fasthttp could not read. Its error may quote a token, so it is not shown.
func (s *Server) refuseUnparsed(call *fasthttp.RequestCtx, err error) {
	defer dropHeaders(call)
	c := connOf(call)
	_, overflows := errors.AsType[*fasthttp.ErrSmallBuffer](err)
	switch {
	case !c.moved && c.buffered == nil:
		c.muted = true // a client that connected ahead of time would take this for the answer to its first request
		return
	case !c.moved && overflows:
		c.muted = true
		c.leaveTo(func(left net.Conn) { s.moved.add(&conn{Conn: replaying(c.buffered, left), moved: true}) })
		return
	case overflows:
		sendText(call, http.StatusRequestHeaderFieldsTooLarge, "the headers are too large")
	case errors.Is(err, os.ErrDeadlineExceeded):
		sendText(call, http.StatusRequestTimeout, "the request did not arrive in time")
	default:
		sendText(call, http.StatusBadRequest, "the request is not valid HTTP/1.1")
	}
	c.leaveTo(closeGently)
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
