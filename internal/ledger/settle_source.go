package ledger

import (
	"context"
	"iter"

	"hongbao/internal/campaign"
	"hongbao/internal/money"
	"hongbao/internal/packet"
	"hongbao/internal/staff"
	"hongbao/internal/store"
)

// source gives a settlement the state that it decides on. The writes commit only on top of that state.
type source interface {
	restrictedUsers(ctx context.Context, userIDs []string) (map[string]staff.Restriction, error)
	campaigns(ctx context.Context, known map[campaign.ID]*campaign.Campaign) (map[campaign.ID]*campaign.Campaign, store.Reading, error)
	// packets gives copies, to be changed.
	packets(ctx context.Context, terms map[packet.ID]*packet.Terms) (map[packet.ID]*packet.Packet, store.Reading, error)
	busyWallets(ctx context.Context, accounts iter.Seq[money.Account]) (map[money.Account]bool, error)
	Histories(ctx context.Context, entrants []store.Entrant) ([]campaign.History, error)
	RecordsOf(ctx context.Context, claimants []store.Claimant) ([]*packet.Record, error)
	// absent is the verdict on a campaign or a packet that was left out.
	absent(notFound error) error
	isRetry() bool
}

// lockedRows is the source that locks what it reads.
type lockedRows struct{ transaction }

func (r lockedRows) restrictedUsers(ctx context.Context, userIDs []string) (map[string]staff.Restriction, error) {
	return restrictedUsers(ctx, r.transaction, userIDs)
}

func (r lockedRows) campaigns(ctx context.Context, known map[campaign.ID]*campaign.Campaign) (map[campaign.ID]*campaign.Campaign, store.Reading, error) {
	return r.Campaigns(ctx, r.locking, known)
}

func (r lockedRows) packets(ctx context.Context, terms map[packet.ID]*packet.Terms) (map[packet.ID]*packet.Packet, store.Reading, error) {
	return r.Progress(ctx, r.locking, terms)
}

func (r lockedRows) busyWallets(ctx context.Context, accounts iter.Seq[money.Account]) (map[money.Account]bool, error) {
	return busyWallets(ctx, r.transaction, accounts)
}

func (r lockedRows) isRetry() bool { return r.retry }
