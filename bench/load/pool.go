// Package load is a lean closed-loop load generator for a GraphQL server: each connection sends
// its next request when the last one is answered.
package load

import (
	"bytes"
	"context"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"
)

// answerGrace is how long after a job's end the last answers may take.
const answerGrace = time.Minute

// Job is a numbered series of requests. It ends when Requests are answered or Duration has passed.
type Job struct {
	Requests int
	Duration time.Duration
	// Request appends the JSON body of request i to buffer.
	Request func(i int, buffer []byte) (token string, body []byte)
	// Answer, if set, sees each answer that has no errors. It must not keep body.
	Answer func(i int, body []byte) error
}

// Only returns a job of just the requests with these numbers.
func (j Job) Only(numbers []int) Job {
	part := Job{Requests: len(numbers), Duration: j.Duration}
	part.Request = func(i int, buffer []byte) (string, []byte) { return j.Request(numbers[i], buffer) }
	if j.Answer != nil {
		part.Answer = func(i int, body []byte) error { return j.Answer(numbers[i], body) }
	}
	return part
}

// Pool is a set of open keep-alive connections.
type Pool struct{ conns []*conn }

// Dial opens connections to the addresses in turn.
func Dial(ctx context.Context, addrs []string, connections int) (*Pool, error) {
	p := &Pool{}
	for i := range connections {
		c := &conn{addr: addrs[i%len(addrs)]}
		if err := c.dial(ctx); err != nil {
			p.Close()
			return nil, err
		}
		p.conns = append(p.conns, c)
	}
	return p, nil
}

// Close closes every connection.
func (p *Pool) Close() {
	for _, c := range p.conns {
		_ = c.socket.Close()
	}
}

// Run works through the job. An answer with errors is counted as refused; a broken connection ends the run.
func (p *Pool) Run(ctx context.Context, job Job) (Result, error) {
	start := time.Now()
	r := &run{job: job, end: start.Add(job.Duration), latencies: make([]time.Duration, job.Requests)}
	group, ctx := errgroup.WithContext(ctx)
	for _, c := range p.conns {
		group.Go(func() error { return r.drive(ctx, c) })
	}
	err := group.Wait()
	r.result.Finished = time.Now()
	r.result.Elapsed = r.result.Finished.Sub(start)
	r.result.Sent = min(int(r.next.Load()), job.Requests)
	r.result.latencies = r.latencies[:r.result.Sent]
	slices.Sort(r.result.latencies)
	r.result.latencies = r.result.latencies[len(r.result.Refused):] // those were left at zero
	return r.result, err
}

type run struct {
	job       Job
	end       time.Time
	next      atomic.Int64
	latencies []time.Duration
	mu        sync.Mutex
	result    Result
}

func (r *run) drive(ctx context.Context, c *conn) error {
	var token string
	var body []byte
	_ = c.socket.SetDeadline(r.end.Add(answerGrace))
	for ctx.Err() == nil && time.Now().Before(r.end) {
		i := int(r.next.Add(1) - 1)
		if i >= r.job.Requests {
			break
		}
		token, body = r.job.Request(i, body[:0])
		sentAt := time.Now()
		h, err := c.post(token, body)
		if err == nil {
			err = r.note(i, h.ok, c.answer, time.Since(sentAt))
		}
		if err == nil && h.closing {
			_ = c.socket.Close()
			err = c.dial(ctx)
			_ = c.socket.SetDeadline(r.end.Add(answerGrace))
		}
		if err != nil {
			return fmt.Errorf("request %d: %w", i, err)
		}
	}
	return ctx.Err()
}

func (r *run) note(i int, ok bool, answer []byte, latency time.Duration) error {
	if !ok || bytes.Contains(answer, []byte(`"errors":`)) {
		r.mu.Lock()
		defer r.mu.Unlock()
		if len(r.result.Refused) == 0 {
			r.result.FirstRefusal = fmt.Sprintf("%.400s", answer)
		}
		r.result.Refused = append(r.result.Refused, i)
		return nil
	}
	r.latencies[i] = latency
	if r.job.Answer == nil {
		return nil
	}
	return r.job.Answer(i, answer)
}
