package ledger

import (
	"context"

	"hongbao/internal/money"
	"hongbao/internal/packet"
	"hongbao/internal/staff"
	"hongbao/internal/store"
)

// lockedPacket is a packet that this transaction alone may change.
type lockedPacket struct {
	*packet.Packet

	before  packet.Progress
	dealer  *packet.Dealer
	holders map[string]*packet.Record // by user
	journal *journal
}

// lockPackets locks the packets that are claimed, and those that the campaigns need.
// A transaction has one time, so it reads the clock only if no campaign has.
func (s *settling) lockPackets(ctx context.Context) error {
	terms := map[packet.ID]*packet.Terms{}
	for _, claim := range s.claims {
		if claim.Packet != nil {
			terms[claim.Packet.ID] = claim.Packet.Terms
		}
	}
	for _, c := range s.campaigns {
		c.wantPackets(terms)
	}
	packets, reading, err := s.from.packets(ctx, terms)
	if s.writes.Now.IsZero() {
		s.writes.Reading = reading
	}
	s.packets = make(map[packet.ID]*lockedPacket, len(packets))
	for id, p := range packets {
		s.packets[id] = &lockedPacket{Packet: p, before: p.Progress, holders: map[string]*packet.Record{}, journal: s.writes}
	}
	return err
}

func (s *settling) decidePackets(ctx context.Context) error {
	busy, err := s.from.busyWallets(ctx, s.packetPayees)
	if err != nil {
		return err
	}
	if err := s.findHolders(ctx); err != nil {
		return err
	}
	for i, claim := range s.claims {
		if claim.Packet == nil {
			continue
		}
		switch verdict, p := &s.Verdicts[i], s.packets[claim.Packet.ID]; {
		case p == nil:
			verdict.Err = s.from.absent(packet.ErrNotFound)
		case s.restricted[claim.UserID].Erased:
			verdict.Err = staff.ErrErased
		case p.Funding == packet.FromWallet && busy[p.payee(claim)]:
			verdict.Err = ErrAgain
		default:
			verdict.Value.Grab, verdict.Err = p.decide(claim, s.restricted[claim.UserID].Blocked)
		}
	}
	return nil
}

// packetPayees yields every account that the claims on packets may credit.
func (s *settling) packetPayees(yield func(money.Account) bool) {
	for _, claim := range s.claims {
		if claim.Packet == nil {
			continue
		}
		if p := s.packets[claim.Packet.ID]; p != nil && p.Funding == packet.FromWallet && !yield(p.payee(claim)) {
			return
		}
	}
}

// payee is the account that a claim may credit. An opening has the zero one, which has no wallet.
func (p *lockedPacket) payee(claim Claim) money.Account {
	switch {
	case claim.Kind == CancelPacket || !p.journal.Now.Before(p.ExpiresAt):
		return senderAccount(p.Terms)
	case claim.Kind == Grab:
		return money.Account{UserID: claim.UserID, Currency: p.Currency}
	default:
		return money.Account{}
	}
}

// findHolders reads the records of the claimants who may have a share already. It
// is a statement of its own, after the locks, so that it sees what their last holder wrote.
//
// On a first try it leaves out newcomers who are sure to win: should one have a share,
// the unique key refuses the second. Nothing would catch a holder who was told SOLD_OUT.
func (s *settling) findHolders(ctx context.Context) error {
	claims, locked := s.claims, s.packets
	grabs, cancelled := make(map[packet.ID]int, len(locked)), map[packet.ID]bool{}
	for _, claim := range claims {
		switch claim.Kind {
		case Grab:
			grabs[claim.Packet.ID]++
		case CancelPacket:
			cancelled[claim.Packet.ID] = true
		default:
		}
	}
	var claimants []store.Claimant
	for _, claim := range claims {
		if claim.Kind != Grab {
			continue
		}
		p := locked[claim.Packet.ID]
		if p == nil || p.GrabbedCount == 0 {
			continue
		}
		staysOpen := p.State == packet.Open && p.journal.Now.Before(p.ExpiresAt) && !cancelled[p.ID]
		sureToWin := staysOpen && grabs[p.ID] <= p.RemainingCount() && !s.restricted[claim.UserID].Blocked
		if s.from.isRetry() || !claim.Newcomer || !sureToWin {
			claimants = append(claimants, store.Claimant{Packet: p.Packet, UserID: claim.UserID})
		}
	}
	records, err := s.from.RecordsOf(ctx, claimants)
	for _, record := range records {
		if record != nil {
			locked[record.Packet.ID].holders[record.UserID] = record
		}
	}
	return err
}

func (p *lockedPacket) decide(claim Claim, blocked bool) (result packet.GrabResult, err error) {
	result.Packet = p.Packet
	if p.IsStock() { // it changes only with its campaign
		result.Status = packet.NotARecipient
		return result, nil
	}
	p.Advance(p.journal.Now)
	if claim.Kind == CancelPacket && !p.Closed() {
		p.Cancel(p.journal.Now)
		p.journal.acted(claim.Action)
	}
	if claim.Kind != Grab {
		return result, nil
	}
	if result.Record = p.holders[claim.UserID]; result.Record != nil {
		result.Status = packet.AlreadyGrabbed
		return result, nil
	}
	if result.Status = p.Obstacle(p.journal.Now); result.Status != "" {
		return result, nil
	}
	if blocked {
		result.Status = packet.NotARecipient
		return result, nil
	}
	result.Status = packet.Grabbed
	result.Record, err = p.deal(claim.UserID)
	p.holders[claim.UserID] = result.Record
	return result, err
}

// deal gives the next share to the user.
func (p *lockedPacket) deal(userID string) (_ *packet.Record, err error) {
	if p.dealer == nil {
		if p.dealer, err = p.Dealer(); err != nil {
			return nil, err
		}
	}
	record := p.Seat(userID, p.dealer.Share(p.GrabbedCount), p.journal.Now)
	p.journal.grabbed(record, p.Kind == packet.Lucky && p.dealer.MayBeLargest(record.Seat))
	return record, nil
}
