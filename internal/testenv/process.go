package testenv

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"sync/atomic"
	"time"

	"github.com/cenkalti/backoff/v5"
)

const (
	startTimeout = 90 * time.Second
	stopTimeout  = 45 * time.Second
	probeTimeout = 2 * time.Second
	pollInterval = 20 * time.Millisecond
)

// process is a child that can be stopped and started again.
type process struct {
	output  outputTail
	current atomic.Pointer[run]
}

// run is one life of a process.
type run struct {
	child   *os.Process
	exited  chan struct{}
	exitErr error // set before exited is closed
}

// PID returns the id of the process as last started.
func (p *process) PID() int { return p.current.Load().child.Pid }

// Output returns the end of the process's stdout and stderr, across restarts.
func (p *process) Output() string { return p.output.String() }

// start runs cmd and waits until ready succeeds.
func (p *process) start(cmd *exec.Cmd, ready func(context.Context) error) error {
	if r := p.current.Load(); r != nil && !r.hasExited() {
		return fmt.Errorf("%s is already running", cmd.Path)
	}
	cmd.Stdout, cmd.Stderr = &p.output, &p.output
	cmd.WaitDelay = time.Second // a grandchild may hold the output pipe open
	r, err := launch(cmd)
	if err != nil {
		return err
	}
	p.current.Store(r)
	err = poll(func(ctx context.Context) error {
		if r.hasExited() {
			return backoff.Permanent(errors.Join(errors.New("exited before it was ready"), r.exitErr))
		}
		return ready(ctx)
	})
	if err != nil {
		_ = p.stop(os.Kill)
		return fmt.Errorf("start %s: %w\n%s", cmd.Path, err, p.Output())
	}
	return nil
}

// stop sends the signal, waits for the process to exit and returns its exit status.
func (p *process) stop(signal os.Signal) error {
	r := p.current.Load()
	if r == nil {
		return nil
	}
	// Windows delivers no signal but Kill.
	if r.child.Signal(signal) != nil {
		_ = r.child.Kill()
	}
	select {
	case <-r.exited:
		return r.exitErr
	case <-time.After(stopTimeout):
		_ = r.child.Kill()
		<-r.exited
		return fmt.Errorf("killed: still running %s after signal %q", stopTimeout, signal)
	}
}

func launch(cmd *exec.Cmd) (*run, error) {
	r := &run{exited: make(chan struct{})}
	started := make(chan error)
	go func() {
		// Linux sends the parent-death signal when the forking thread ends, not the process, so
		// that thread is held for as long as the child lives.
		runtime.LockOSThread()
		defer runtime.UnlockOSThread()
		err := cmd.Start()
		r.child = cmd.Process
		started <- err
		if err == nil {
			r.exitErr = cmd.Wait()
			close(r.exited)
		}
	}()
	return r, <-started
}

func (r *run) hasExited() bool {
	select {
	case <-r.exited:
		return true
	default:
		return false
	}
}

// poll repeats check until it succeeds, for at most startTimeout.
func poll(check func(context.Context) error) error {
	_, err := backoff.Retry(context.Background(), func() (struct{}, error) {
		ctx, cancel := context.WithTimeout(context.Background(), probeTimeout)
		defer cancel()
		return struct{}{}, check(ctx)
	}, backoff.WithBackOff(backoff.NewConstantBackOff(pollInterval)), backoff.WithMaxElapsedTime(startTimeout))
	return err
}
