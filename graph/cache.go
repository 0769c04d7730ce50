package graph

import (
	"context"

	"github.com/maypok86/otter/v2"
)

// cache is a gqlgen cache bounded by bytes: gqlgen's own counts entries, of any size.
type cache[V any] struct{ *otter.Cache[string, V] }

func newCache[V any](maxBytes uint64, bytes func(key string, value V) int) *cache[V] {
	return &cache[V]{otter.Must(&otter.Options[string, V]{
		MaximumWeight: maxBytes,
		Weigher:       func(key string, value V) uint32 { return uint32(bytes(key, value)) },
	})}
}

func (c *cache[V]) Get(_ context.Context, key string) (V, bool) { return c.GetIfPresent(key) }
func (c *cache[V]) Add(_ context.Context, key string, value V)  { c.Set(key, value) }
