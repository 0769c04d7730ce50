package httpserver

import (
	"errors"
	"log/slog"
	"net"
	"syscall"
	"time"
)

// listener accepts the connections of clients.
type listener struct {
	net.Listener
	log *slog.Logger
}

// Accept waits out a lack of file descriptors, at which fasthttp would stop serving.
func (l listener) Accept() (net.Conn, error) {
	const pause = 250 * time.Millisecond
	for {
		accepted, err := l.Listener.Accept()
		if err == nil {
			return &conn{Conn: accepted}, nil
		}
		if errno, isErrno := errors.AsType[syscall.Errno](err); !isErrno || !errno.Temporary() {
			return nil, err
		}
		l.log.Warn("cannot accept a connection", "error", err)
		time.Sleep(pause)
	}
}

// Close may be repeated.
func (l listener) Close() error {
	if err := l.Listener.Close(); !errors.Is(err, net.ErrClosed) {
		return err
	}
	return nil
}
