package httpserver

import (
	"bufio"
	"context"
	"net"
	"runtime"
	"strings"
	"sync"
	"time"

	"github.com/coder/websocket"
	"github.com/valyala/fasthttp"
)

const (
	// maxCloseReasonBytes is all that a close frame holds.
	maxCloseReasonBytes = 123

	// An idle socket keeps its buffers, so they are small. Longer messages pass them by.
	socketReadBytes  = 512
	socketWriteBytes = 128 // a control frame; a batch gathers the others
)

// socket is a WebSocket that drops a client who is gone or does not read.
type socket struct {
	*websocket.Conn
	batch   *batchConn
	pinger  *time.Timer
	closing sync.Once
}

// hijacker hands the WebSocket library a connection, on which nothing is read or written until it is taken over.
type hijacker struct {
	*adaptor
	conn net.Conn
}

func (h hijacker) Hijack() (net.Conn, *bufio.ReadWriter, error) {
	return h.conn, bufio.NewReadWriter(bufio.NewReaderSize(h.conn, socketReadBytes), bufio.NewWriterSize(h.conn, socketWriteBytes)), nil
}

// acceptSocket sets the response, which is a refusal if it fails. Otherwise take the connection over, and call
// begin and then finish.
func acceptSocket(call *fasthttp.RequestCtx, options *websocket.AcceptOptions) (_ *socket, err error) {
	s := &socket{batch: &batchConn{Conn: connOf(call).Conn}}
	w, r := adapt(call)
	s.Conn, err = websocket.Accept(hijacker{w, s.batch}, r, options)
	return s, err
}

func (s *socket) begin(c net.Conn) {
	s.batch.Conn = c
	s.pinger = time.AfterFunc(time.Hour, s.ping)
	s.pinger.Reset(keepAliveInterval) // only now, as ping uses the field
}

// ping is answered by browsers themselves.
func (s *socket) ping() {
	ctx, cancel := context.WithTimeout(context.Background(), streamWriteTimeout)
	defer cancel()
	if s.Ping(ctx) != nil {
		_ = s.CloseNow()
		return
	}
	s.pinger.Reset(keepAliveInterval)
}

// send returns once the messages are written, or the socket is closed.
func (s *socket) send(messages ...[]byte) {
	s.batch.beginBatch()
	s.endBatch(s.write(messages))
}

// sendWithOthers is send for one of several answers that a commit may have made ready together.
func (s *socket) sendWithOthers(messages ...[]byte) {
	s.batch.beginBatch()
	err := s.write(messages)
	runtime.Gosched() // lets the others join the batch
	s.endBatch(err)
}

func (s *socket) write(messages [][]byte) error {
	for _, message := range messages {
		if err := s.Write(context.Background(), websocket.MessageText, message); err != nil {
			return err
		}
	}
	return nil
}

func (s *socket) endBatch(writeErr error) {
	if flushErr := s.batch.endBatch(); writeErr != nil || flushErr != nil {
		s.close(websocket.StatusPolicyViolation, "the client does not read")
	}
}

// close returns after the closing handshake, which the library bounds. The first reason wins.
func (s *socket) close(code websocket.StatusCode, reason string) {
	s.closing.Do(func() {
		_ = s.Close(code, strings.ToValidUTF8(reason[:min(len(reason), maxCloseReasonBytes)], ""))
	})
}

// finish returns once the connection is closed.
func (s *socket) finish() {
	s.close(websocket.StatusNormalClosure, "")
	s.pinger.Stop()
}
