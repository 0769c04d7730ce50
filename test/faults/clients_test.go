package faults

import (
	"context"
	"errors"
	"math/rand/v2"
	"time"

	"github.com/cenkalti/backoff/v5"

	"hongbao/internal/testenv"
	"hongbao/test/api"
)

const (
	currency = "CNY"
	// Some attempts are given up early, so that their repeats race with them. The others hear the
	// answers that a server gives only after a wait.
	hastyTimeout   = 500 * time.Millisecond
	patientTimeout = 8 * time.Second
	// Some repeats come late, so that a share admitted in Redis stays unclaimed while others ask.
	lateRepeat = 2 * time.Second
	// Where clients mix transports, these few take the less usual one.
	socketOneIn      = 16
	eventStreamOneIn = 3
)

// clients call the servers as a careful host does, and log every call. Each method takes the number
// of the server to try first.
type clients struct {
	urls    []string
	history history
	// mixesTransports sends some calls over WebSockets, and some subscriptions over server-sent events.
	mixesTransports bool
}

func newClients(s *stack) *clients {
	c := &clients{history: history{grabs: map[string]*grabLog{}, tally: tally{outcomes: map[string]int{}}}}
	for _, server := range s.servers {
		c.urls = append(c.urls, server.URL())
	}
	return c
}

// persist makes attempts, on one server after another, until the outcome of one is known.
func (c *clients) persist(ctx context.Context, limit time.Duration, first int, token string, attempt func(client api.Client, unknowns int) error) error {
	unknowns, pause := 0, sometimes(lateRepeat, pollInterval)
	_, err := backoff.Retry(ctx, func() (struct{}, error) {
		err := attempt(api.Client{URL: c.urls[(first+unknowns)%len(c.urls)], Token: token}, unknowns)
		c.history.recordRequest(err)
		// Requests pile up in an outage, until their caller is told to slow down.
		if !isUnknown(err) && api.CodeOf(err) != api.RateLimited {
			return struct{}{}, backoff.Permanent(err)
		}
		unknowns++
		return struct{}{}, err
	}, backoff.WithBackOff(backoff.NewConstantBackOff(pause)), backoff.WithMaxElapsedTime(limit))
	return err
}

func sometimes(rare, usual time.Duration) time.Duration {
	if rand.IntN(4) == 0 {
		return rare
	}
	return usual
}

// operation is a method of api.Client.
type operation[I, A any] func(api.Client, context.Context, I) (A, error)

func (op operation[I, A]) attempt(ctx context.Context, c *clients, client api.Client, input I) (A, error) {
	ctx, cancel := context.WithTimeout(ctx, sometimes(hastyTimeout, patientTimeout))
	defer cancel()
	client.OverSocket = c.mixesTransports && rand.IntN(socketOneIn) == 0
	answer, err := op(client, ctx, input)
	if client.OverSocket && err == nil {
		c.history.note(overSocket)
	}
	return answer, err
}

func perform[I, A any](ctx context.Context, c *clients, first int, token string, op operation[I, A], input I) call[I, A] {
	done := call[I, A]{input: input}
	done.began = c.history.now()
	done.err = c.persist(ctx, patience, first, token, func(client api.Client, unknowns int) (err error) {
		done.unknowns = unknowns
		done.answer, err = op.attempt(ctx, c, client, input)
		return err
	})
	done.ended = c.history.now()
	return done
}

// performMany asks for many things in one request, and repeats only those that got no answer.
func performMany[I, A any](ctx context.Context, c *clients, first int, op operation[[]I, []*A], pending []I) []call[I, A] {
	var done []call[I, A]
	began := c.history.now()
	err := c.persist(ctx, patience, first, serviceToken, func(client api.Client, unknowns int) error {
		results, err := op.attempt(ctx, c, client, pending)
		var unanswered []I
		for i, input := range pending {
			if i >= len(results) || results[i] == nil {
				unanswered = append(unanswered, input)
				continue
			}
			done = append(done, call[I, A]{input: input, unknowns: unknowns, answer: *results[i], span: span{began, c.history.now()}})
		}
		pending = unanswered
		return err
	})
	for _, input := range pending {
		done = append(done, call[I, A]{input: input, err: errors.Join(err, errors.New("no result"))})
	}
	return done
}

func (c *clients) send(ctx context.Context, first int, input api.SendInput) sendCall {
	done := perform(ctx, c, first, serviceToken, api.Client.Send, input)
	record(&c.history, &c.history.sends, done, acknowledged)
	return done
}

func (c *clients) cancel(ctx context.Context, first int, packetID string) {
	record(&c.history, &c.history.cancels, perform(ctx, c, first, serviceToken, api.Client.Cancel, packetID), acknowledged)
}

func (c *clients) deposit(ctx context.Context, first int, input api.TransferInput) {
	record(&c.history, &c.history.deposits, perform(ctx, c, first, serviceToken, api.Client.Deposit, input), acknowledged)
}

func (c *clients) withdraw(ctx context.Context, first int, input api.TransferInput) {
	record(&c.history, &c.history.withdrawals, perform(ctx, c, first, serviceToken, api.Client.Withdraw, input), acknowledged)
}

// grab asks with the user's own token.
func (c *clients) grab(ctx context.Context, first int, input api.GrabInput) grabCall {
	var groups []string
	if input.GroupID != "" {
		groups = []string{input.GroupID}
	}
	done := perform(ctx, c, first, testenv.UserToken(input.UserID, groups...), api.Client.Grab, input)
	c.history.recordGrab(done)
	return done
}

func (c *clients) grabMany(ctx context.Context, first int, inputs []api.GrabInput) {
	for _, done := range performMany(ctx, c, first, api.Client.GrabMany, inputs) {
		c.history.recordGrab(done)
	}
}
