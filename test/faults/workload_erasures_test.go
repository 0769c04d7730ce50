package faults

import (
	"context"
	"time"

	"hongbao/test/api"
)

// webhookLag is about how long the webhook takes to deliver an event, if its sender is well.
const webhookLag = time.Second

// leaver is a user who is to be erased, with a record by which their alias can be found afterwards.
type leaver struct{ userID, recordID string }

// playLeaver has a user win, send and tip, empty their wallet, and be erased while money may be on its way to them.
func (h *host) playLeaver(ctx context.Context) {
	wallet := account{h.newUser(ctx, currency, maxShareAmount), currency}
	gift, sent, created := h.sendOneShare(ctx), h.sendOneShareFrom(ctx, wallet.userID), h.createSureWins(ctx, 2)
	if created.err != nil {
		return
	}
	defer h.clients.change(ctx, h.anyServer(), endCampaign, created.answer.ID)
	share := h.clients.grab(ctx, h.anyServer(), api.GrabInput{PacketID: gift.answer.ID, UserID: wallet.userID}).answer.Record
	if share == nil {
		return
	}
	tap := api.DrawInput{RoundID: created.answer.Rounds.Nodes[0].ID, UserID: wallet.userID, Attempt: 1}
	h.clients.draw(ctx, h.anyServer(), tap)
	h.clients.grab(ctx, h.anyServer(), api.GrabInput{PacketID: sent.answer.ID, UserID: h.anyUser()})
	h.race(h.newTipFrom(ctx, wallet, maxShareAmount/2), h.newWithdrawalFrom(ctx, wallet, maxShareAmount/2))

	early, late := h.newPaymentsTo(ctx, wallet), h.newPaymentsTo(ctx, wallet)
	h.random.Shuffle(len(early), func(i, j int) { early[i], early[j] = early[j], early[i] })
	tap.Attempt++
	late = append(late, func(server int) { h.clients.draw(ctx, server, tap) })
	time.Sleep(webhookLag)
	h.race(append(early[:h.random.IntN(2)], func(server int) {
		// The late ones follow the answer at once, before other servers have heard of it.
		if h.clients.erase(ctx, server, leaver{wallet.userID, share.ID}) {
			together(server+1, late...)
		}
	})...)
}

// newPaymentsTo are the ways in which money comes into a wallet.
func (h *host) newPaymentsTo(ctx context.Context, to account) []act {
	deposit := api.TransferInput{UserID: to.userID, Currency: to.currency, Amount: 1, IdempotencyKey: h.newKey()}
	tip := api.TipInput{SenderID: h.newUser(ctx, to.currency, 1), UserID: to.userID, Currency: to.currency, Amount: 1, IdempotencyKey: h.newKey()}
	grab := api.GrabInput{PacketID: h.sendOneShare(ctx).answer.ID, UserID: to.userID}
	return []act{
		func(server int) { h.clients.deposit(ctx, server, deposit) },
		func(server int) { h.clients.tip(ctx, server, tip) },
		func(server int) { h.clients.grab(ctx, server, grab) },
	}
}
