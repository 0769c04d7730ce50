package httpserver

import (
	"cmp"
	"context"
	"errors"
	"net"
	"time"

	"github.com/coder/websocket"
	"github.com/valyala/fasthttp"

	"hongbao/internal/access"
	"hongbao/internal/apierr"
	"hongbao/internal/quota"
)

const (
	subprotocol = "graphql-transport-ws"
	initTimeout = 5 * time.Second
	// maxEarlyPings is how many pings and pongs may come before connection_init, when no quota counts them.
	maxEarlyPings = 10
)

// The close codes of graphql-ws.
const (
	closeBadMessage   websocket.StatusCode = 4400
	closeUnauthorized websocket.StatusCode = 4401
	closeForbidden    websocket.StatusCode = 4403
	closeSubprotocol  websocket.StatusCode = 4406
	closeInitTimeout  websocket.StatusCode = 4408
	closeDuplicateID  websocket.StatusCode = 4409
	closeSecondInit   websocket.StatusCode = 4429
)

// closeError is why we close a socket.
type closeError struct {
	code   websocket.StatusCode
	reason string
}

func (e *closeError) Error() string { return e.reason }

// closeWithCode gives a refusal's error code in the reason, since a close frame has no other place for it.
func closeWithCode(code websocket.StatusCode, refusal error) *closeError {
	return &closeError{code, string(apierr.CodeOf(refusal)) + ": " + refusal.Error()}
}

// closeFor closes the socket if the error, or the cause of its stream's end, is a reason of ours.
func (s *socket) closeFor(err error) {
	closing, isOurs := errors.AsType[*closeError](err)
	switch {
	case errors.Is(err, errTokenExpired):
		closing = closeWithCode(closeForbidden, err)
	case errors.Is(err, errDraining):
		closing = &closeError{websocket.StatusGoingAway, err.Error()}
	case !isOurs:
		return
	}
	s.close(closing.code, closing.reason)
}

// serveWebSocket speaks graphql-transport-ws. gqlgen's own transport has other close codes than the protocol.
func (s *Server) serveWebSocket(ctx context.Context, call *fasthttp.RequestCtx) {
	sock, err := acceptSocket(call, &websocket.AcceptOptions{Subprotocols: []string{subprotocol}, OriginPatterns: s.AllowedOrigins})
	if err != nil {
		return
	}
	authorization := string(call.Request.Header.Peek("Authorization"))
	s.takeOver(call, func(c net.Conn, early []byte) {
		sock.begin(replaying(early, c))
		stream, err := s.initialise(ctx, sock, authorization)
		if err != nil {
			sock.closeFor(err)
			sock.finish()
			return
		}
		sock.SetReadLimit(quota.MaxBodyBytes)
		sock.send([]byte(ackMessage))
		newSession(s.Executor, sock, stream, s.Log).serve()
	})
}

// initialise waits for connection_init, and opens the stream of its token's caller.
func (s *Server) initialise(ctx context.Context, sock *socket, authorization string) (*stream, error) {
	if sock.Subprotocol() != subprotocol {
		return nil, &closeError{closeSubprotocol, "use the " + subprotocol + " subprotocol"}
	}
	init, err := awaitInit(sock)
	if err != nil {
		return nil, err
	}
	caller, err := s.Verifier.Verify(cmp.Or(init.authorization, authorization))
	if err != nil {
		return nil, closeWithCode(closeForbidden, err)
	}
	stream, err := s.streams.open(access.WithCaller(ctx, caller, nil), caller)
	if err != nil {
		return nil, closeWithCode(websocket.StatusTryAgainLater, err)
	}
	return stream, nil
}

func awaitInit(sock *socket) (message, error) {
	late := &closeError{closeInitTimeout, "Connection initialisation timeout"}
	timeout := time.AfterFunc(initTimeout, func() { sock.closeFor(late) })
	defer timeout.Stop()
	sock.SetReadLimit(quota.MaxHeaderBytes)
	for range maxEarlyPings + 1 {
		_, text, err := sock.Read(context.Background())
		if err != nil {
			return message{}, err
		}
		switch m, err := decodeMessage(text); {
		case err != nil:
			return m, &closeError{closeBadMessage, err.Error()}
		case m.kind == initType:
			return m, nil
		case m.kind == subscribeType:
			return m, &closeError{closeUnauthorized, "Unauthorized"}
		case m.kind == pingType:
			sock.send([]byte(pongMessage))
		}
	}
	return message{}, late
}
