// Package api is the GraphQL client of the end-to-end tests. It imports nothing from the server, so
// it sees only what a real client would.
package api

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"time"
)

// The default transport keeps two idle connections, so a crowd of callers would run out of ports.
// Its idle timeout is short so that it never picks a connection that the server is closing.
var httpClient = &http.Client{
	Timeout:   30 * time.Second,
	Transport: &http.Transport{MaxIdleConnsPerHost: 512, IdleConnTimeout: 5 * time.Second},
}

// Client calls one server as one caller.
type Client struct {
	URL   string // The server's base URL, without /query.
	Token string // Empty for an anonymous caller.
	// OverSocket has each call open a WebSocket, in place of an HTTP request.
	OverSocket bool
}

// Vars are the variables of an operation.
type Vars map[string]any

type request struct {
	Query     string `json:"query"`
	Variables Vars   `json:"variables,omitempty"`
}

// Response is the body of an answer, or one result of a subscription.
type Response struct {
	Data   json.RawMessage `json:"data"`
	Errors []*Error        `json:"errors"`
}

// Call runs an operation and decodes its data. The error joins every *Error of the answer, and comes
// with whatever data there was.
func Call[T any](ctx context.Context, c Client, query string, vars Vars) (T, error) {
	if c.OverSocket {
		return callOverSocket[T](ctx, c, query, vars)
	}
	var none T
	answer, err := c.post(ctx, query, vars, "application/json")
	if err != nil {
		return none, err
	}
	defer func() { _ = answer.Body.Close() }()

	body, err := io.ReadAll(answer.Body)
	if err != nil {
		return none, fmt.Errorf("reading the answer: %w", err)
	}
	var response Response
	if err := json.Unmarshal(body, &response); err != nil {
		return none, &Error{Status: answer.StatusCode, Message: string(body)}
	}
	for _, failure := range response.Errors {
		failure.Status = answer.StatusCode
	}
	return Decode[T](response)
}

// Field is Call for an operation whose one root field has the alias "result".
func Field[T any](ctx context.Context, c Client, query string, vars Vars) (T, error) {
	data, err := Call[aliased[T]](ctx, c, query, vars)
	return data.Result, err
}

type aliased[T any] struct{ Result T }

// Decode returns a response's data and its errors, joined.
func Decode[T any](response Response) (T, error) {
	var data T
	var failures []error
	for _, failure := range response.Errors {
		failures = append(failures, failure)
	}
	if len(response.Data) > 0 {
		failures = append(failures, json.Unmarshal(response.Data, &data))
	}
	return data, errors.Join(failures...)
}

// Stream starts a subscription over server-sent events. The caller closes the stream.
func (c Client) Stream(ctx context.Context, query string, vars Vars) (io.ReadCloser, error) {
	answer, err := c.post(ctx, query, vars, "text/event-stream")
	if err != nil {
		return nil, err
	}
	return answer.Body, nil
}

// Probe returns the HTTP status of a GET of a path such as /readyz.
func (c Client) Probe(ctx context.Context, path string) (int, error) {
	get, err := http.NewRequestWithContext(ctx, http.MethodGet, c.URL+path, nil)
	if err != nil {
		return 0, err
	}
	answer, err := httpClient.Do(get)
	if err != nil {
		return 0, err
	}
	return answer.StatusCode, answer.Body.Close()
}

func (c Client) post(ctx context.Context, query string, vars Vars, accept string) (*http.Response, error) {
	body, err := json.Marshal(request{query, vars})
	if err != nil {
		return nil, err
	}
	post, err := http.NewRequestWithContext(ctx, http.MethodPost, c.URL+"/query", bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	post.Header.Set("Content-Type", "application/json")
	post.Header.Set("Accept", accept)
	if c.Token != "" {
		post.Header.Set("Authorization", "Bearer "+c.Token)
	}
	return httpClient.Do(post)
}
