package live

import (
	"container/list"
	"context"
	"sync"
	"sync/atomic"
	"time"

	"hongbao/internal/packet"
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

// topic is the watchers of one packet.
type topic struct {
	latest   atomic.Pointer[packet.Packet]
	wake     chan struct{}
	deserted chan struct{}
	users    int // under the hub's lock

	mu       sync.Mutex
	watchers list.List // of *watcher, the furthest behind first
}

// watcher holds one slot, not a queue: a newer state replaces one that it has not read.
type watcher struct {
	slot    chan *packet.Packet
	version int // last given
}

func startTopic(p *packet.Packet) *topic {
	t := &topic{wake: make(chan struct{}, 1), deserted: make(chan struct{})}
	t.latest.Store(p)
	go t.run()
	return t
}

// Watch streams a packet's states, from this one or a later, until it closes or the context ends.
func (h *Hub) Watch(ctx context.Context, p *packet.Packet) <-chan *packet.Packet {
	h.mu.Lock()
	t := h.topics[p.ID]
	if t == nil {
		t = startTopic(p)
		h.topics[p.ID] = t
	}
	t.users++
	h.mu.Unlock()
	h.update(p) // what was announced before the topic existed is in the catalog

	slot, leave := t.join()
	h.metrics.Watchers.Inc()
	context.AfterFunc(ctx, func() {
		h.metrics.Watchers.Dec()
		leave()
		h.mu.Lock()
		defer h.mu.Unlock()
		if t.users--; t.users == 0 {
			delete(h.topics, p.ID)
			close(t.deserted)
		}
	})
	return slot
}

// join adds a watcher, whose slot holds the latest state.
func (t *topic) join() (slot <-chan *packet.Packet, leave func()) {
	w := &watcher{slot: make(chan *packet.Packet, 1)}
	t.mu.Lock()
	defer t.mu.Unlock()
	place := t.watchers.PushBack(w)
	t.give(place, t.latest.Load())
	return w.slot, func() {
		t.mu.Lock()
		defer t.mu.Unlock()
		t.watchers.Remove(place)
	}
}

// offer notes a state, if it is newer. It does not wait for the watchers to be told.
func (t *topic) offer(p *packet.Packet) {
	for latest := t.latest.Load(); latest.Version < p.Version; latest = t.latest.Load() {
		if t.latest.CompareAndSwap(latest, p) {
			select {
			case t.wake <- struct{}{}:
			default:
			}
		}
	}
}

// run tells the watchers of changes, at a bounded pace, until none is left.
func (t *topic) run() {
	var version int
	var changedAt time.Time
	// owedUntil is when the steps would have told those who were told at once. It
	// keeps a rush that stops and starts from having everyone told at every stop.
	var owedUntil time.Time
	for {
		p, now := t.latest.Load(), time.Now()
		if p.Version != version {
			version, changedAt = p.Version, now
		}
		most, audience := watchersPerStep, t.audience()
		stopped := now.Sub(changedAt) >= lull && owedUntil.Sub(now) < time.Duration(audience)*timePerWatcher
		if stopped || p.Closed() {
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

func (t *topic) audience() int {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.watchers.Len()
}

// tell gives the latest state to those who are furthest behind.
func (t *topic) tell(most int) (told int) {
	t.mu.Lock()
	defer t.mu.Unlock()
	p := t.latest.Load()
	for ; told < most; told++ {
		place := t.watchers.Front()
		if place == nil || place.Value.(*watcher).version >= p.Version {
			break
		}
		t.give(place, p)
	}
	return told
}

func (t *topic) give(place *list.Element, p *packet.Packet) {
	w := place.Value.(*watcher)
	select {
	case <-w.slot:
	default:
	}
	w.slot <- p
	if w.version = p.Version; p.Closed() {
		close(w.slot)
		t.watchers.Remove(place)
	} else {
		t.watchers.MoveToBack(place)
	}
}
