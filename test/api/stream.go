package api

import (
	"bufio"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"strings"
)

// Subscription is an operation's messages, from a socket or from server-sent events.
type Subscription interface {
	Next(ctx context.Context) (Message, error)
	Close()
}

// Follow starts a subscription: over server-sent events, unless the client is OverSocket.
func (c Client) Follow(ctx context.Context, query string, vars Vars) (Subscription, error) {
	if c.OverSocket {
		return c.Open(ctx, query, vars)
	}
	body, err := c.Stream(ctx, query, vars)
	return eventStream{body, bufio.NewReader(body)}, err
}

// eventStream ends with the context that started it.
type eventStream struct {
	body  io.Closer
	lines *bufio.Reader
}

func (s eventStream) Next(context.Context) (message Message, _ error) {
	for {
		line, err := s.lines.ReadString('\n')
		if err != nil {
			return Message{}, fmt.Errorf("the stream was cut at %q: %w", line, err)
		}
		switch field, value, _ := strings.Cut(strings.TrimSpace(line), ": "); {
		case field == "event":
			message.Type = value
		case field == "data":
			message.Payload = json.RawMessage(value)
		case field == "" && message.Type != "":
			return message, nil
		}
	}
}

func (s eventStream) Close() { _ = s.body.Close() }
