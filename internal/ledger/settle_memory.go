package ledger

import (
	"context"
	"errors"
	"iter"
	"slices"
	"time"

	"hongbao/internal/campaign"
	"hongbao/internal/money"
	"hongbao/internal/packet"
	"hongbao/internal/staff"
	"hongbao/internal/store"
)

// readFor is how long batches lock and read once memory has been wrong. While servers
// share a hot packet it would be wrong every time, and each try costs a round trip.
const readFor = 250 * time.Millisecond

// errMustRead means that nothing was written, since memory is not enough or is out of date.
var errMustRead = errors.New("the rows must be read")

// Memory knows committed states of packets, which may be out of date.
type Memory interface {
	Peek(packet.ID) *packet.Packet
}

// dealRoutine is in a migration. A change to its statements needs a new name, and a new migration.
var dealRoutine = store.NewRoutine("deal_v1", new(journal).dealt())

// mayRecall reports whether settleFromMemory is worth a try.
func (l *Ledger) mayRecall(claims []Claim) bool {
	return l.db.HasRoutines() && l.settler.locking() == store.WaitForLock && time.Now().UnixNano() >= l.readUntil.Load() &&
		!slices.ContainsFunc(claims, func(claim Claim) bool { return claim.Kind != Grab && claim.Kind != Draw })
}

// settleFromMemory decides on the last known state, and has the database write only if that is still its own.
func (l *Ledger) settleFromMemory(ctx context.Context, claims []Claim) (Settlement, error) {
	from := &recalledRows{memory: l.memory}
	from.Reading = store.Reading{Now: l.db.Now().Truncate(time.Microsecond), Incarnation: l.db.Incarnation()}
	s, err := decide(ctx, from, claims)
	if err != nil {
		return Settlement{}, err
	}
	if !s.writes.onlyDeals() {
		return Settlement{}, errMustRead
	}
	now, err := l.db.WriteIf(ctx, from.Premises, dealRoutine, s.writes.dealt())
	if errors.Is(err, store.ErrPremiseFailed) {
		l.readUntil.Store(time.Now().Add(readFor).UnixNano())
		return Settlement{}, errMustRead
	} else if err != nil {
		return Settlement{}, err
	}
	s.writes.redate(now)
	return s.Settlement, nil
}

// recalledRows is the source that answers from memory, and notes what it has said. It refuses
// a state that the clock is about to change, so a decision is the same for as long as its premises last.
type recalledRows struct {
	store.Premises
	memory Memory
}

func (r *recalledRows) lapsesAt() time.Time { return r.Now.Add(store.PremiseLife) }

func (r *recalledRows) restrictedUsers(_ context.Context, userIDs []string) (map[string]staff.Restriction, error) {
	r.Unrestricted = userIDs
	return nil, nil
}

func (r *recalledRows) campaigns(_ context.Context, known map[campaign.ID]*campaign.Campaign) (map[campaign.ID]*campaign.Campaign, store.Reading, error) {
	turnsSoon := func(round *campaign.Round) bool {
		return round.State != campaign.RoundClosed && !round.DueAt().After(r.lapsesAt())
	}
	for _, c := range known {
		dayEndsSoon := c.StampAt(r.Now) != c.StampAt(r.lapsesAt())
		if c.Incarnation != r.Incarnation || dayEndsSoon || slices.ContainsFunc(c.Rounds, turnsSoon) {
			return nil, r.Reading, errMustRead
		}
		r.Campaigns = append(r.Campaigns, c)
	}
	return known, r.Reading, nil
}

func (r *recalledRows) packets(_ context.Context, terms map[packet.ID]*packet.Terms) (map[packet.ID]*packet.Packet, store.Reading, error) {
	packets := make(map[packet.ID]*packet.Packet, len(terms))
	for id := range terms {
		last := r.memory.Peek(id)
		if last == nil || last.Incarnation != r.Incarnation || last.State != packet.Open || !last.ExpiresAt.After(r.lapsesAt()) {
			return nil, r.Reading, errMustRead
		}
		r.Packets = append(r.Packets, last)
		packets[id] = new(*last)
	}
	return packets, r.Reading, nil
}

func (*recalledRows) busyWallets(context.Context, iter.Seq[money.Account]) (map[money.Account]bool, error) {
	return nil, nil
}

func (*recalledRows) Histories(_ context.Context, entrants []store.Entrant) ([]campaign.History, error) {
	return nil, mustReadAny(entrants)
}

func (*recalledRows) RecordsOf(_ context.Context, claimants []store.Claimant) ([]*packet.Record, error) {
	return nil, mustReadAny(claimants)
}

func mustReadAny[T any](wanted []T) error {
	if len(wanted) > 0 {
		return errMustRead
	}
	return nil
}

// absent is never asked, as memory gives every row or none.
func (*recalledRows) absent(error) error { return ErrAgain }

func (*recalledRows) isRetry() bool { return false }
