package httpserver

import (
	"bytes"
	"cmp"
	"context"
	"mime"
	"net/http"
	"net/url"

	"github.com/valyala/fasthttp"

	"hongbao/graph"
	"hongbao/internal/apierr"
	"hongbao/internal/quota"
)

// requestError is a refusal that has a status of its own.
type requestError struct {
	status int
	cause  error
}

func (e *requestError) Error() string { return e.cause.Error() }
func (e *requestError) Unwrap() error { return e.cause }

func badRequest(status int, format string, args ...any) error {
	return &requestError{status, apierr.Errorf(apierr.BadUserInput, format, args...)}
}

// parameters is a request as JSON has it, before its maps are known to be maps.
type parameters struct {
	Query         string `json:"query"`
	OperationName string `json:"operationName"`
	Variables     any    `json:"variables"`
	Extensions    any    `json:"extensions"`
}

// readRequest reads a GET or a POST.
func readRequest(ctx context.Context, usage *quota.Usage, call *fasthttp.RequestCtx) (request graph.Request, invalid error) {
	switch string(call.Method()) {
	case http.MethodGet:
		call.Response.Header.Set("Cache-Control", "no-store")
		query := string(call.URI().QueryString())
		if err := usage.Received(ctx, int64(len(query))); err != nil {
			return graph.Request{}, err
		}
		usage.Decode(len(query), func() { request, invalid = decodeURL(query) })
		return request, invalid
	case http.MethodPost:
		if !isJSON(call.Request.Header.ContentType()) {
			return graph.Request{}, badRequest(http.StatusUnsupportedMediaType, "send the body with `Content-Type: application/json`")
		}
		body, err := readBody(ctx, usage, bodyOf(call), int64(call.Request.Header.ContentLength()))
		if err != nil {
			return graph.Request{}, err
		}
		usage.Decode(len(body), func() { request, invalid = decodeBody(body) })
		return request, invalid
	default:
		call.Response.Header.Set("Allow", "GET, POST")
		return graph.Request{}, badRequest(http.StatusMethodNotAllowed, "use POST, or GET for a query")
	}
}

func isJSON(contentType []byte) bool {
	if string(contentType) == mediaJSON {
		return true
	}
	media, _, _ := mime.ParseMediaType(string(contentType))
	return media == mediaJSON
}

func decodeBody(body []byte) (graph.Request, error) {
	var p parameters
	if err := decodeJSON("the body", bytes.TrimPrefix(body, []byte("\ufeff")), &p); err != nil {
		return graph.Request{}, err
	}
	return p.request()
}

func decodeURL(query string) (graph.Request, error) {
	values, _ := url.ParseQuery(query) // a pair that cannot be read is left out
	p := parameters{Query: values.Get("query"), OperationName: values.Get("operationName")}
	err := cmp.Or(
		decodeJSON("`variables`", []byte(cmp.Or(values.Get("variables"), "null")), &p.Variables),
		decodeJSON("`extensions`", []byte(cmp.Or(values.Get("extensions"), "null")), &p.Extensions),
	)
	if err != nil {
		return graph.Request{}, err
	}
	return p.request()
}

func (p parameters) request() (graph.Request, error) {
	variables, badVariables := asObject("`variables`", p.Variables)
	extensions, badExtensions := asObject("`extensions`", p.Extensions)
	err := cmp.Or(badVariables, badExtensions)
	if err == nil && p.Query == "" && extensions["persistedQuery"] == nil {
		err = badRequest(http.StatusBadRequest, "the request has no `query`")
	}
	return graph.Request{Query: p.Query, OperationName: p.OperationName, Variables: variables, Extensions: extensions}, err
}

// asObject takes null for an empty object, and [] too, which is how PHP writes one.
func asObject(what string, value any) (map[string]any, error) {
	object, isObject := value.(map[string]any)
	list, isList := value.([]any)
	if value == nil || isObject || isList && len(list) == 0 {
		return object, nil
	}
	return nil, badRequest(http.StatusBadRequest, "%s must be a JSON object", what)
}
