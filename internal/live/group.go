package live

import (
	"context"

	"hongbao/internal/packet"
)

// groupBacklog is how many new packets a subscriber may fall behind before it misses some.
const groupBacklog = 256

// WatchGroup streams the packets sent to a group until the context ends.
func (h *Hub) WatchGroup(ctx context.Context, groupID string) *Feed[packet.Packet] {
	feed := new(Feed[packet.Packet])
	h.mu.Lock()
	if h.groups[groupID] == nil {
		h.groups[groupID] = map[*Feed[packet.Packet]]struct{}{}
	}
	h.groups[groupID][feed] = struct{}{}
	h.mu.Unlock()

	h.metrics.Watchers.Inc()
	context.AfterFunc(ctx, func() {
		h.metrics.Watchers.Dec()
		feed.end()
		h.mu.Lock()
		defer h.mu.Unlock()
		if delete(h.groups[groupID], feed); len(h.groups[groupID]) == 0 {
			delete(h.groups, groupID)
		}
	})
	return feed
}

func (h *Hub) tellGroup(p *packet.Packet) {
	h.mu.Lock()
	defer h.mu.Unlock()
	for feed := range h.groups[p.GroupID] {
		feed.add(p, groupBacklog)
	}
}
