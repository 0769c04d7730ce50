package live

import (
	"context"
	"maps"
	"slices"
	"sync"

	"hongbao/internal/metrics"
	"hongbao/internal/paging"
)

// topics is all the watched objects of one kind.
type topics[T any] struct {
	describe func(*T) standing
	// learn returns the latest state that the server knows, given a committed one.
	learn   func(*T) *T
	refresh func(context.Context, ...*T) ([]*T, error)
	metrics *metrics.Metrics

	mu   sync.Mutex
	byID map[string]*topic[T]
}

// watch streams an object's states, from this one or a later, until it closes or the context ends.
func (ts *topics[T]) watch(ctx context.Context, state *T) *Feed[T] {
	id := ts.describe(state).id
	ts.mu.Lock()
	t := ts.byID[id]
	if t == nil {
		t = startTopic(state, ts.describe)
		ts.byID[id] = t
	}
	t.users++
	ts.mu.Unlock()
	ts.update(state) // what was announced before the topic existed is in the catalog

	w := t.join()
	ts.metrics.Watchers.Inc()
	context.AfterFunc(ctx, func() {
		ts.metrics.Watchers.Dec()
		t.leave(w)
		ts.mu.Lock()
		defer ts.mu.Unlock()
		t.users--
		if t.users == 0 {
			ts.remove(id, t)
			close(t.deserted)
		}
	})
	return &w.feed
}

// remove is called under the lock.
func (ts *topics[T]) remove(id string, t *topic[T]) {
	if ts.byID[id] == t {
		delete(ts.byID, id)
	}
}

func (ts *topics[T]) update(state *T) {
	state = ts.learn(state)
	ts.mu.Lock()
	watched := ts.byID[ts.describe(state).id]
	ts.mu.Unlock()
	if watched != nil {
		watched.offer(state)
	}
}

// reread costs the database a row for each watched object, not for each watcher.
func (ts *topics[T]) reread(ctx context.Context) {
	ts.mu.Lock()
	watched := slices.Collect(maps.Values(ts.byID))
	ts.mu.Unlock()
	for chunk := range slices.Chunk(watched, paging.MaxSize) {
		told := make([]*T, len(chunk))
		for i, t := range chunk {
			told[i] = t.latest.Load()
		}
		current, err := ts.refresh(ctx, told...)
		if err != nil {
			return // the next tick tries again
		}
		for i, t := range chunk {
			before := ts.describe(told[i])
			if current[i] != nil && (ts.describe(current[i]) == before || ts.describe(current[i]).version > before.version) {
				t.offer(current[i])
				continue
			}
			ts.mu.Lock()
			ts.remove(before.id, t)
			ts.mu.Unlock()
			t.undo()
		}
	}
}
