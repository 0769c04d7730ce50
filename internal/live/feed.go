package live

import "sync"

// Feed is one subscriber's states. It has a goroutine only while it has some to hand over: a waiting one
// would cost each watcher more than all the rest of their subscription.
type Feed[T any] struct {
	mu      sync.Mutex
	backlog []*T
	ended   bool // nothing follows the backlog
	// busy is set while a goroutine hands states over, and for good after the last.
	busy    bool
	deliver func(*T) bool
	done    func()
}

// Follow has deliver called with each state, one at a time, until it returns false or the feed ends. Then done
// is called. It waits for none of that. Call it once.
func (f *Feed[T]) Follow(deliver func(*T) bool, done func()) {
	f.change(func() { f.deliver, f.done = deliver, done })
}

// replace puts a state in the place of one that has not been handed over.
func (f *Feed[T]) replace(state *T) {
	f.change(func() { f.backlog = append(f.backlog[:0], state) })
}

// add puts a state behind the others, unless there are so many.
func (f *Feed[T]) add(state *T, limit int) {
	f.change(func() {
		if len(f.backlog) < limit {
			f.backlog = append(f.backlog, state)
		}
	})
}

// end lets the backlog be the last.
func (f *Feed[T]) end() { f.change(func() { f.ended = true }) }

func (f *Feed[T]) change(apply func()) {
	f.mu.Lock()
	defer f.mu.Unlock()
	apply()
	if !f.busy && f.deliver != nil && (len(f.backlog) > 0 || f.ended) {
		f.busy = true
		go f.handOver()
	}
}

func (f *Feed[T]) handOver() {
	for {
		state, ended := f.take()
		if state == nil && !ended {
			return
		}
		if state == nil || !f.deliver(state) {
			f.done()
			return
		}
	}
}

// take gives the next state, or else whether the feed has ended.
func (f *Feed[T]) take() (state *T, ended bool) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if len(f.backlog) == 0 {
		f.backlog, f.busy = nil, f.ended
		return nil, f.ended
	}
	state, f.backlog = f.backlog[0], f.backlog[1:]
	return state, false
}
