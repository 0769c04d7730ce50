package httpserver

import (
	"context"
	"errors"
	"log/slog"
	"sync"
	"time"

	"github.com/coder/websocket"
	"github.com/vektah/gqlparser/v2/ast"

	"hongbao/graph"
	"hongbao/internal/apierr"
	"hongbao/internal/quota"
)

var errTooManyOperations = apierr.Errorf(apierr.LimitExceeded, "a socket runs at most %d operations at once", quota.MaxOperationsPerSocket)

// session is the operations of a socket whose client has shown a token. Messages are checked and refused
// in the read loop, so a client that floods it is slowed to the pace at which it reads.
type session struct {
	executor *graph.Executor
	socket   *socket
	stream   *stream
	log      *slog.Logger
	running  sync.WaitGroup
	places   chan struct{} // one for each that is running
	// stopClosing calls off the closing of the socket at its stream's end.
	stopClosing func() bool
	// subscribed is set by the read loop when it starts a subscription.
	subscribed bool

	mu     sync.Mutex
	active map[string]*socketOperation // by id, until either side completes it
}

type socketOperation struct {
	envelope
	usage  *quota.Usage
	cancel context.CancelFunc // nil unless it is a subscription
}

// newSession takes the socket and the stream over. Call serve.
func newSession(executor *graph.Executor, socket *socket, stream *stream, log *slog.Logger) *session {
	s := &session{executor: executor, socket: socket, stream: stream, log: log, active: map[string]*socketOperation{}}
	s.stopClosing = context.AfterFunc(stream.ctx, func() { socket.closeFor(context.Cause(stream.ctx)) })
	// An operation that has completed may still be running, or writing its answer.
	s.places = make(chan struct{}, 2*quota.MaxOperationsPerSocket)
	return s
}

// serve is the read loop. After a subscription a socket is mostly silent, so the loop goes on in a new goroutine:
// this one's stack has grown in checking the request, and would stay so.
func (s *session) serve() {
	defer func() {
		if s.subscribed {
			s.subscribed = false
			go s.serve()
		} else {
			s.end()
		}
	}()
	defer closeOnPanic(s.log, s.socket.batch)
	for !s.subscribed {
		if err := s.receive(); err != nil {
			s.socket.closeFor(err)
			return
		}
	}
}

func (s *session) end() {
	s.stream.cancel(nil)
	s.running.Wait()
	s.stopClosing()
	s.stream.close()
	s.socket.finish()
}

// receive handles one message. An error ends the session.
func (s *session) receive() error {
	_, reader, err := s.socket.Reader(context.Background())
	if err != nil {
		return err
	}
	usage := s.stream.quota.Begin()
	_ = s.socket.batch.SetReadDeadline(time.Now().Add(readTimeout)) // a message that stalls holds room
	text, err := readBody(s.stream.ctx, usage, reader, unknownLength)
	_ = s.socket.batch.SetReadDeadline(time.Time{})
	if err != nil && (text == nil || len(text) > quota.SmallBodyBytes) { // there is no room to learn its id
		usage.Refuse()
		usage.End()
		return unreadMessage(err)
	}
	arrived := time.Now()
	refusal := err
	if refusal == nil {
		refusal = usage.Admit(arrived)
	}

	var m message
	usage.Decode(len(text), func() { m, err = decodeMessage(text) })
	if err == nil && m.kind == subscribeType {
		m.request.Arrived = arrived
		return s.subscribe(m, usage, refusal)
	}
	defer usage.End()
	if refusal != nil {
		usage.Refuse() // the other messages cannot be refused, only slowed
	}
	switch {
	case err != nil:
		return &closeError{closeBadMessage, err.Error()}
	case m.kind == initType:
		return &closeError{closeSecondInit, "Too many initialisation requests"}
	case m.kind == pingType:
		s.socket.send([]byte(pongMessage))
	case m.kind == completeType:
		s.completeByClient(m.id)
	}
	return nil
}

func unreadMessage(err error) error {
	switch {
	case errors.Is(err, errCutShort):
		return err
	case errors.Is(err, errTooLarge):
		return closeWithCode(websocket.StatusMessageTooBig, err)
	default:
		return closeWithCode(websocket.StatusTryAgainLater, err)
	}
}

// subscribe starts an operation of any kind, or refuses it. It takes the usage over.
func (s *session) subscribe(m message, usage *quota.Usage, refusal error) error {
	s.mu.Lock()
	duplicate, full := s.active[m.id] != nil, len(s.active) >= quota.MaxOperationsPerSocket
	s.mu.Unlock()
	if duplicate {
		usage.End()
		return &closeError{closeDuplicateID, "Subscriber for " + m.id + " already exists"}
	}
	if refusal == nil && full {
		refusal = errTooManyOperations
	}
	var operation *graph.Operation
	if refusal == nil {
		operation, refusal = s.executor.Prepare(s.stream.ctx, usage, m.request)
	}
	o := &socketOperation{envelope: newEnvelope(m.id), usage: usage}
	if refusal != nil {
		s.socket.send(o.error(s.executor.Refuse(usage, refusal)))
		usage.End()
		return nil
	}
	s.start(o, operation)
	return nil
}

func (s *session) start(o *socketOperation, operation *graph.Operation) {
	ctx := s.stream.ctx
	if operation.Kind() == ast.Subscription {
		ctx, o.cancel = context.WithCancel(ctx)
		s.subscribed = true
	}
	s.mu.Lock()
	s.active[o.id] = o
	s.mu.Unlock()
	s.places <- struct{}{}
	s.running.Add(1)
	if o.cancel != nil {
		go s.follow(ctx, o, operation)
		return
	}
	go func() {
		defer s.release(o)
		s.answer(o, operation.Run(ctx))
	}()
}

func (s *session) release(o *socketOperation) {
	o.usage.End()
	<-s.places
	s.running.Done()
}

func (s *session) answer(o *socketOperation, answer graph.Answer) {
	switch {
	case !s.complete(o):
	case answer.Data == nil:
		s.socket.send(o.error(answer))
	default:
		s.socket.sendWithOthers(o.next(answer), o.complete())
	}
}

// follow returns once the subscription has begun.
func (s *session) follow(ctx context.Context, o *socketOperation, operation *graph.Operation) {
	subscription, err := operation.Subscribe(ctx)
	if err != nil {
		s.unfollow(ctx, o, err)
		return
	}
	subscription.Follow(ctx, func(push graph.Answer) { s.socket.send(o.next(push)) }, func(err error) { s.unfollow(ctx, o, err) })
}

func (s *session) unfollow(ctx context.Context, o *socketOperation, err error) {
	defer s.release(o)
	defer o.cancel()
	switch {
	case !s.complete(o) || ctx.Err() != nil: // after `complete` a client would not resubscribe
	case err != nil:
		s.socket.send(o.error(s.executor.Refuse(o.usage, err)))
	default:
		s.socket.send(o.complete())
	}
}

// complete frees an operation's id, and reports whether the client still waits for its end.
func (s *session) complete(o *socketOperation) (awaited bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.active[o.id] != o {
		return false
	}
	delete(s.active, o.id)
	return true
}

func (s *session) completeByClient(id string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if o := s.active[id]; o != nil && o.cancel != nil {
		o.cancel()
	}
	delete(s.active, id)
}
