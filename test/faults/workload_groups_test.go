package faults

import (
	"context"
	"sync"
	"time"

	"hongbao/test/api"
)

const (
	groupMembers = 12
	passphrase   = "恭喜发财"
	// A scheduled packet's crowd arrives around its opening.
	openingDelay = time.Second
)

// playGroup announces a packet to a group. It opens a little later, for some members who know the passphrase.
func (h *host) playGroup(ctx context.Context) {
	group := h.newKey()
	var members []string
	for _, user := range h.random.Perm(scaled(userCount))[:groupMembers] {
		members = append(members, userName(user))
	}
	input := api.SendInput{
		SenderID: userName(h.random.IntN(senderCount)), Currency: currency, Funding: "EXTERNAL", IdempotencyKey: h.newKey(),
		Count: groupMembers / 2, TotalAmount: maxShareAmount,
		GroupID: group, RecipientIDs: members[2:], Passphrase: passphrase,
	}

	var listener sync.WaitGroup
	defer listener.Wait()
	listening, stop := context.WithCancel(ctx)
	defer stop()
	server := h.anyServer()
	listener.Go(func() { h.clients.listen(listening, server, members[2], group) })
	time.Sleep(crowdSpread) // Nothing tells when the subscription has taken effect.

	input.OpensAt = time.Now().Add(openingDelay)
	sent := h.clients.send(ctx, h.anyServer(), input)
	if sent.err != nil {
		return
	}
	h.clients.grab(ctx, h.anyServer(), api.GrabInput{PacketID: sent.answer.ID, UserID: members[0], GroupID: group}) // Too early.
	var crowd sync.WaitGroup
	var grabs []api.GrabInput
	for _, member := range members {
		grab := api.GrabInput{PacketID: sent.answer.ID, UserID: member, GroupID: group, Passphrase: passphrase}
		if h.oneIn(4) {
			grab.Passphrase = "a guess"
		}
		grabs = append(grabs, grab)
		h.soon(&crowd, input.OpensAt.Add(-crowdSpread/2), func(server int) { h.clients.grab(ctx, server, grab) })
	}
	crowd.Wait()
	h.clients.grabMany(ctx, h.anyServer(), grabs)
}
