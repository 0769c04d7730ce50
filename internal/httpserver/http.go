package httpserver

import (
	"cmp"
	"context"
	"encoding/json"
	"net/http"
	"strings"

	"github.com/99designs/gqlgen/graphql"
	"github.com/vektah/gqlparser/v2/ast"

	"hongbao/graph"
	"hongbao/internal/auth"
	"hongbao/internal/batch"
	"hongbao/internal/packet"
)

const (
	mediaJSON    = "application/json"
	mediaGraphQL = "application/graphql-response+json"
	mediaEvents  = "text/event-stream"
)

// The statuses of operations that were refused before they ran; the rest are 400.
var refusalStatus = map[packet.Code]int{
	packet.Unauthenticated: http.StatusUnauthorized,
	packet.RateLimited:     http.StatusTooManyRequests,
	packet.Unavailable:     http.StatusServiceUnavailable,
	packet.Internal:        http.StatusInternalServerError,
}

// serveHTTP follows the GraphQL over HTTP specification, which gqlgen's own
// transports do only in part.
func (s *Server) serveHTTP(w http.ResponseWriter, r *http.Request) {
	caller, refusal := s.Verifier.Verify(r.Header.Get("Authorization"))
	ctx := graphql.StartOperationTrace(auth.WithCaller(r.Context(), caller, refusal))
	accept := r.Header.Get("Accept")
	reply := reply{w, strings.Contains(accept, mediaGraphQL)}
	refuse := func(status int, err error) { reply.send(status, s.Executor.DispatchError(ctx, graph.Refusal(err))) }

	limit := int64(maxBodyBytes)
	if refusal != nil {
		limit = smallBodyBytes
	} else if size := r.ContentLength; size <= limit && (size > smallBodyBytes || size < 0) {
		release, err := s.awaitTurn(ctx, size)
		if err != nil {
			refuse(http.StatusServiceUnavailable, err)
			return
		}
		defer release()
	}
	params, bad := readParams(w, r, limit)
	if bad != nil && bad.cause.Code == packet.LimitExceeded && refusal != nil {
		refuse(http.StatusUnauthorized, refusal)
		return
	} else if bad != nil {
		refuse(bad.status, bad.cause)
		return
	}

	operation, errs := s.Executor.CreateOperationContext(ctx, params)
	streaming := strings.Contains(accept, mediaEvents)
	switch {
	case errs != nil && streaming:
		s.serveEvents(ctx, w, func(context.Context) graphql.ResponseHandler {
			return graphql.OneShot(s.Executor.DispatchError(ctx, errs))
		})
	case errs != nil:
		reply.answer(s.Executor.DispatchError(ctx, errs))
	case r.Method == http.MethodGet && operation.Operation.Operation == ast.Mutation:
		w.Header().Set("Allow", "POST")
		refuse(http.StatusMethodNotAllowed, packet.Errorf(packet.BadUserInput, "a mutation needs POST"))
	case streaming:
		s.serveEvents(ctx, w, func(ctx context.Context) graphql.ResponseHandler {
			respond, ctx := s.Executor.DispatchOperation(ctx, operation)
			return func(context.Context) *graphql.Response { return respond(ctx) }
		})
	case operation.Operation.Operation == ast.Subscription:
		refuse(http.StatusNotAcceptable, packet.Errorf(packet.BadUserInput, "a subscription needs a WebSocket, or `Accept: %s`", mediaEvents))
	default:
		respond, ctx := s.Executor.DispatchOperation(ctx, operation)
		reply.answer(respond(ctx))
	}
}

// awaitTurn makes room for a large body, or one whose size is not told.
func (s *Server) awaitTurn(ctx context.Context, size int64) (release func(), _ error) {
	if size < 0 {
		size = smallBodyBytes
	}
	ctx, cancel := batch.Bound(ctx)
	defer cancel()
	if s.largeBodies.Acquire(ctx, size) != nil {
		return nil, packet.ErrUnavailable
	}
	return func() { s.largeBodies.Release(size) }, nil
}

type reply struct {
	w http.ResponseWriter
	// strict clients asked for the media type under which the status tells
	// whether the operation ran. Older ones expect 200 for any GraphQL answer.
	strict bool
}

// Shared by all answers, since net/http only reads them.
var (
	typeJSON    = []string{mediaJSON + "; charset=utf-8"}
	typeGraphQL = []string{mediaGraphQL + "; charset=utf-8"}
)

func (r reply) answer(response *graphql.Response) {
	status := http.StatusOK
	if r.strict && response.Data == nil {
		status = cmp.Or(refusalStatus[graph.CodeOf(response)], http.StatusBadRequest)
	}
	r.send(status, response)
}

func (r reply) send(status int, response *graphql.Response) {
	body := encode(response)
	header := r.w.Header()
	header["Content-Type"] = typeJSON
	if r.strict {
		header["Content-Type"] = typeGraphQL
	}
	if status == http.StatusUnauthorized {
		header.Set("WWW-Authenticate", "Bearer")
	}
	r.w.WriteHeader(status)
	_, _ = r.w.Write(body)
}

// encode leaves `data` out when the operation never ran, as the specification
// asks, and copies it as it is: encoding/json would parse it all again.
func encode(response *graphql.Response) []byte {
	body := append(make([]byte, 0, len(response.Data)+len(`{"data":}`)), '{')
	if len(response.Errors) > 0 {
		errs, _ := json.Marshal(response.Errors) // the presenter's hold only strings and numbers
		body = append(append(body, `"errors":`...), errs...)
		if response.Data != nil {
			body = append(body, ',')
		}
	}
	if response.Data != nil {
		body = append(append(body, `"data":`...), response.Data...)
	}
	return append(body, '}')
}
