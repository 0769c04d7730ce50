package live

import (
	"context"

	"hongbao/internal/campaign"
)

func campaignStanding(c *campaign.Campaign) standing {
	return standing{id: c.PublicID(), version: c.Version, closed: c.State == campaign.Ended}
}

// WatchCampaign streams a campaign's states, from this one or a later, until it ends or the context does.
func (h *Hub) WatchCampaign(ctx context.Context, c *campaign.Campaign) *Feed[campaign.Campaign] {
	return h.campaigns.watch(ctx, c)
}

// CampaignChanged announces a committed state. It never blocks on Redis or on a watcher.
func (h *Hub) CampaignChanged(c *campaign.Campaign) {
	h.campaigns.update(c)
	h.relay.enqueue(func(n *news) { n.Campaigns[c.ID] = max(n.Campaigns[c.ID], c.Version) })
}

func (h *Hub) hearCampaigns(ctx context.Context, versions map[campaign.ID]int) {
	var behind []*campaign.Campaign
	for id, version := range versions {
		if known := h.catalog.PeekCampaign(id); known != nil && known.Version < version {
			behind = append(behind, known)
		}
	}
	current, _ := h.catalog.RefreshCampaigns(ctx, behind...) // watchers reread, and a hit reads for itself
	for _, c := range current {
		if c != nil {
			h.campaigns.update(c)
		}
	}
}
