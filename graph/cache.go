package graph

import (
	"context"

	"hongbao/internal/cache"
)

// queryCache is a gqlgen cache bounded by bytes: gqlgen's own counts entries, of any size.
type queryCache[V any] struct{ entries *cache.Cache[string, V] }

func newQueryCache[V any](maxBytes uint64, bytes func(key string, value V) int) queryCache[V] {
	return queryCache[V]{cache.New(cache.Options[string, V]{Max: maxBytes, Weigh: bytes})}
}

func (c queryCache[V]) Get(_ context.Context, key string) (V, bool) { return c.entries.Get(key) }
func (c queryCache[V]) Add(_ context.Context, key string, value V)  { c.entries.Set(key, value) }
