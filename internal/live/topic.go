package live

import (
	"container/list"
	"runtime"
	"sync"
	"sync/atomic"
	"time"
)

// A packet's watchers are told a few at a time, so that a large audience does not
// hold up the grabs that it watches. All are told at once of the closing, and of
// the state in which a rush has stopped.
const (
	step            = 25 * time.Millisecond
	watchersPerStep = 50
	timePerWatcher  = step / watchersPerStep
	lull            = 100 * time.Millisecond // without a change, for a rush to count as stopped
)

// maxBurst is how many watchers are told without a break. Each has a goroutine, and its stack, until it has written.
const maxBurst = 500

// topic is the watchers of one packet or campaign.
type topic[T any] struct {
	describe func(*T) standing
	latest   atomic.Pointer[T]
	wake     chan struct{}
	deserted chan struct{}
	users    int // under the lock of its topics

	mu       sync.Mutex
	watchers list.List // of *watcher[T], the furthest behind first
	undone   bool
}

// standing is what a topic needs to know of a state.
type standing struct {
	id      string
	version int
	closed  bool
	wins    int // tells apart two histories that have reached one version, around a restore
}

// watcher holds one slot, not a queue: a newer state replaces one that it has not read.
type watcher[T any] struct {
	feed    Feed[T]
	place   *list.Element
	version int // last given
}

func startTopic[T any](state *T, describe func(*T) standing) *topic[T] {
	t := &topic[T]{describe: describe, wake: make(chan struct{}, 1), deserted: make(chan struct{})}
	t.latest.Store(state)
	go t.run()
	return t
}

// join adds a watcher, whose feed holds the latest state.
func (t *topic[T]) join() *watcher[T] {
	w := new(watcher[T])
	t.mu.Lock()
	defer t.mu.Unlock()
	w.place = t.watchers.PushBack(w)
	if t.undone {
		t.dismiss(w)
	} else {
		t.give(w, t.latest.Load())
	}
	return w
}

func (t *topic[T]) leave(w *watcher[T]) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.dismiss(w)
}

// dismiss is called under the lock, and may be repeated.
func (t *topic[T]) dismiss(w *watcher[T]) {
	t.watchers.Remove(w.place)
	w.feed.end()
}

// offer notes a state, if it is newer. It does not wait for the watchers to be told.
func (t *topic[T]) offer(state *T) {
	version := t.describe(state).version
	for latest := t.latest.Load(); t.describe(latest).version < version; latest = t.latest.Load() {
		if t.latest.CompareAndSwap(latest, state) {
			select {
			case t.wake <- struct{}{}:
			default:
			}
		}
	}
}

// undo ends the streams, because the database has lost a state that they were told.
func (t *topic[T]) undo() {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.undone = true
	for t.watchers.Len() > 0 {
		t.dismiss(t.watchers.Front().Value.(*watcher[T]))
	}
}

// run tells the watchers of changes, at a bounded pace, until none is left.
func (t *topic[T]) run() {
	var version int
	var changedAt time.Time
	// owedUntil is when the steps would have told those who were told at once. It
	// keeps a rush that stops and starts from having everyone told at every stop.
	var owedUntil time.Time
	for {
		latest, now := t.describe(t.latest.Load()), time.Now()
		if latest.version != version {
			version, changedAt = latest.version, now
		}
		most, audience := watchersPerStep, t.audience()
		stopped := now.Sub(changedAt) >= lull && owedUntil.Sub(now) < time.Duration(audience)*timePerWatcher
		if stopped || latest.closed {
			most = max(most, audience)
		}
		told := t.tell(most)
		if told > watchersPerStep {
			owedUntil = now.Add(max(0, owedUntil.Sub(now)) + time.Duration(told)*timePerWatcher)
		}
		if told > 0 {
			time.Sleep(step)
			continue
		}
		select {
		case <-t.deserted:
			return
		case <-t.wake:
		}
	}
}

func (t *topic[T]) audience() int {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.watchers.Len()
}

// tell gives the latest state to those who are furthest behind.
func (t *topic[T]) tell(most int) (told int) {
	for told < most {
		burst := t.tellAtOnce(min(most-told, maxBurst))
		if told += burst; burst < maxBurst {
			break
		}
		runtime.Gosched() // lets their goroutines finish
	}
	return told
}

func (t *topic[T]) tellAtOnce(most int) (told int) {
	t.mu.Lock()
	defer t.mu.Unlock()
	state := t.latest.Load()
	for ; told < most && t.watchers.Len() > 0; told++ {
		w := t.watchers.Front().Value.(*watcher[T])
		if w.version >= t.describe(state).version {
			break
		}
		t.give(w, state)
	}
	return told
}

func (t *topic[T]) give(w *watcher[T], state *T) {
	w.feed.replace(state)
	given := t.describe(state)
	w.version = given.version
	if given.closed {
		t.dismiss(w)
	} else {
		t.watchers.MoveToBack(w.place)
	}
}
