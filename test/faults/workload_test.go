package faults

import (
	"context"
	"fmt"
	"math/rand/v2"
	"slices"
	"sync"
	"time"

	"hongbao/test/api"
)

const (
	userPrefix = "guest-"
	userCount  = 300
	// The first few users also send, so that sends, grabs and refunds contend for their wallets.
	senderCount = 12

	maxShares      = 60
	maxShareAmount = 100
	maxLosers      = 250
	singleGrabs    = 8
	grabsPerBatch  = 60
	repeatOneIn    = 5

	crowdSpread = 150 * time.Millisecond
	// A short-lived packet's crowd arrives around its expiry.
	shortLifetime = 1500 * time.Millisecond
)

// scaled is a number of users or shares, or the size of a batch, under -crowd.
func scaled(n int) int { return n * *crowdFactor }

// ending is how a host means its packet to end. A race may end it in another way.
type ending int

const (
	sellsOut ending = iota
	expires
	isCancelled
	staysOpen
)

var endings = []ending{sellsOut, sellsOut, sellsOut, expires, isCancelled, staysOpen}

// host is one strand of the workload. All its choices come from its seeded generator.
type host struct {
	clients *clients
	random  *rand.Rand
	name    string
	keys    int
	// archived is closed once no archive is under way.
	archived <-chan struct{}
}

// playFor is what the host with a number does again and again. Each keeps to one play, so that a
// slow machine too reaches every outcome early.
func (h *host) playFor(number int) func(context.Context) {
	switch {
	case number%4 == 3:
		return h.playCampaign
	case number%16 == 2:
		return h.playGroup
	case number >= shortStormHosts: // Each block stops all writes for a moment, so more would slow a long storm.
		return h.playPacket
	case number%16 == 5:
		return h.playSuspect
	case number%16 == 6:
		return h.playLeaver
	case number%16 == 9:
		return h.playSpender
	case number%16 == 13:
		return h.playCheat
	default:
		return h.playPacket
	}
}

// playPacket moves some money, sends a packet and sets a crowd on it.
func (h *host) playPacket(ctx context.Context) {
	sender := userName(h.random.IntN(senderCount))
	// Wallets stay near empty, so that some withdrawals and sends are refused.
	h.transfer(ctx, h.clients.deposit, sender)
	if h.oneIn(2) {
		h.transfer(ctx, h.clients.withdraw, sender)
	}

	end := endings[h.random.IntN(len(endings))]
	input := h.newPacket(sender, end)
	sent := h.clients.send(ctx, h.anyServer(), input)
	if sent.err != nil {
		return
	}
	packet := sent.answer

	var crowd sync.WaitGroup
	if end != staysOpen {
		server, watcher := h.anyServer(), h.anyUser()
		crowd.Go(func() { h.clients.watch(ctx, server, watcher, packet.ID) })
	}
	start := time.Now()
	if end == expires {
		start = packet.ExpiresAt.Add(-crowdSpread / 2)
	}
	if end == isCancelled {
		h.soon(&crowd, start, func(server int) { h.clients.cancel(ctx, server, packet.ID) })
	}
	if h.oneIn(2) {
		h.soon(&crowd, start, h.newTip(ctx))
	}
	if h.oneIn(3) {
		h.soon(&crowd, start, h.newDoublePayment(ctx))
	}
	grabs := h.newCrowd(packet, end)
	singles := min(singleGrabs, len(grabs))
	revokes := h.oneIn(3)
	for i, grab := range grabs[:singles] {
		h.soon(&crowd, start, func(server int) {
			if share := h.clients.grab(ctx, server, grab).answer.Record; share != nil && revokes && i == 0 {
				h.clients.revoke(ctx, server+1, share.ID, false)
			}
		})
	}
	for batch := range slices.Chunk(grabs[singles:], scaled(grabsPerBatch)) {
		h.soon(&crowd, start, func(server int) { h.clients.grabMany(ctx, server, batch) })
	}
	crowd.Wait()

	// Asking again once all is over must change no answer.
	h.clients.grabMany(ctx, h.anyServer(), grabs[:min(scaled(grabsPerBatch), len(grabs))])
	if h.oneIn(repeatOneIn) {
		h.clients.send(ctx, h.anyServer(), input)
	}
}

func (h *host) transfer(ctx context.Context, move func(context.Context, int, api.TransferInput), userID string) {
	input := api.TransferInput{
		UserID: userID, Currency: currency, IdempotencyKey: h.newKey(),
		Amount: 1 + h.random.Int64N(int64(scaled(maxShares))*maxShareAmount/2),
	}
	move(ctx, h.anyServer(), input)
	if h.oneIn(repeatOneIn) {
		move(ctx, h.anyServer(), input)
	}
}

func (h *host) newPacket(sender string, end ending) api.SendInput {
	count := 2 + h.random.IntN(scaled(maxShares)-1)
	input := api.SendInput{
		SenderID: sender, Currency: currency, IdempotencyKey: h.newKey(),
		Count: count, TotalAmount: int64(count * (1 + h.random.IntN(maxShareAmount))),
		Kind:    []string{"LUCKY", "LUCKY", "EQUAL"}[h.random.IntN(3)],
		Funding: []string{"WALLET", "WALLET", "WALLET", "EXTERNAL"}[h.random.IntN(4)],
	}
	if end == expires {
		input.ExpiresAt = time.Now().Add(shortLifetime)
	}
	return input
}

// newCrowd returns the grabs of a crowd in which some users ask twice.
func (h *host) newCrowd(packet api.Packet, end ending) []api.GrabInput {
	// With exactly as many askers as shares, a single stranded share shows.
	askers := packet.Count
	switch {
	case end == staysOpen:
		askers = packet.Count / 2
	case end != sellsOut:
		askers = 1 + h.random.IntN(packet.Count+singleGrabs)
	case h.random.IntN(4) > 0:
		askers = min(scaled(userCount), packet.Count+h.random.IntN(scaled(maxLosers)))
	}
	var grabs []api.GrabInput
	for _, user := range h.random.Perm(scaled(userCount))[:askers] {
		grab := api.GrabInput{PacketID: packet.ID, UserID: userName(user)}
		grabs = append(grabs, grab)
		if h.oneIn(repeatOneIn) {
			grabs = append(grabs, grab)
		}
	}
	h.random.Shuffle(len(grabs), func(i, j int) { grabs[i], grabs[j] = grabs[j], grabs[i] })
	return grabs
}

// soon does an act against some server at some moment shortly after start.
func (h *host) soon(group *sync.WaitGroup, start time.Time, do act) {
	server, at := h.anyServer(), start.Add(upTo(h.random, crowdSpread))
	group.Go(func() {
		time.Sleep(time.Until(at))
		do(server)
	})
}

func (h *host) oneIn(n int) bool { return h.random.IntN(n) == 0 }

func (h *host) anyServer() int { return h.random.IntN(len(h.clients.urls)) }

func (h *host) anyUser() string { return userName(h.random.IntN(scaled(userCount))) }

func (h *host) newKey() string {
	h.keys++
	return fmt.Sprintf("%s-%d", h.name, h.keys)
}

func userName(number int) string { return fmt.Sprintf("%s%03d", userPrefix, number) }

func upTo(random *rand.Rand, limit time.Duration) time.Duration {
	return time.Duration(random.Int64N(int64(limit)))
}
