// Package batch lets concurrent callers share one round trip. There is no timer:
// one batch is in flight while the next fills, so a lone caller waits for nothing.
package batch

import (
	"context"
	"time"

	"hongbao/internal/apierr"
)

// Patience is the longest that a caller waits before it is told UNAVAILABLE.
const Patience = 4 * time.Second

// LongestStay is the longest that a job may wait in queues, since a hand-over renews its deadline.
const LongestStay = 2 * Patience

// Bound cuts the context's life down to Patience.
func Bound(ctx context.Context) (context.Context, context.CancelFunc) {
	if deadline, ok := ctx.Deadline(); ok && time.Until(deadline) <= Patience {
		return ctx, func() {}
	}
	return context.WithTimeout(ctx, Patience)
}

// Job is one caller's part of a batch. It may pass through several queues, and
// whoever holds it last finishes it.
type Job[In, Out any] struct {
	In In

	deadline time.Time
	out      Out
	err      error
	done     chan struct{}
}

// NewJob makes a job that is dropped if it still waits at the deadline of ctx,
// which comes from Bound. A caller that merely hangs up has its work done.
func NewJob[In, Out any](ctx context.Context, in In) *Job[In, Out] {
	deadline, _ := ctx.Deadline()
	return newJob[In, Out](deadline, in)
}

func newJob[In, Out any](deadline time.Time, in In) *Job[In, Out] {
	return &Job[In, Out]{In: in, deadline: deadline, done: make(chan struct{})}
}

// Finish answers the job. Call it, or Fail, once.
func (j *Job[In, Out]) Finish(out Out, err error) {
	j.out, j.err = out, err
	close(j.done)
}

// Wait returns the answer, or ErrUnavailable if ctx ends first.
func (j *Job[In, Out]) Wait(ctx context.Context) (out Out, err error) {
	select {
	case <-j.done: // an answer beats a deadline that has also come
		return j.out, j.err
	default:
	}
	select {
	case <-j.done:
		return j.out, j.err
	case <-ctx.Done():
		return out, apierr.ErrUnavailable
	}
}

// Fail answers jobs with an error.
func Fail[In, Out any](err error, jobs ...*Job[In, Out]) {
	var none Out
	for _, job := range jobs {
		job.Finish(none, err)
	}
}

// Inputs lists what the jobs ask.
func Inputs[In, Out any](jobs []*Job[In, Out]) []In {
	inputs := make([]In, len(jobs))
	for i, job := range jobs {
		inputs[i] = job.In
	}
	return inputs
}
