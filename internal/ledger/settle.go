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
	// Newcomer is a hint that the user has no share yet. A wrong one costs a second try.
	Newcomer bool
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
	trustHints := true
	try := func(ctx context.Context, tx store.Session) (err error) {
		locking := store.WaitForLock
		if skipLocked {
			locking = store.SkipWhereLocked
		}
		settlement, err = settle(ctx, tx, claims, locking, trustHints)
		skipLocked, trustHints = skipLocked || store.IsLockTimeout(err), false
		return err
	}
	if err = l.write(ctx, "settle", try); store.IsDuplicate(err) {
		err = l.write(ctx, "settle", try)
	}
	return settlement, err
}

func settle(ctx context.Context, tx store.Session, claims []Claim, locking store.ProgressRead, trustHints bool) (Settlement, error) {
	terms := map[int64]*packet.Terms{}
	for _, claim := range claims {
		terms[claim.Terms.Key] = claim.Terms
	}
	locked, now, err := tx.Progress(ctx, locking, terms)
	if err != nil {
		return Settlement{}, err
	}

	writes := &journal{now: now, records: make([]share, 0, len(claims))}
	held := make(map[store.Seeker]*packet.Record, len(claims))
	tables := make(map[int64]*table, len(locked))
	for key, p := range locked {
		tables[key] = &table{packet: p, before: p.Progress, held: held, journal: writes}
		p.Advance(now)
	}
	// A statement of its own, after the locks, so that it sees what their last holder wrote.
	seekers := possibleHolders(claims, locked, trustHints)
	records, err := tx.RecordsOf(ctx, seekers)
	if err != nil {
		return Settlement{}, err
	}
	for i, record := range records {
		held[seekers[i]] = record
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

// possibleHolders lists the claimants who may have a share already. It leaves out
// newcomers who are sure to win: should one have a share, the unique key refuses
// the second. Nothing would catch a holder who was told SOLD_OUT.
func possibleHolders(claims []Claim, locked map[int64]*packet.Packet, trustHints bool) (seekers []store.Seeker) {
	demand := make(map[int64]int, len(locked))
	for _, claim := range claims {
		if demand[claim.Terms.Key]++; claim.Cancel {
			demand[claim.Terms.Key] += claim.Terms.Count
		}
	}
	for _, claim := range claims {
		p := locked[claim.Terms.Key]
		if p == nil || p.GrabbedCount == 0 || claim.UserID == "" {
			continue
		}
		sureToWin := p.State == packet.Open && demand[p.Key] <= p.RemainingCount()
		if !trustHints || !claim.Newcomer || !sureToWin {
			seekers = append(seekers, store.Seeker{Packet: p, UserID: claim.UserID})
		}
	}
	return seekers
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
	t.journal.grabbed(result.Record, p.Kind == packet.Lucky && t.dealer.MayBeLargest(result.Record.Seat))
	return result, nil
}
