// Package live tells subscribers of committed changes, on this server and, through
// Redis pub/sub, on the others.
package live

import (
	"context"
	"log/slog"
	"sync"
	"time"

	"github.com/redis/go-redis/v9"

	"hongbao/internal/campaign"
	"hongbao/internal/catalog"
	"hongbao/internal/metrics"
	"hongbao/internal/packet"
)

// rereadInterval is how late a watcher can be when pub/sub drops a message.
const rereadInterval = time.Second

// Hub is one server's subscriptions.
type Hub struct {
	catalog   *catalog.Catalog
	metrics   *metrics.Metrics
	relay     *relay
	packets   *topics[packet.Packet]
	campaigns *topics[campaign.Campaign]

	mu     sync.Mutex
	groups map[string]map[*Feed[packet.Packet]]struct{}
}

// NewHub makes a hub. Until Run is called it hears of no other server.
func NewHub(client redis.UniversalClient, c *catalog.Catalog, m *metrics.Metrics, log *slog.Logger) *Hub {
	return &Hub{
		catalog: c, metrics: m, relay: newRelay(client, log),
		packets: &topics[packet.Packet]{
			describe: packetStanding, learn: c.Learn, refresh: c.Refresh, metrics: m, byID: map[string]*topic[packet.Packet]{},
		},
		campaigns: &topics[campaign.Campaign]{
			describe: campaignStanding, learn: c.LearnCampaign, refresh: c.RefreshCampaigns, metrics: m, byID: map[string]*topic[campaign.Campaign]{},
		},
		groups: map[string]map[*Feed[packet.Packet]]struct{}{},
	}
}

// Run exchanges news with the other servers until the context ends.
func (h *Hub) Run(ctx context.Context) {
	var running sync.WaitGroup
	defer running.Wait()
	running.Go(func() { h.relay.publish(ctx) })
	running.Go(func() { h.relay.listen(ctx, h.hear) })
	ticker := time.NewTicker(rereadInterval)
	defer ticker.Stop()
	for {
		select {
		case <-ctx.Done():
			return
		case <-ticker.C:
			h.packets.reread(ctx)
			h.campaigns.reread(ctx)
		}
	}
}

// Changed announces committed states. It never blocks on Redis or on a watcher.
func (h *Hub) Changed(packets []*packet.Packet) {
	if len(packets) == 0 {
		return
	}
	for _, p := range packets {
		h.packets.update(p)
	}
	h.relay.enqueue(func(n *news) {
		for _, p := range packets {
			// Two workers may announce one packet.
			if queued := n.Changed[p.ID]; p.Version > queued.Version || p.Incarnation != queued.Incarnation {
				n.Changed[p.ID] = p.Progress
			}
		}
	})
}

// Sent announces a new packet.
func (h *Hub) Sent(p *packet.Packet) {
	h.catalog.Learn(p)
	if p.GroupID != "" {
		h.tellGroup(p)
		h.relay.enqueue(func(n *news) { n.Sent = append(n.Sent, sending{p.ID, p.GroupID}) })
	}
}

// Watch streams a packet's states, from this one or a later, until it closes or the context ends.
func (h *Hub) Watch(ctx context.Context, p *packet.Packet) *Feed[packet.Packet] {
	return h.packets.watch(ctx, p)
}

func packetStanding(p *packet.Packet) standing {
	return standing{p.PublicID(), p.Version, p.Closed(), p.GrabbedCount}
}

// hear takes in another server's news. That of packets unknown here is of no use,
// and that of another database, such as a copy of ours, is not to be believed.
func (h *Hub) hear(ctx context.Context, n news) {
	for id, progress := range n.Changed {
		if known := h.catalog.Peek(id); known != nil && known.Incarnation == progress.Incarnation {
			h.packets.update(&packet.Packet{Terms: known.Terms, Progress: progress})
		}
	}
	h.hearCampaigns(ctx, n.Campaigns)
	var wanted []packet.ID
	h.mu.Lock()
	for _, sent := range n.Sent {
		if len(h.groups[sent.GroupID]) > 0 {
			wanted = append(wanted, sent.ID)
		}
	}
	h.mu.Unlock()
	packets, _ := h.catalog.Known(ctx, wanted...) // packetSent is best effort
	for _, p := range packets {
		if p != nil {
			h.tellGroup(p)
		}
	}
}
