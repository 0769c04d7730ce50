package httpserver

import (
	"bytes"
	"context"
	"encoding/json"
	"io"
	"net/http"
	"strings"
	"sync"
	"time"

	"github.com/99designs/gqlgen/graphql/handler/transport"
	"github.com/coder/websocket"
)

// maxCloseReasonBytes is all that a close frame holds.
const maxCloseReasonBytes = 123

// socket is the connection that gqlgen's transport uses. gqlgen's own writes
// without a deadline, so a client that stops reading would hold it for ever.
type socket struct {
	conn    *websocket.Conn
	stream  context.Context
	pinger  *time.Timer
	closing sync.Once
	closed  sync.WaitGroup
	// lastBytes is the size of the message that the read loop is working on.
	lastBytes int64
}

func newSocket(conn *websocket.Conn) *socket {
	s := &socket{conn: conn, stream: context.Background()}
	s.pinger = time.AfterFunc(time.Hour, s.ping)
	s.pinger.Reset(keepAliveInterval) // only now, as ping uses the field
	return s
}

// initialised is called once the client has shown a token.
func (s *socket) initialised(stream context.Context) {
	s.stream = stream
	s.conn.SetReadLimit(maxBodyBytes)
}

// ping finds clients that are gone or never read. Browsers answer it by themselves.
func (s *socket) ping() {
	ctx, cancel := context.WithTimeout(context.Background(), streamWriteTimeout)
	defer cancel()
	if s.conn.Ping(ctx) != nil {
		_ = s.conn.CloseNow()
		return
	}
	s.pinger.Reset(keepAliveInterval)
}

// close starts the closing handshake, which the library bounds. The first reason wins.
func (s *socket) close(code websocket.StatusCode, reason string) {
	s.closing.Do(func() {
		reason = strings.ToValidUTF8(reason[:min(len(reason), maxCloseReasonBytes)], "")
		s.closed.Go(func() { _ = s.conn.Close(code, reason) })
	})
}

// finish returns once the connection is closed.
func (s *socket) finish() {
	_ = s.WriteClose(int(websocket.StatusNormalClosure), "")
	s.closed.Wait()
	s.pinger.Stop()
}

func (s *socket) Accept(http.ResponseWriter, *http.Request, transport.WebsocketAcceptOptions) (transport.WebsocketConn, error) {
	return s, nil
}

func (s *socket) Subprotocol() string      { return subprotocol }
func (s *socket) SetReadLimit(limit int64) { s.conn.SetReadLimit(limit) }
func (s *socket) Close() error             { return nil } // always follows WriteClose

func (s *socket) NextReader() (int, io.Reader, error) {
	kind, message, err := s.conn.Read(context.Background())
	s.lastBytes = int64(len(message))
	return int(kind), bytes.NewReader(message), err
}

func (s *socket) WriteJSON(message any) error {
	text, err := json.Marshal(message)
	if err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(context.Background(), streamWriteTimeout)
	defer cancel()
	return s.conn.Write(ctx, websocket.MessageText, text)
}

// WriteClose puts our reason in place of gqlgen's "normal closure".
func (s *socket) WriteClose(code int, reason string) error {
	if code, reason, ours := closeFor(s.stream); ours {
		s.close(code, reason)
	}
	s.close(websocket.StatusCode(code), reason)
	return nil
}
