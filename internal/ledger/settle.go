package ledger

import (
	"context"

	"hongbao/internal/packet"
	"hongbao/internal/store"
)

// Claim is a demand on a packet. With neither a user nor Cancel, it only brings
// the packet up to the clock: opened, or expired and refunded.
type Claim struct {
	Terms  *packet.Terms
	UserID string
	Cancel bool
}

// Settlement is what one transaction decided.
type Settlement struct {
	// Verdicts answers each claim. ErrAgain means that its packet was locked.
	Verdicts []Verdict[packet.GrabResult]
	// Packets is the committed state of each packet that was not.
	Packets []*packet.Packet
}

// Settle decides claims, in order, in one transaction. It waits for packets that
// another server has locked, unless skipLocked is set or the wait runs out.
func (l *Ledger) Settle(ctx context.Context, claims []Claim, skipLocked bool) (settlement Settlement, err error) {
	err = l.write(ctx, "settle", func(ctx context.Context, tx store.Session) (err error) {
		locking := store.WaitForLock
		if skipLocked {
			locking = store.SkipWhereLocked
		}
		settlement, err = settle(ctx, tx, claims, locking)
		skipLocked = skipLocked || store.IsLockTimeout(err)
		return err
	})
	return settlement, err
}

func settle(ctx context.Context, tx store.Session, claims []Claim, locking store.ProgressRead) (Settlement, error) {
	terms := map[int64]*packet.Terms{}
	for _, claim := range claims {
		terms[claim.Terms.Key] = claim.Terms
	}
	locked, now, err := tx.Progress(ctx, locking, terms)
	if err != nil {
		return Settlement{}, err
	}
	held, err := heldShares(ctx, tx, claims, locked)
	if err != nil {
		return Settlement{}, err
	}

	writes := &journal{now: now}
	tables := make(map[int64]*table, len(locked))
	for key, p := range locked {
		tables[key] = &table{packet: p, before: p.Progress, held: held, journal: writes}
		p.Advance(now)
	}
	settlement := Settlement{Verdicts: make([]Verdict[packet.GrabResult], len(claims))}
	for i, claim := range claims {
		verdict := &settlement.Verdicts[i]
		if table := tables[claim.Terms.Key]; table == nil {
			verdict.Err = ErrAgain
		} else {
			verdict.Value, verdict.Err = table.decide(claim)
		}
	}
	for _, table := range tables {
		writes.settled(table.packet, table.before)
		settlement.Packets = append(settlement.Packets, table.packet)
	}
	return settlement, writes.write(ctx, tx)
}

// heldShares finds the claimants who have a share already. It is a statement of
// its own, after the locks, so that it sees what their last holder wrote.
func heldShares(ctx context.Context, tx store.Session, claims []Claim, locked map[int64]*packet.Packet) (map[store.Seeker]*packet.Record, error) {
	seekers := make([]store.Seeker, 0, len(claims))
	for _, claim := range claims {
		if p := locked[claim.Terms.Key]; p != nil && p.GrabbedCount > 0 && claim.UserID != "" {
			seekers = append(seekers, store.Seeker{Packet: p, UserID: claim.UserID})
		}
	}
	records, err := tx.RecordsOf(ctx, seekers)
	held := make(map[store.Seeker]*packet.Record, len(claims))
	for i, record := range records {
		if record != nil {
			held[seekers[i]] = record
		}
	}
	return held, err
}

// table deals one locked packet.
type table struct {
	packet  *packet.Packet
	before  packet.Progress
	dealer  *packet.Dealer
	held    map[store.Seeker]*packet.Record
	journal *journal
}

func (t *table) decide(claim Claim) (result packet.GrabResult, err error) {
	p, now := t.packet, t.journal.now
	result.Packet = p
	if claim.Cancel {
		p.Cancel(now)
	}
	if claim.UserID == "" {
		return result, nil
	}
	seeker := store.Seeker{Packet: p, UserID: claim.UserID}
	if result.Record = t.held[seeker]; result.Record != nil {
		result.Status = packet.AlreadyGrabbed
		return result, nil
	}
	if result.Status = p.Obstacle(now); result.Status != "" {
		return result, nil
	}
	if t.dealer == nil {
		if t.dealer, err = p.Dealer(); err != nil {
			return result, err
		}
	}
	result.Status, result.Record = packet.Grabbed, p.Seat(claim.UserID, t.dealer.Share(p.GrabbedCount), now)
	t.held[seeker] = result.Record
	t.journal.grabbed(result.Record)
	return result, nil
}
