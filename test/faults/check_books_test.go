package faults

import (
	"cmp"
	"slices"

	"hongbao/test/api"
)

// movement is an entry that a packet causes in a wallet.
type movement struct {
	kind     string
	packetID string
	account  account
	amount   int64
}

// checkMoney checks that packets, records and wallets agree with each other.
func (v *verdict) checkMoney(final *books) {
	paidIn, held := map[string]int64{}, map[string]int64{} // By currency.
	unmatched := map[movement]int{}
	for _, packet := range final.packets {
		v.checkPacket(packet)
		if packet.Funding == "WALLET" {
			held[packet.Currency] += packet.RemainingAmount
			for _, m := range packet.movements() {
				unmatched[m]++
			}
		}
	}
	for owner, wallet := range final.wallets {
		sum := final.past.balances[owner]
		paidIn[owner.currency] += sum
		for _, entry := range wallet.entries {
			sum += entry.Amount
			switch entry.Kind {
			case "DEPOSIT", "WITHDRAWAL":
				paidIn[owner.currency] += entry.Amount
			case "TIP": // checkTips pairs them.
			default:
				unmatched[movement{entry.Kind, entry.Packet.ID, owner, entry.Amount}]--
			}
		}
		held[owner.currency] += wallet.balance
		v.expect(wallet.balance == sum && sum >= 0, moneyAddsUp, "%v has %d, and entries of %d", owner, wallet.balance, sum)
	}
	for m, missing := range unmatched {
		v.expect(missing == 0, moneyAddsUp, "the entries have %+d of %+v", -missing, m)
	}
	for currency := range held {
		v.expect(paidIn[currency] == held[currency], moneyAddsUp,
			"%d %s was paid in, and wallets and packets hold %d", paidIn[currency], currency, held[currency])
	}
}

func (v *verdict) checkPacket(p *packetBook) {
	winners := map[string]bool{}
	for seat, record := range p.records {
		v.expect(record.Seat == seat && !winners[record.UserID], oneShareEach, "%s has %+v in place %d", p.ID, record, seat)
		winners[record.UserID] = p.prize == nil // In a campaign, each attempt may win.
		v.expect(record.Amount >= p.MinAmount && record.Amount <= p.MaxAmount, moneyAddsUp, "%s has %+v out of bounds", p.ID, record)
		v.expect(!record.GrabbedAt.After(p.ExpiresAt), answersAreFinal, "%s has %+v after its expiry", p.ID, record)
	}
	v.expect(len(p.records)+p.RemainingCount == p.Count && (p.RemainingCount == 0) == (p.State == api.SoldOut),
		oneShareEach, "%d records in %+v", len(p.records), p.Packet)
	v.expect(p.State != api.Expired || !p.ClosedAt.Before(p.ExpiresAt), enoughAskersSell, "expired early: %+v", p.Packet)

	refunded := p.State == api.Expired || p.State == api.Cancelled
	v.expect(p.GrabbedAmount == sumOf(p.records) && p.TotalAmount == p.GrabbedAmount+p.RefundedAmount+p.RemainingAmount &&
		p.Closed() == (p.RemainingAmount == 0) && refunded == (p.RefundedAmount > 0),
		moneyAddsUp, "records of %d in %+v", sumOf(p.records), p.Packet)
}

// checkEvents checks that every way of learning what happened tells the same as the books.
func (v *verdict) checkEvents(final *books, d deliveries) {
	byID, byPacket := map[string]fact{}, map[string][]fact{}
	for _, event := range d.feed {
		_, repeated := byID[event.ID]
		v.expect(!repeated && final.packets[event.PacketID] != nil, feedIsComplete, "%+v is a repeat or of no packet", event)
		byID[event.ID] = event.fact
		if event.Kind == recordRevoked {
			followsGrab := slices.ContainsFunc(byPacket[event.PacketID], func(f fact) bool { return f.RecordID == event.RecordID })
			v.expect(followsGrab, feedIsComplete, "%+v comes before its grab", event)
		}
		byPacket[event.PacketID] = append(byPacket[event.PacketID], event.fact)
	}
	for id, packet := range final.packets {
		v.expect(slices.Equal(revocationsLast(byPacket[id]), revocationsLast(packet.facts())), feedIsComplete,
			"the %d events of %s are not the %d of its books", len(byPacket[id]), id, len(packet.facts()))
	}
	v.expect(slices.Equal(d.tailed, d.feed), feedOnlyGrows,
		"the %d events read as they came are not the %d of the feed", len(d.tailed), len(d.feed))

	if d.webhooks == nil {
		return
	}
	v.expect(len(d.webhooks) == len(byID), webhooksMatchFeed, "%d events were delivered, of %d", len(d.webhooks), len(byID))
	for id, delivered := range d.webhooks {
		expected := webhookEvent{feedEvent: feedEvent{byID[id], id}}
		if packet := final.packets[expected.PacketID]; packet != nil {
			expected.origin = packet.origin()
		}
		v.expect(delivered == expected, webhooksMatchFeed, "%+v was delivered as %+v", expected, delivered)
	}
}

func (p *packetBook) origin() origin {
	o := origin{SenderID: p.SenderID, Currency: p.Currency}
	if p.prize != nil {
		o.CampaignID, o.PrizeID = p.prize.round.campaign.ID, p.prize.ID
	}
	return o
}

const recordRevoked = "RECORD_REVOKED"

// revocationsLast puts revocations, which may come at any time after their grabs, in one order.
func revocationsLast(facts []fact) []fact {
	rank := func(f fact) string {
		if f.Kind == recordRevoked {
			return f.RecordID
		}
		return ""
	}
	slices.SortStableFunc(facts, func(a, b fact) int { return cmp.Compare(rank(a), rank(b)) })
	return facts
}

// facts are the events that a packet in this state must have had: in order, but for the revocations.
func (p *packetBook) facts() []fact {
	facts := []fact{{Kind: "PACKET_SENT", PacketID: p.ID, UserID: p.SenderID, Amount: p.TotalAmount}}
	for _, r := range p.records {
		facts = append(facts, fact{Kind: "PACKET_GRABBED", PacketID: p.ID, UserID: r.UserID, RecordID: r.ID, Amount: r.Amount})
	}
	switch p.State {
	case api.SoldOut:
		facts = append(facts, fact{Kind: "PACKET_SOLD_OUT", PacketID: p.ID, UserID: p.SenderID})
	case api.Expired, api.Cancelled:
		facts = append(facts, fact{Kind: "PACKET_REFUNDED", PacketID: p.ID, UserID: p.SenderID, Amount: p.RefundedAmount})
	}
	for id, c := range p.revocations {
		facts = append(facts, fact{Kind: recordRevoked, PacketID: p.ID, UserID: c.answer.Record.UserID, RecordID: id, Amount: c.answer.RecoveredAmount})
	}
	return facts
}

// movements are the entries that a WALLET packet in this state must have caused.
func (p *packetBook) movements() []movement {
	sender := account{p.SenderID, p.Currency}
	movements := []movement{{"SEND", p.ID, sender, -p.TotalAmount}}
	for _, r := range p.records {
		movements = append(movements, movement{"GRAB", p.ID, account{r.UserID, p.Currency}, r.Amount})
	}
	if p.RefundedAmount > 0 {
		movements = append(movements, movement{"REFUND", p.ID, sender, p.RefundedAmount})
	}
	for _, c := range p.revocations {
		if amount, winner := c.answer.RecoveredAmount, (account{c.answer.Record.UserID, p.Currency}); amount > 0 {
			movements = append(movements, movement{"REVOCATION", p.ID, winner, -amount}, movement{"REVOCATION", p.ID, sender, amount})
		}
	}
	return movements
}
