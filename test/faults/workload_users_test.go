package faults

import (
	"context"
	"sync"
	"time"

	"hongbao/test/api"
)

const (
	// capped is the currency that has send limits. They never change, so a delayed copy does no harm.
	capped = "POINTS"
	// spendsAtOnce come to about twice the day's cap.
	spendsAtOnce = 10

	suspectsPhases = 3 // As the block is made, while it holds, and after it.
)

var sendLimits = api.SendLimits{Currency: capped, MaxAtOnce: 90, MaxPerDay: 250, TimeZone: dayZone.String()}

// act is something that a client does, starting at a server.
type act func(server int)

// together does the acts at the same moment, taking turns at the servers.
func together(first int, acts ...act) {
	var group sync.WaitGroup
	for i, do := range acts {
		group.Go(func() { do(first + i) })
	}
	group.Wait()
}

// race does each act at some moment soon, and waits for all.
func (h *host) race(acts ...act) {
	var group sync.WaitGroup
	for _, do := range acts {
		h.soon(&group, time.Now(), do)
	}
	group.Wait()
}

// newTip is between two senders, so that tips cross each other and contend with sends.
func (h *host) newTip(ctx context.Context) act {
	users := h.random.Perm(senderCount)
	input := api.TipInput{
		SenderID: userName(users[0]), UserID: userName(users[1]), Currency: currency, IdempotencyKey: h.newKey(),
		Amount: 1 + h.random.Int64N(int64(scaled(maxShares))*maxShareAmount/4),
	}
	repeats := h.oneIn(repeatOneIn)
	return func(server int) {
		h.clients.tip(ctx, server, input)
		if repeats {
			h.clients.tip(ctx, server+1, input)
		}
	}
}

// newDoublePayment brings one payment twice at once, under two keys and perhaps for two users.
func (h *host) newDoublePayment(ctx context.Context) act {
	move, reference := h.clients.deposit, h.newKey()
	if h.oneIn(2) {
		move = h.clients.withdraw
	}
	var copies []act
	for range 2 {
		input := api.TransferInput{
			UserID: userName(h.random.IntN(senderCount)), Currency: currency, Reference: reference, IdempotencyKey: h.newKey(),
			Amount: 1 + h.random.Int64N(maxShareAmount),
		}
		copies = append(copies, func(server int) { move(ctx, server, input) })
	}
	return func(server int) { together(server, copies...) }
}

// newRevocation takes a share back, at times on two servers at once.
func (h *host) newRevocation(ctx context.Context, recordID string, restock bool) act {
	revoke := func(server int) { h.clients.revoke(ctx, server, recordID, restock) }
	if h.oneIn(2) {
		return revoke
	}
	return func(server int) { together(server, revoke, revoke) }
}

// newUser is one whom no other play touches.
func (h *host) newUser(ctx context.Context, currency string, balance int64) string {
	user := userPrefix + h.newKey()
	h.clients.deposit(ctx, h.anyServer(), api.TransferInput{UserID: user, Currency: currency, Amount: balance, IdempotencyKey: h.newKey()})
	return user
}

func (h *host) newTipFrom(ctx context.Context, from account, amount int64) act {
	input := api.TipInput{
		SenderID: from.userID, UserID: h.anyUser(), Currency: from.currency, Amount: amount, IdempotencyKey: h.newKey(),
	}
	return func(server int) { h.clients.tip(ctx, server, input) }
}

func (h *host) newSendFrom(ctx context.Context, from account, amount int64) act {
	input := api.SendInput{
		SenderID: from.userID, Currency: from.currency, Funding: "WALLET", Count: 1, TotalAmount: amount, IdempotencyKey: h.newKey(),
	}
	return func(server int) { h.clients.send(ctx, server, input) }
}

func (h *host) newWithdrawalFrom(ctx context.Context, from account, amount int64) act {
	input := api.TransferInput{UserID: from.userID, Currency: from.currency, Amount: amount, IdempotencyKey: h.newKey()}
	return func(server int) { h.clients.withdraw(ctx, server, input) }
}

// playSpender has a rich user send and tip more than the caps allow, all at once.
func (h *host) playSpender(ctx context.Context) {
	select {
	case <-h.archived:
	case <-time.After(pollInterval): // A day's cap would hold an archive back to the start of the day.
		return
	}
	h.clients.setSendLimits(ctx, h.anyServer(), sendLimits)
	spender := account{h.newUser(ctx, capped, spendsAtOnce*maxShareAmount), capped}
	var spends []act
	for range spendsAtOnce / 2 {
		spends = append(spends,
			h.newTipFrom(ctx, spender, 1+h.random.Int64N(maxShareAmount)),
			h.newSendFrom(ctx, spender, 1+h.random.Int64N(maxShareAmount)))
	}
	together(h.anyServer(), spends...)
}

// playCheat has a poor user win a share, and pay some of it away while it is revoked.
func (h *host) playCheat(ctx context.Context) {
	sent, cheat := h.sendOneShare(ctx), account{userPrefix + h.newKey(), currency}
	if sent.err != nil {
		return
	}
	if share := h.clients.grab(ctx, h.anyServer(), api.GrabInput{PacketID: sent.answer.ID, UserID: cheat.userID}).answer.Record; share != nil {
		h.race(
			h.newRevocation(ctx, share.ID, false),
			h.newTipFrom(ctx, cheat, maxShareAmount/2),
			h.newWithdrawalFrom(ctx, cheat, maxShareAmount/2))
	}
}

// playSuspect blocks and unblocks a user who keeps trying to win and to spend. Each try is new, so
// that none can be answered with an earlier success.
func (h *host) playSuspect(ctx context.Context) {
	suspect := account{h.newUser(ctx, currency, maxShareAmount), currency}
	created := h.createSureWins(ctx, suspectsPhases)
	if created.err != nil {
		return
	}
	newTries := func(attempt int) []act {
		tap := api.DrawInput{RoundID: created.answer.Rounds.Nodes[0].ID, UserID: suspect.userID, Attempt: attempt}
		return []act{
			h.newTipFrom(ctx, suspect, 1), h.newSendFrom(ctx, suspect, 1), h.newWithdrawalFrom(ctx, suspect, 1),
			h.newGrabBy(ctx, suspect.userID),
			func(server int) { h.clients.draw(ctx, server, tap) },
		}
	}

	// The second tries follow the block's answer at once, before other servers have heard of it.
	early, blocked := newTries(1), newTries(2)
	h.race(append(early, func(server int) {
		h.clients.block(ctx, server, suspect.userID)
		together(server+1, blocked...)
	})...)
	if h.oneIn(2) {
		late := newTries(3)
		h.clients.unblock(ctx, h.anyServer(), suspect.userID)
		together(h.anyServer(), late...)
	}
	h.clients.change(ctx, h.anyServer(), endCampaign, created.answer.ID)
}

// createSureWins makes a campaign in which one user's attempts all win.
func (h *host) createSureWins(ctx context.Context, attempts int) createCall {
	key := h.newKey()
	return h.clients.createCampaign(ctx, h.anyServer(), api.CampaignInput{
		Name: key, IdempotencyKey: key, SenderID: userName(0), Funding: "EXTERNAL",
		Rounds: []api.RoundInput{{DurationSeconds: longRoundSeconds, AttemptsPerUser: attempts, Prizes: []api.PrizeInput{
			{Name: key, Currency: currency, Count: attempts, TotalAmount: int64(attempts)},
		}}},
	})
}

// sendOneShare sends a packet from the wallet of a new user, who can afford it.
func (h *host) sendOneShare(ctx context.Context) sendCall {
	return h.sendOneShareFrom(ctx, h.newUser(ctx, currency, maxShareAmount))
}

func (h *host) sendOneShareFrom(ctx context.Context, sender string) sendCall {
	return h.clients.send(ctx, h.anyServer(), api.SendInput{
		SenderID: sender, Currency: currency, Funding: "WALLET", Count: 1, TotalAmount: maxShareAmount, IdempotencyKey: h.newKey(),
	})
}

// newGrabBy sends a packet of one share. If the user is refused, the share must go to the next.
func (h *host) newGrabBy(ctx context.Context, userID string) act {
	sent := h.clients.send(ctx, h.anyServer(), api.SendInput{
		SenderID: userName(0), Currency: currency, Funding: "EXTERNAL", Count: 1, TotalAmount: 1, IdempotencyKey: h.newKey(),
	})
	next := h.anyUser()
	return func(server int) {
		for _, user := range []string{userID, next} {
			h.clients.grab(ctx, server, api.GrabInput{PacketID: sent.answer.ID, UserID: user})
		}
	}
}
