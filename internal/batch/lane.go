package batch

import (
	"context"
	"slices"
	"sync"
	"time"

	"hongbao/internal/apierr"
)

// Capacity is the most jobs that wait for one worker: about what it clears within
// a second. More are told UNAVAILABLE at once.
const Capacity = 32_000

// lane is one worker and the jobs that wait for it.
type lane[In, Out any] struct {
	mu      sync.Mutex
	arrived sync.Cond
	took    sync.Cond
	waiting []*Job[In, Out]
	taken   int // so far
	closed  bool
	stopped chan struct{}
}

func startLane[In, Out any](maxBatch int, work func(context.Context, []*Job[In, Out])) *lane[In, Out] {
	l := &lane[In, Out]{stopped: make(chan struct{})}
	l.arrived.L, l.took.L = &l.mu, &l.mu
	go l.run(maxBatch, work)
	return l
}

func (l *lane[In, Out]) push(jobs []*Job[In, Out]) {
	if len(jobs) == 0 {
		return
	}
	l.mu.Lock()
	accepted := !l.closed && len(l.waiting)+len(jobs) <= Capacity
	if accepted {
		l.waiting = append(l.waiting, jobs...)
	}
	l.mu.Unlock()
	if !accepted {
		Fail(apierr.ErrUnavailable, jobs...)
		return
	}
	l.arrived.Signal()
}

func (l *lane[In, Out]) handOver(jobs []*Job[In, Out], lead int) (behind bool) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.closed {
		Fail(apierr.ErrUnavailable, jobs...)
		return false
	}
	behind = len(l.waiting) > 0
	l.waiting = append(l.waiting, jobs...)
	l.arrived.Signal()
	for last := l.taken + len(l.waiting); last-l.taken > lead; {
		l.took.Wait()
	}
	return behind
}

func (l *lane[In, Out]) len() int {
	l.mu.Lock()
	defer l.mu.Unlock()
	return len(l.waiting)
}

func (l *lane[In, Out]) close() {
	l.mu.Lock()
	l.closed = true
	l.mu.Unlock()
	l.arrived.Signal()
	<-l.stopped
}

func (l *lane[In, Out]) run(maxBatch int, work func(context.Context, []*Job[In, Out])) {
	defer close(l.stopped)
	for jobs := l.take(maxBatch); len(jobs) > 0; jobs = l.take(maxBatch) {
		now := time.Now()
		jobs = slices.DeleteFunc(jobs, func(job *Job[In, Out]) bool {
			late := now.After(job.deadline)
			if late {
				Fail(apierr.ErrUnavailable, job)
			}
			return late
		})
		if len(jobs) > 0 {
			// The batch belongs to no one caller, so none can cancel it.
			work(context.Background(), jobs)
		}
	}
}

// take waits for the next batch, which is empty only when the lane is done.
func (l *lane[In, Out]) take(maxBatch int) []*Job[In, Out] {
	l.mu.Lock()
	defer l.mu.Unlock()
	for len(l.waiting) == 0 && !l.closed {
		l.arrived.Wait()
	}
	size := min(len(l.waiting), maxBatch)
	jobs := slices.Clone(l.waiting[:size])
	l.waiting = slices.Delete(l.waiting, 0, size)
	l.taken += size
	l.took.Broadcast()
	return jobs
}
