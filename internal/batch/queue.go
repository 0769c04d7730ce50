package batch

import (
	"context"
	"time"
)

// Queue hands jobs to its workers, in arrival order and in batches.
type Queue[In, Out any] struct {
	lanes []*lane[In, Out]
	key   func(In) uint64
}

// NewQueue starts a queue with one worker. For each job, work must finish it or push it on.
func NewQueue[In, Out any](maxBatch int, work func(context.Context, []*Job[In, Out])) *Queue[In, Out] {
	return NewSplitQueue(1, nil, maxBatch, work)
}

// NewSplitQueue starts a queue whose workers run side by side. Jobs with the same
// key go to the same worker, and so keep their order.
func NewSplitQueue[In, Out any](workers int, key func(In) uint64, maxBatch int, work func(context.Context, []*Job[In, Out])) *Queue[In, Out] {
	q := &Queue[In, Out]{key: key}
	for range workers {
		q.lanes = append(q.lanes, startLane(maxBatch, work))
	}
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

// Push queues jobs together, or fails those for which there is no room.
func (q *Queue[In, Out]) Push(jobs ...*Job[In, Out]) {
	switch {
	case len(q.lanes) == 1:
		q.lanes[0].push(jobs)
	case len(jobs) == 1:
		q.laneOf(jobs[0]).push(jobs)
	default:
		parts := map[*lane[In, Out]][]*Job[In, Out]{}
		for _, job := range jobs {
			parts[q.laneOf(job)] = append(parts[q.laneOf(job)], job)
		}
		for lane, part := range parts {
			lane.push(part)
		}
	}
}

// HandOver is Push for a worker of another queue that is split in the same way, whose batch has begun something
// that this queue must finish. The jobs get a place and new deadlines, and the worker waits until it
// leads by no more than so many jobs. It reports whether they found others waiting.
func (q *Queue[In, Out]) HandOver(lead int, jobs ...*Job[In, Out]) (behind bool) {
	deadline := time.Now().Add(Patience)
	for _, job := range jobs {
		job.deadline = deadline
	}
	return q.laneOf(jobs[0]).handOver(jobs, lead)
}

func (q *Queue[In, Out]) laneOf(job *Job[In, Out]) *lane[In, Out] {
	if len(q.lanes) == 1 {
		return q.lanes[0]
	}
	return q.lanes[q.key(job.In)%uint64(len(q.lanes))]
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

// Post queues jobs whose answers nobody waits for.
func (q *Queue[In, Out]) Post(ins ...In) {
	jobs := make([]*Job[In, Out], len(ins))
	for i, in := range ins {
		jobs[i] = newJob[In, Out](time.Now().Add(Patience), in)
	}
	q.Push(jobs...)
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
func (q *Queue[In, Out]) Len() (waiting int) {
	for _, lane := range q.lanes {
		waiting += lane.len()
	}
	return waiting
}

// Close refuses new jobs and returns once those that wait are done.
func (q *Queue[In, Out]) Close() {
	for _, lane := range q.lanes {
		lane.close()
	}
}
