package catalog

import (
	"context"
	"sync"
	"time"

	"hongbao/internal/campaign"
	"hongbao/internal/packet"
	"hongbao/internal/store"
)

// maxCampaignBytes holds the largest campaign that may be made.
const maxCampaignBytes = 96 << 20

// cachedCampaign is what is known of one campaign.
type cachedCampaign struct {
	mu     sync.RWMutex
	latest *campaign.Campaign
	// readAt is when a read began that found nothing later.
	readAt time.Time
	bytes  int
}

func (known *cachedCampaign) get() (*campaign.Campaign, time.Time) {
	known.mu.RLock()
	defer known.mu.RUnlock()
	return known.latest, known.readAt
}

func campaignBytes(c *campaign.Campaign) int {
	const fixedBytes, prizeBytes, lotBytes = 1000, 400, 600
	bytes := fixedBytes + len(c.Metadata)
	for _, r := range c.Rounds {
		for _, p := range r.Prizes {
			bytes += prizeBytes + len(p.Name) + len(p.Metadata) + lotBytes*len(p.Lots)
		}
	}
	return bytes
}

func weighCampaign(_ campaign.ID, known *cachedCampaign) int {
	known.mu.RLock()
	defer known.mu.RUnlock()
	return known.bytes
}

// LearnCampaign takes in a committed state, and returns the latest one known.
func (c *Catalog) LearnCampaign(state *campaign.Campaign) *campaign.Campaign {
	return c.learnCampaign(state, time.Time{})
}

func (c *Catalog) learnCampaign(state *campaign.Campaign, readAt time.Time) *campaign.Campaign {
	if state.Incarnation != c.db.Incarnation() {
		return state
	}
	known, cached := c.campaignCache.Get(state.ID)
	if !cached {
		known = c.campaignCache.SetIfAbsent(state.ID, &cachedCampaign{latest: state, bytes: campaignBytes(state)})
	}
	known.mu.Lock()
	bytes := known.bytes
	if known.latest.Version < state.Version || known.latest.Incarnation != state.Incarnation {
		known.latest, known.bytes = state, campaignBytes(state)
	}
	if readAt.After(known.readAt) {
		known.readAt = readAt
	}
	latest, grown := known.latest, known.bytes != bytes
	known.mu.Unlock()
	if grown {
		c.campaignCache.Set(state.ID, known) // to weigh it again
	}
	return latest
}

// PeekCampaign is the latest state in memory, or nil.
func (c *Catalog) PeekCampaign(id campaign.ID) *campaign.Campaign {
	state, _ := c.recallCampaign(id)
	return state
}

func (c *Catalog) recallCampaign(id campaign.ID) (state *campaign.Campaign, readAt time.Time) {
	if known, cached := c.campaignCache.Get(id); cached {
		if state, readAt = known.get(); state.Incarnation == c.db.Incarnation() {
			return state, readAt
		}
	}
	return nil, time.Time{}
}

// Campaigns finds each campaign, or nil, in a state that misses nothing committed
// before asOf. With the zero time any state will do, of a campaign that is surely still there.
// An empty id is nil.
func (c *Catalog) Campaigns(ctx context.Context, asOf time.Time, ids ...campaign.ID) ([]*campaign.Campaign, error) {
	return fill(ctx, c.campaigns, ids, func(id campaign.ID) (*campaign.Campaign, bool) {
		state, readAt := c.recallCampaign(id)
		switch {
		case state == nil:
			return nil, id == ""
		case asOf.IsZero():
			return state, !c.mayBeArchived(state)
		default:
			return state, readAt.After(asOf)
		}
	})
}

func (c *Catalog) mayBeArchived(state *campaign.Campaign) bool {
	return state.State == campaign.Ended && c.db.KnownHorizon().Covers(state.CreatedAt)
}

// RefreshCampaigns is Campaigns as of now.
func (c *Catalog) RefreshCampaigns(ctx context.Context, states ...*campaign.Campaign) ([]*campaign.Campaign, error) {
	ids := make([]campaign.ID, len(states))
	for i, state := range states {
		ids[i] = state.ID
	}
	return c.Campaigns(ctx, time.Now(), ids...)
}

func (c *Catalog) loadCampaigns(ctx context.Context, ids []campaign.ID) ([]*campaign.Campaign, error) {
	known := map[campaign.ID]*campaign.Campaign{}
	for _, id := range ids {
		if _, seen := known[id]; !seen {
			known[id] = c.PeekCampaign(id)
		}
	}
	began := time.Now()
	current, _, err := c.db.Reader().Campaigns(ctx, store.WithoutLock, known)
	for id, state := range current {
		current[id] = c.learnCampaign(state, began)
	}
	states := make([]*campaign.Campaign, len(ids))
	for i, id := range ids {
		states[i] = current[id]
	}
	return states, err
}

// Code reads a record's coupon code, or nil.
func (c *Catalog) Code(ctx context.Context, record *packet.Record) (*string, error) {
	return c.codes.Do(ctx, record)
}

// AmountWon adds up a user's shares as of the given state of the packet.
func (c *Catalog) AmountWon(ctx context.Context, claimant store.Claimant) (int64, error) {
	return c.amountsWon.Do(ctx, claimant)
}
