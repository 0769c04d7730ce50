package httpserver

import (
	"bytes"
	"context"
	"io"
	"net/http"
	"time"

	"github.com/99designs/gqlgen/graphql"

	"hongbao/graph"
	"hongbao/internal/auth"
)

// serveEvents speaks graphql-sse's "distinct connections" mode. gqlgen's own has
// no write deadline, and ends with `complete` when the server shuts down, after
// which a client does not reconnect.
func (s *Server) serveEvents(ctx context.Context, w http.ResponseWriter, start func(context.Context) graphql.ResponseHandler) {
	caller, _ := auth.CallerOf(ctx)
	stream, closeStream, err := s.streams.open(ctx, caller)
	if err != nil {
		reply{w: w}.send(http.StatusTooManyRequests, s.Executor.DispatchError(ctx, graph.Refusal(err)))
		return
	}
	defer closeStream()

	w.Header().Set("Content-Type", mediaEvents+"; charset=utf-8")
	w.Header().Set("Cache-Control", "no-store")
	w.Header().Set("X-Accel-Buffering", "no") // or nginx holds events back
	control := http.NewResponseController(w)
	send := func(event string) bool {
		_ = control.SetWriteDeadline(time.Now().Add(streamWriteTimeout))
		_, err := io.WriteString(w, event+"\n\n")
		return err == nil && control.Flush() == nil
	}

	// Subscribed before the first byte, so that a client that sees the headers misses nothing.
	responses := pump(stream, start(stream))
	keepAlive := time.NewTicker(keepAliveInterval)
	defer keepAlive.Stop()
	for alive := send(":"); alive; {
		select {
		case <-keepAlive.C:
			alive = send(":")
		case response, more := <-responses:
			if alive = more && send("event: next\ndata: "+string(encode(response))); !more && stream.Err() == nil {
				send("event: complete\ndata:")
			}
		}
	}
}

// pump turns a handler that blocks into a channel, which closes after its last response.
func pump(ctx context.Context, respond graphql.ResponseHandler) <-chan *graphql.Response {
	responses := make(chan *graphql.Response)
	go func() {
		defer close(responses)
		for response := respond(ctx); response != nil; response = respond(ctx) {
			response.Data = bytes.Clone(response.Data) // gqlgen reuses the buffer
			select {
			case responses <- response:
			case <-ctx.Done():
				return
			}
		}
	}()
	return responses
}
