package httpserver

import (
	"context"
	"errors"
	"io"
	"net"
	"net/http"
	"os"
	"sync"
	"time"

	"github.com/valyala/fasthttp"

	"hongbao/graph"
	"hongbao/internal/access"
	"hongbao/internal/quota"
)

const (
	comment        = ":\n\n"
	nextEventStart = "event: next\ndata: "
	eventEnd       = "\n\n"
	completeEvent  = "event: complete\ndata:" + eventEnd
)

func setEventHeaders(header *fasthttp.ResponseHeader) {
	header.Set("Content-Type", mediaEvents+charset)
	header.Set("Cache-Control", "no-store")
	header.Set("X-Accel-Buffering", "no") // or nginx holds events back
}

// serveEvents speaks graphql-sse's "distinct connections" mode, or returns why it cannot begin. gqlgen's own
// has no write deadline, and ends with `complete` when the server shuts down, after which a client does not
// reconnect.
func (s *Server) serveEvents(ctx context.Context, usage *quota.Usage, call *fasthttp.RequestCtx, operation *graph.Operation) error {
	caller, err := access.CallerOf(ctx)
	if err != nil {
		return err
	}
	stream, err := s.streams.open(ctx, caller)
	if err != nil {
		return &requestError{http.StatusTooManyRequests, err}
	}
	// Subscribed before the first byte, so that a client that sees the headers misses nothing.
	subscription, err := operation.Subscribe(stream.ctx)
	if err != nil {
		stream.close()
		return err
	}

	setEventHeaders(&call.Response.Header)
	call.SetConnectionClose() // which ends the body, also for a proxy that speaks HTTP/1.0
	call.RemoveUserValue(heldUsageKey{})
	s.takeOver(call, func(c net.Conn, _ []byte) {
		defer usage.End()
		defer stream.close()
		s.sendEvents(&eventWriter{conn: c, stream: stream}, usage, subscription)
	})
	return nil
}

func (s *Server) sendEvents(events *eventWriter, usage *quota.Usage, subscription *graph.Subscription) {
	events.write([]byte(comment))
	var watching sync.WaitGroup
	watching.Go(events.watch)
	defer watching.Wait()
	defer func() { _ = events.conn.Close() }()

	ctx := events.stream.ctx
	if err := subscription.Each(ctx, events.next); err != nil && ctx.Err() == nil {
		events.next(s.Executor.Refuse(usage, err)) // without `complete`, so the client reconnects
	} else if ctx.Err() == nil {
		events.write([]byte(completeEvent))
	}
}

// eventWriter writes to an event stream, and ends it if the client is gone or does not read.
type eventWriter struct {
	mu     sync.Mutex
	conn   net.Conn
	stream *stream
}

func (e *eventWriter) next(answer graph.Answer) { e.write(answer.JSON(nextEventStart, eventEnd)) }

func (e *eventWriter) write(event []byte) {
	e.mu.Lock()
	defer e.mu.Unlock()
	if _, err := (deadlineWriter{e.conn}).Write(event); err != nil {
		e.stream.cancel(err)
	}
}

// watch keeps the connection alive until it is closed, or the client sends more than a stray line end.
func (e *eventWriter) watch() {
	stray := make([]byte, 16)
	for {
		_ = e.conn.SetReadDeadline(time.Now().Add(keepAliveInterval))
		if _, err := io.ReadFull(e.conn, stray); !errors.Is(err, os.ErrDeadlineExceeded) {
			e.stream.cancel(err)
			return
		}
		e.write([]byte(comment))
	}
}
