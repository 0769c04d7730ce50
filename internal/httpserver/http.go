package httpserver

import (
	"context"
	"errors"
	"net/http"
	"time"

	"github.com/valyala/fasthttp"
	"github.com/vektah/gqlparser/v2/ast"

	"hongbao/graph"
	"hongbao/internal/access"
	"hongbao/internal/apierr"
	"hongbao/internal/quota"
)

// heldUsage ends a usage once the answer is written, which is when fasthttp closes a request's values.
type heldUsage struct{ usage *quota.Usage }

type heldUsageKey struct{}

func (h heldUsage) Close() error {
	h.usage.End()
	return nil
}

// serveHTTP follows the GraphQL over HTTP specification, which gqlgen's own
// transports do only in part.
func (s *Server) serveHTTP(ctx context.Context, call *fasthttp.RequestCtx) {
	caller, badToken := s.Verifier.Verify(string(call.Request.Header.Peek("Authorization")))
	ctx = access.WithCaller(ctx, caller, badToken)
	usage := s.Quota.Begin(caller)
	call.SetUserValue(heldUsageKey{}, heldUsage{usage})
	accepted := s.negotiations.of(call.Request.Header.PeekAll("Accept"))

	reply := reply{&call.Response, accepted.media}
	operation, err := s.prepare(ctx, usage, call)
	switch {
	case err != nil:
		err = blameToken(err, badToken)
	case operation.Kind() == ast.Mutation && call.IsGet():
		call.Response.Header.Set("Allow", "POST")
		err = badRequest(http.StatusMethodNotAllowed, "a mutation needs POST")
	case operation.Kind() != ast.Subscription:
		reply.answer(operation.Run(ctx))
	case accepted.events:
		err = s.serveEvents(ctx, usage, call, operation)
	default:
		err = badRequest(http.StatusNotAcceptable, "a subscription needs a WebSocket, or `Accept: %s`", mediaEvents)
	}
	if err != nil {
		s.refuse(usage, reply, call, err)
	}
}

func (s *Server) prepare(ctx context.Context, usage *quota.Usage, call *fasthttp.RequestCtx) (*graph.Operation, error) {
	arrived := time.Now()
	if err := usage.Admit(arrived); err != nil {
		return nil, err
	}
	request, err := readRequest(ctx, usage, call)
	if err != nil {
		return nil, err
	}
	request.Arrived = arrived
	return s.Executor.Prepare(ctx, usage, request)
}

// blameToken names the token where a valid one would have lifted the limit. A user whose token has expired
// must hear so, however many others have none.
func blameToken(err, badToken error) error {
	switch {
	case badToken != nil && errors.Is(err, errTooLarge):
		return &requestError{http.StatusUnauthorized, badToken}
	case badToken != nil && !errors.Is(badToken, access.ErrNoToken) && apierr.CodeOf(err) == apierr.RateLimited:
		return badToken
	default:
		return err
	}
}

func (s *Server) refuse(usage *quota.Usage, reply reply, call *fasthttp.RequestCtx, err error) {
	answer := s.Executor.Refuse(usage, err)
	drainBody(call)
	if withStatus, hasStatus := errors.AsType[*requestError](err); hasStatus {
		reply.send(withStatus.status, answer)
	} else {
		reply.answer(answer)
	}
}
