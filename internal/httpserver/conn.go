package httpserver

import (
	"context"
	"net"
	"sync/atomic"
)

// conn lets a request decline net/http's watch for a hang-up. That is a one-byte
// read, begun at the end of the body and called off after the answer, and it costs
// a twentieth of a grab. Only a stream needs it: other work goes on regardless.
type conn struct {
	net.Conn
	unwatched atomic.Bool
}

// Read ends the watch by reading nothing. Any other reader would just try again.
func (c *conn) Read(p []byte) (int, error) {
	if len(p) == 1 && c.unwatched.Swap(false) {
		return 0, nil
	}
	return c.Conn.Read(p)
}

type listener struct{ net.Listener }

func (l listener) Accept() (net.Conn, error) {
	accepted, err := l.Listener.Accept()
	if err != nil {
		return nil, err
	}
	return &conn{Conn: accepted}, nil
}

type connKey struct{}

func withConn(ctx context.Context, c net.Conn) context.Context {
	return context.WithValue(ctx, connKey{}, c)
}

func connOf(ctx context.Context) *conn { return ctx.Value(connKey{}).(*conn) }
