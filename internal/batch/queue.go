package batch

import (
	"context"
	"slices"
	"sync"
	"time"

	"hongbao/internal/packet"
)

// Capacity is the most jobs that wait in one queue: about what it clears within
// a second. More are told UNAVAILABLE at once.
const Capacity = 32_000

// Queue hands jobs to one worker, in arrival order and in batches.
type Queue[In, Out any] struct {
	maxBatch int
	work     func(context.Context, []*Job[In, Out])

	mu      sync.Mutex
	arrived sync.Cond
	waiting []*Job[In, Out]
	closed  bool
	stopped chan struct{}
}

// NewQueue starts a queue. For each job, work must finish it or push it on.
func NewQueue[In, Out any](maxBatch int, work func(context.Context, []*Job[In, Out])) *Queue[In, Out] {
	q := &Queue[In, Out]{maxBatch: maxBatch, work: work, stopped: make(chan struct{})}
	q.arrived.L = &q.mu
	go q.run()
	return q
}

// NewLoader starts a queue whose jobs one call answers, in order.
func NewLoader[In, Out any](maxBatch int, load func(context.Context, []In) ([]Out, error)) *Queue[In, Out] {
	return NewQueue(maxBatch, func(ctx context.Context, jobs []*Job[In, Out]) {
		outs, err := load(ctx, Inputs(jobs))
		if err != nil {
			Fail(err, jobs...)
			return
		}
		for i, job := range jobs {
			job.Finish(outs[i], nil)
		}
	})
}

// Push queues jobs next to each other, or fails them if there is no room.
func (q *Queue[In, Out]) Push(jobs ...*Job[In, Out]) {
	if len(jobs) == 0 {
		return
	}
	q.mu.Lock()
	accepted := !q.closed && len(q.waiting)+len(jobs) <= Capacity
	if accepted {
		q.waiting = append(q.waiting, jobs...)
	}
	q.mu.Unlock()
	if !accepted {
		Fail(packet.ErrUnavailable, jobs...)
		return
	}
	q.arrived.Signal()
}

// PushAfter queues jobs again later. Their deadlines bound the repeats.
func (q *Queue[In, Out]) PushAfter(delay time.Duration, jobs ...*Job[In, Out]) {
	if len(jobs) > 0 {
		time.AfterFunc(delay, func() { q.Push(jobs...) })
	}
}

// Do queues one job and waits for its answer.
func (q *Queue[In, Out]) Do(ctx context.Context, in In) (Out, error) {
	ctx, cancel := Bound(ctx)
	defer cancel()
	job := NewJob[In, Out](ctx, in)
	q.Push(job)
	return job.Wait(ctx)
}

// DoAll queues jobs together and waits for their answers, or for the first error.
func (q *Queue[In, Out]) DoAll(ctx context.Context, ins []In) (outs []Out, err error) {
	ctx, cancel := Bound(ctx)
	defer cancel()
	jobs := make([]*Job[In, Out], len(ins))
	for i, in := range ins {
		jobs[i] = NewJob[In, Out](ctx, in)
	}
	q.Push(jobs...)
	outs = make([]Out, len(ins))
	for i, job := range jobs {
		if outs[i], err = job.Wait(ctx); err != nil {
			return nil, err
		}
	}
	return outs, nil
}

// Len is the number of jobs that wait.
func (q *Queue[In, Out]) Len() int {
	q.mu.Lock()
	defer q.mu.Unlock()
	return len(q.waiting)
}

// Close refuses new jobs and returns once those that wait are done.
func (q *Queue[In, Out]) Close() {
	q.mu.Lock()
	q.closed = true
	q.mu.Unlock()
	q.arrived.Signal()
	<-q.stopped
}

func (q *Queue[In, Out]) run() {
	defer close(q.stopped)
	for jobs := q.take(); len(jobs) > 0; jobs = q.take() {
		now := time.Now()
		jobs = slices.DeleteFunc(jobs, func(job *Job[In, Out]) bool {
			late := now.After(job.deadline)
			if late {
				Fail(packet.ErrUnavailable, job)
			}
			return late
		})
		if len(jobs) > 0 {
			// The batch belongs to no one caller, so none can cancel it.
			q.work(context.Background(), jobs)
		}
	}
}

// take waits for the next batch, which is empty only when the queue is done.
func (q *Queue[In, Out]) take() []*Job[In, Out] {
	q.mu.Lock()
	defer q.mu.Unlock()
	for len(q.waiting) == 0 && !q.closed {
		q.arrived.Wait()
	}
	size := min(len(q.waiting), q.maxBatch)
	jobs := slices.Clone(q.waiting[:size])
	q.waiting = slices.Delete(q.waiting, 0, size)
	return jobs
}
