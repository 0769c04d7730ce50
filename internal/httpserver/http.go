package httpserver

import (
	"context"
	"net/http"
	"strings"

	"github.com/99designs/gqlgen/graphql"
	"github.com/vektah/gqlparser/v2/ast"

	"hongbao/graph"
	"hongbao/internal/auth"
)

const (
	mediaJSON    = "application/json"
	mediaGraphQL = "application/graphql-response+json"
	mediaEvents  = "text/event-stream"
)

// serveHTTP follows the GraphQL over HTTP specification, which gqlgen's own
// transports do only in part.
func (s *Server) serveHTTP(w http.ResponseWriter, r *http.Request) {
	caller, refusal := s.Verifier.Verify(r.Header.Get("Authorization"))
	ctx := graphql.StartOperationTrace(auth.WithCaller(r.Context(), caller, refusal))
	accept := r.Header.Get("Accept")
	reply := reply{w, strings.Contains(accept, mediaGraphQL)}

	body, release, bad := s.receive(ctx, w, r, refusal)
	defer release()
	if bad != nil {
		reply.send(bad.status, s.Executor.DispatchError(ctx, graph.Refusal(bad.cause)))
		return
	}
	switch result := s.run(ctx, w, r, body, strings.Contains(accept, mediaEvents)); {
	case result.stream != nil:
		s.serveEvents(ctx, w, result.stream)
	case result.status != 0:
		reply.send(result.status, result.response)
	default:
		reply.answer(result.response)
	}
}

// receive reads the body. The refusal is why the caller has no valid token, if so.
func (s *Server) receive(ctx context.Context, w http.ResponseWriter, r *http.Request, refusal error) (body []byte, release func(), bad *requestError) {
	limit, release := int64(maxBodyBytes), func() {}
	if refusal != nil {
		limit = smallBodyBytes
	} else if size := r.ContentLength; size <= limit && (size > smallBodyBytes || size < 0) {
		size = max(size, smallBodyBytes)
		if !s.largeBodies.take(ctx, size) {
			return nil, release, errBusy
		}
		release = func() { s.largeBodies.Release(size) }
	}
	body, bad = readBody(w, r, limit)
	if bad != nil && bad.status == http.StatusRequestEntityTooLarge && refusal != nil {
		bad = &requestError{http.StatusUnauthorized, refusal}
	}
	return body, release, bad
}

// outcome is a response or a stream that is yet to be sent.
type outcome struct {
	response *graphql.Response
	status   int // 0 if the response decides
	stream   func(context.Context) graphql.ResponseHandler
}

// run does the work of a request in one turn. It neither reads nor writes the
// connection, so a slow client holds no turn.
func (s *Server) run(ctx context.Context, w http.ResponseWriter, r *http.Request, body []byte, streaming bool) outcome {
	refuse := func(bad *requestError) outcome {
		return outcome{response: s.Executor.DispatchError(ctx, graph.Refusal(bad.cause)), status: bad.status}
	}
	if !s.requests.take(ctx, 1) {
		return refuse(errBusy)
	}
	defer s.requests.Release(1)
	params, bad := decodeParams(r, body)
	if bad != nil {
		return refuse(bad)
	}

	operation, errs := s.Executor.CreateOperationContext(ctx, params)
	switch {
	case errs != nil && streaming:
		return outcome{stream: func(context.Context) graphql.ResponseHandler {
			return graphql.OneShot(s.Executor.DispatchError(ctx, errs))
		}}
	case errs != nil:
		return outcome{response: s.Executor.DispatchError(ctx, errs)}
	case r.Method == http.MethodGet && operation.Operation.Operation == ast.Mutation:
		w.Header().Set("Allow", "POST")
		return refuse(badRequest(http.StatusMethodNotAllowed, "a mutation needs POST"))
	case streaming:
		return outcome{stream: func(ctx context.Context) graphql.ResponseHandler {
			respond, ctx := s.Executor.DispatchOperation(ctx, operation)
			return func(context.Context) *graphql.Response { return respond(ctx) }
		}}
	case operation.Operation.Operation == ast.Subscription:
		return refuse(badRequest(http.StatusNotAcceptable, "a subscription needs a WebSocket, or `Accept: %s`", mediaEvents))
	default:
		respond, ctx := s.Executor.DispatchOperation(ctx, operation)
		return outcome{response: respond(ctx)}
	}
}
