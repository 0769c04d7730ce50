package live

import (
	"context"
	"sync"
	"sync/atomic"
	"time"

	"hongbao/internal/packet"
)

// After telling a packet's watchers, the topic pauses for a time that grows with
// their number, so that a large audience does not starve the grabs that it watches.
// It breaks a pause to tell the closing, and once to tell where a rush has stopped.
const (
	leastPause      = 25 * time.Millisecond
	pausePerWatcher = 500 * time.Microsecond
	lull            = 100 * time.Millisecond // without a change, for a rush to count as stopped
)

// topic is the watchers of one packet. Each holds one slot, not a queue: a newer
// state replaces one that it has not read.
type topic struct {
	latest   atomic.Pointer[packet.Packet]
	wake     chan struct{}
	deserted chan struct{}
	users    int // under the hub's lock

	mu       sync.Mutex
	watchers map[chan *packet.Packet]int // to the version that it was last given
}

// Watch streams a packet's states, from this one or a later, until it closes or the context ends.
func (h *Hub) Watch(ctx context.Context, p *packet.Packet) <-chan *packet.Packet {
	h.mu.Lock()
	t := h.topics[p.ID]
	if t == nil {
		t = &topic{wake: make(chan struct{}, 1), deserted: make(chan struct{}), watchers: map[chan *packet.Packet]int{}}
		t.latest.Store(p)
		h.topics[p.ID] = t
		go t.run()
	}
	t.users++
	h.mu.Unlock()
	h.update(p) // what was announced before the topic existed is in the catalog

	slot := make(chan *packet.Packet, 1)
	t.mu.Lock()
	t.give(slot, t.latest.Load())
	t.mu.Unlock()

	h.metrics.Watchers.Inc()
	context.AfterFunc(ctx, func() {
		h.metrics.Watchers.Dec()
		t.mu.Lock()
		delete(t.watchers, slot)
		t.mu.Unlock()
		h.mu.Lock()
		defer h.mu.Unlock()
		if t.users--; t.users == 0 {
			delete(h.topics, p.ID)
			close(t.deserted)
		}
	})
	return slot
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
	var pause time.Duration
	var pausedUntil time.Time
	due := time.NewTimer(0)
	defer due.Stop()
	for {
		select {
		case <-t.deserted:
			return
		case <-t.wake:
			if left := time.Until(pausedUntil); left > 0 && !t.latest.Load().Closed() {
				// A pause that was broken is added to the next, and more than one is never owed.
				due.Reset(max(min(left, lull), left-pause))
				continue
			}
		case <-due.C:
		}
		if told := t.tell(); told > 0 {
			pause = max(leastPause, time.Duration(told)*pausePerWatcher)
			pausedUntil = time.Now().Add(max(0, time.Until(pausedUntil)) + pause)
		}
	}
}

func (t *topic) tell() (told int) {
	t.mu.Lock()
	defer t.mu.Unlock()
	p := t.latest.Load()
	for slot, version := range t.watchers {
		if version < p.Version {
			t.give(slot, p)
			told++
		}
	}
	return told
}

func (t *topic) give(slot chan *packet.Packet, p *packet.Packet) {
	select {
	case <-slot:
	default:
	}
	slot <- p
	if p.Closed() {
		close(slot)
		delete(t.watchers, slot)
	} else {
		t.watchers[slot] = p.Version
	}
}
