package live

import (
	"context"

	"hongbao/internal/packet"
)

// groupBacklog is how many new packets a subscriber may fall behind before it misses some.
const groupBacklog = 256

// WatchGroup streams the packets sent to a group until the context ends.
func (h *Hub) WatchGroup(ctx context.Context, groupID string) <-chan *packet.Packet {
	backlog := make(chan *packet.Packet, groupBacklog)
	h.mu.Lock()
	if h.groups[groupID] == nil {
		h.groups[groupID] = map[chan *packet.Packet]struct{}{}
	}
	h.groups[groupID][backlog] = struct{}{}
	h.mu.Unlock()

	h.metrics.Watchers.Inc()
	context.AfterFunc(ctx, func() {
		h.metrics.Watchers.Dec()
		h.mu.Lock()
		defer h.mu.Unlock()
		if delete(h.groups[groupID], backlog); len(h.groups[groupID]) == 0 {
			delete(h.groups, groupID)
		}
	})
	return backlog
}

func (h *Hub) tellGroup(p *packet.Packet) {
	h.mu.Lock()
	defer h.mu.Unlock()
	for backlog := range h.groups[p.GroupID] {
		select {
		case backlog <- p:
		default:
		}
	}
}
