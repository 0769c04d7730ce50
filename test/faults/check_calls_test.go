package faults

import (
	"errors"
	"slices"
	"time"

	"hongbao/test/api"
)

// checkCalls holds every logged answer against the books, and the books against the log.
func (v *verdict) checkCalls(h *history, blocked blocks, final *books) {
	for _, err := range h.faulty {
		v.expect(false, answersAreKnown, "%v", err)
	}
	v.checkSends(h.sends, final)
	v.checkTransfers("DEPOSIT", +1, h.deposits, final)
	v.checkTransfers("WITHDRAWAL", -1, h.withdrawals, final)
	for id := range h.grabs {
		v.expect(final.packets[id] != nil, existsOnce, "%s is gone", id)
	}
	terms := map[string]api.SendInput{}
	for _, send := range h.sends {
		terms[send.answer.ID] = send.input
	}
	for id, packet := range final.packets {
		if packet.prize == nil {
			v.checkGrabs(v.checkTerms(h.grabsOf(id), terms[id], final), packet, blocked, final)
		}
	}
	v.checkTips(h.tips, final)
	v.checkSpending(h, blocked, final)
	v.checkRevocations(h.revocations, final)
	v.checkCancels(h.cancels, final)
	for _, watch := range h.watches {
		v.checkWatch(watch, final)
	}
	for _, watch := range h.campaignWatches {
		v.checkCampaignWatch(watch, final)
	}
	for _, heard := range h.announcements {
		v.checkAnnouncements(heard, final)
	}
}

// effect is what a keyed operation leaves in the books: a packet or a wallet's entry.
type effect struct {
	id     string
	userID string
	amount int64
	detail string // A payment's reference, or who got a tip.
}

// keyLog is what the calls under one idempotency key were told. They come one after another.
type keyLog struct {
	acknowledged []effect
	refused      bool
}

type keyLogs map[string]keyLog

func (k keyLogs) add(key string, err error, told effect) {
	log := k[key]
	if err == nil {
		log.acknowledged = append(log.acknowledged, told)
	} else {
		log.refused = true
	}
	k[key] = log
}

func (v *verdict) checkKeys(kind string, logs keyLogs, effects map[string][]effect) {
	for key, log := range logs {
		found := effects[key]
		v.expect(!log.refused || len(log.acknowledged) == 0, answersAreFinal, "%s %s was both acknowledged and refused", kind, key)
		for _, told := range log.acknowledged {
			v.expect(slices.Equal(found, []effect{told}), existsOnce, "%s %s was %+v and is %+v", kind, key, told, found)
		}
		if len(log.acknowledged) == 0 {
			v.expect(len(found) == 0, refusalsMoveNone, "%s %s left %+v", kind, key, found)
		}
	}
	for key, found := range effects {
		_, asked := logs[key]
		v.expect(asked, nothingUnasked, "%s %s left %+v", kind, key, found)
	}
}

func (v *verdict) checkSends(sends []sendCall, final *books) {
	logs := keyLogs{}
	for _, send := range sends {
		in := send.input
		logs.add(in.IdempotencyKey, send.err, effect{send.answer.ID, in.SenderID, in.TotalAmount, ""})
		if send.err != nil {
			// A short lifetime can run out while the request is held up or repeated.
			refusal, answered := errors.AsType[*api.Error](send.err)
			lawful := answered && (refusesSpending(refusal) && in.Funding == "WALLET" ||
				refusal.Field == "expiresAt" && !in.ExpiresAt.IsZero())
			v.expect(lawful, answersAreKnown, "send %+v: %v", in, send.err)
			continue
		}
		if packet := v.checkSighting(progressOf(send.answer), final); packet != nil {
			v.expect(packet.Count == in.Count && packet.Funding == in.Funding && packet.Fairness.Commitment == send.answer.Fairness.Commitment,
				answersAreFinal, "sent %+v, which became %+v", send.answer, packet.Packet)
		}
	}
	effects := map[string][]effect{}
	for _, p := range final.packets {
		if p.prize == nil {
			effects[p.IdempotencyKey] = append(effects[p.IdempotencyKey], effect{p.ID, p.SenderID, p.TotalAmount, ""})
		}
	}
	v.checkKeys("SEND", logs, effects)
}

func (v *verdict) checkTransfers(kind string, sign int64, transfers []transferCall, final *books) {
	logs := keyLogs{}
	for _, transfer := range transfers {
		in := transfer.input
		logs.add(in.IdempotencyKey, transfer.err, effect{transfer.answer.ID, in.UserID, sign * in.Amount, in.Reference})
		v.expect(transfer.err == nil || sign < 0 && refusesSpending(transfer.err) || api.CodeOf(transfer.err) == api.IdempotencyConflict,
			answersAreKnown, "%s %+v: %v", kind, in, transfer.err)
	}
	effects := map[string][]effect{}
	for owner, wallet := range final.wallets {
		for _, entry := range wallet.entries {
			if entry.Kind == kind {
				effects[entry.IdempotencyKey] = append(effects[entry.IdempotencyKey], effect{entry.ID, owner.userID, entry.Amount, entry.Reference})
			}
		}
	}
	v.checkKeys(kind, logs, effects)
	v.checkReferences(kind, transfers, effects)
}

// checkTerms checks that a packet's opening, recipients and passphrase turned away those whom they
// must, and nobody else. It returns the other grabs.
func (v *verdict) checkTerms(grabs []grabCall, terms api.SendInput, final *books) []grabCall {
	return slices.DeleteFunc(grabs, func(grab grabCall) bool {
		in, answer := grab.input, grab.answer
		isStranger := terms.RecipientIDs != nil && !slices.Contains(terms.RecipientIDs, in.UserID)
		guessed := in.Passphrase != terms.Passphrase
		var lawful bool
		switch {
		case answer.Record != nil:
			v.expect(!isStranger && !guessed && !answer.Record.GrabbedAt.Before(terms.OpensAt.Truncate(time.Microsecond)),
				termsHold, "%+v won %+v of %+v", in, *answer.Record, terms)
			return false
		case answer.Status == api.NotOpenYet:
			lawful = !terms.OpensAt.IsZero() && answer.Packet.State == api.Scheduled
		case answer.Status == api.WrongPassphrase:
			lawful = guessed
		case answer.Status == api.NotARecipient && isStranger:
			lawful = true
		default:
			return false
		}
		v.expect(lawful, refusalsAreTrue, "%+v was told %+v of %+v", in, answer, terms)
		v.checkSighting(answer.Packet, final)
		// An unanswered copy may land after the opening.
		return answer.Status != api.NotOpenYet || grab.unknowns == 0
	})
}

func (v *verdict) checkGrabs(grabs []grabCall, packet *packetBook, blocked blocks, final *books) {
	type telling struct{ userID, status string }
	told, askers := map[telling]int{}, map[string]bool{}
	mayWinUnheard := map[string]bool{} // An unanswered copy may land after the opening, or where the block does not hold.
	for _, grab := range grabs {
		if !v.expect(grab.err == nil, answersAreKnown, "grab %+v: %v", grab.input, grab.err) ||
			!v.expect(grab.answer.Packet.ID == packet.ID, answersAreFinal, "%+v was answered for %s", grab.input, grab.answer.Packet.ID) {
			continue
		}
		v.checkSighting(grab.answer.Packet, final)
		user := grab.input.UserID
		v.checkGrab(grab, packet, blocked.of(user))
		told[telling{user, grab.answer.Status}]++
		if grab.answer.Status != api.NotARecipient && grab.answer.Status != api.NotOpenYet {
			askers[user] = true
		} else if grab.unknowns > 0 {
			mayWinUnheard[user] = true
		}
	}
	for _, record := range packet.records {
		grabbed := told[telling{record.UserID, api.Grabbed}]
		v.expect(grabbed <= 1, oneShareEach, "%s was told GRABBED %d times for %s", record.UserID, grabbed, packet.ID)
		v.expect(grabbed+told[telling{record.UserID, api.AlreadyGrabbed}] > 0 || mayWinUnheard[record.UserID],
			nothingUnasked, "%s has %+v", packet.ID, record)
	}
	v.expect(len(askers) < packet.Count || packet.Closed(), enoughAskersSell,
		"%s has %d of %d shares left after %d askers", packet.ID, packet.RemainingCount, packet.Count, len(askers))
}

func (v *verdict) checkGrab(grab grabCall, packet *packetBook, block stoppage) {
	answer, held := grab.answer, packet.recordOf(grab.input.UserID)
	switch answer.Status {
	case api.Grabbed, api.AlreadyGrabbed:
		v.expect(!block.mustHold(grab.span), blocksHold, "%+v was told %s", grab.input, answer.Status)
		if v.expect(answer.Record != nil && held != nil && *held == *answer.Record, existsOnce,
			"%+v won %+v and holds %+v", grab.input, answer.Record, held) {
			v.expect(packet.Count-answer.Packet.RemainingCount > held.Seat, answersAreFinal,
				"seat %d came with the earlier state %+v", held.Seat, answer.Packet)
		}
	case api.SoldOut, api.Expired, api.Cancelled:
		v.expect(held == nil && packet.State == answer.Status, answersAreFinal,
			"%+v was told %s, but holds %+v and the packet is %s", grab.input, answer.Status, held, packet.State)
		// A packet often closes later anyway, which would hide an answer given too soon.
		v.expect(answer.Packet.State == answer.Status, answersAreFinal, "%+v was told %s of %+v", grab.input, answer.Status, answer.Packet)
	case api.NotOpenYet: // checkTerms has judged it.
	case api.NotARecipient:
		// A server hears of an unblock a little later.
		v.expect(block.made.began < grab.ended, refusalsAreTrue, "%+v was told %s", grab.input, answer.Status)
	default:
		v.expect(false, answersAreKnown, "%+v was told %s", grab.input, answer.Status)
	}
}

func (v *verdict) checkCancels(cancels []cancelCall, final *books) {
	asked := map[string]bool{}
	for _, cancel := range cancels {
		asked[cancel.input] = true
		if v.expect(cancel.err == nil, answersAreKnown, "cancel %s: %v", cancel.input, cancel.err) {
			v.expect(cancel.answer.Closed(), existsOnce, "cancelling left %s %s", cancel.input, cancel.answer.State)
			v.checkSighting(progressOf(cancel.answer), final)
		}
	}
	for id, packet := range final.packets {
		v.expect(packet.State != api.Cancelled || asked[id] || packet.prize != nil, nothingUnasked, "%s is cancelled", id)
	}
}

func (v *verdict) checkWatch(watch watchCall, final *books) {
	var last api.Packet
	for _, states := range watch.answer {
		for i, state := range states {
			v.expect(i == 0 || state.Version > last.Version, watchersReachFinal, "%s went from version %d to %d", state.ID, last.Version, state.Version)
			v.expect(state.Closed() == (state.Fairness.Seed != ""), answersAreFinal, "%s is %s with the seed %q", state.ID, state.State, state.Fairness.Seed)
			v.checkSighting(progressOf(state), final)
			last = state
		}
	}
	v.expect(watch.err == nil && last.Closed(), watchersReachFinal, "the watcher of %s ended at %+v: %v", watch.input, progressOf(last), watch.err)
}

func (v *verdict) checkCampaignWatch(watch campaignWatchCall, final *books) {
	campaign := final.campaigns[watch.input]
	if !v.expect(campaign != nil, existsOnce, "campaign %s is gone", watch.input) {
		return
	}
	var last api.Campaign
	for _, states := range watch.answer {
		for i, state := range states {
			v.expect(i == 0 || state.Version > last.Version && winCount(state) >= winCount(last), watchersReachFinal, "%+v followed %+v", state, last)
			v.expect(state.ID == campaign.ID && state.Version <= campaign.Version, answersAreFinal, "%+v ended as %+v", state, campaign.Campaign)
			last = state
		}
	}
	v.expect(watch.err == nil && last.State == api.Ended && winCount(last) == winCount(campaign.Campaign), watchersReachFinal,
		"the watcher of %s ended at %+v: %v", watch.input, last, watch.err)
}

// checkAnnouncements asks only that what was heard is true: packetSent may miss a packet.
func (v *verdict) checkAnnouncements(heard announcementCall, final *books) {
	for _, state := range heard.answer {
		if packet := v.checkSighting(progressOf(state), final); packet != nil {
			v.expect(packet.GroupID == heard.input, termsHold, "%s heard of %+v", heard.input, packet.Packet)
		}
	}
}

// checkSighting checks that a packet really passed through a state in which it was seen. It returns
// the packet, or nil if it is lost.
func (v *verdict) checkSighting(seen api.Progress, final *books) *packetBook {
	packet := final.packets[seen.ID]
	if !v.expect(packet != nil, existsOnce, "%+v is gone", seen) {
		return nil
	}
	passed := seen == progressOf(packet.Packet)
	if taken := packet.Count - seen.RemainingCount; !passed && taken >= 0 && taken <= len(packet.records) {
		wasScheduled := seen.State == api.Scheduled && taken == 0 && packet.CreatedAt.Before(packet.OpensAt)
		passed = (seen.State == api.Open || wasScheduled) && seen.Version < packet.Version &&
			seen.RemainingAmount == packet.TotalAmount-sumOf(packet.records[:taken])
	}
	v.expect(passed, answersAreFinal, "%+v was seen, but it ended as %+v", seen, progressOf(packet.Packet))
	return packet
}
