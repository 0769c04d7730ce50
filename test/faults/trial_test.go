package faults

import (
	"crypto/rand"
	"fmt"
	mathrand "math/rand/v2"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"hongbao/test/api"
)

const (
	// lightLoad is the number of hosts in tests that need traffic but not a storm.
	lightLoad = 4
	// playsOfProgress is enough for every server to have served some of them.
	playsOfProgress = 8
)

// trial is a stack with clients whose log is checked at the end.
type trial struct {
	*stack
	*clients
	t        *testing.T
	webhooks *webhookReceiver // Nil if the servers have none.

	load     sync.WaitGroup
	stopping atomic.Bool
	plays    atomic.Int64
	tail     feedTail
	// tailCursor is how far the tail has read, for others to see while it goes on.
	tailCursor atomic.Pointer[string]
	past       *past
	archived   chan struct{} // Closed once no archive is under way.
	sales      []sale
}

// startTrial starts count servers on the stack, with the settings in env.
func (s *stack) startTrial(t *testing.T, count int, env ...string) *trial {
	t.Helper()
	s.startServers(t, count, env...)
	r := s.newTrial(t, &past{})
	close(r.archived)
	return r
}

func (s *stack) newTrial(t *testing.T, past *past) *trial {
	r := &trial{stack: s, clients: newClients(s), t: t, past: past, tail: feedTail{cursor: past.cursor}, archived: make(chan struct{})}
	r.tailCursor.Store(&past.cursor)
	t.Cleanup(r.stopLoad)
	return r
}

// startLoad has hosts play, and a reader follow the event feed, until the trial is verified.
func (r *trial) startLoad(hosts int) {
	ctx := r.t.Context()
	for i := range hosts {
		number := r.past.parts*hosts + i
		h := &host{clients: r.clients, name: fmt.Sprint("host", number), random: mathrand.New(mathrand.NewPCG(*seed, uint64(number))), archived: r.archived}
		play := h.playFor(i)
		r.load.Go(func() {
			for !r.stopping.Load() {
				play(ctx)
				r.plays.Add(1)
			}
		})
	}
	r.load.Go(func() {
		for turn := 0; !r.stopping.Load(); turn++ {
			// A failed read leaves the cursor where it was, for the next turn.
			_ = r.tail.advance(ctx, r.server(turn).asService())
			r.tailCursor.Store(new(r.tail.cursor))
			time.Sleep(pollInterval)
		}
	})
	r.awaitProgress()
}

func (r *trial) stopLoad() {
	r.stopping.Store(true)
	r.load.Wait()
}

// awaitProgress waits until the hosts have finished some more plays.
func (r *trial) awaitProgress() {
	r.t.Helper()
	goal := r.plays.Load() + playsOfProgress
	require.Eventually(r.t, func() bool { return r.plays.Load() >= goal }, patience, pollInterval, "the clients are stuck")
}

func (r *trial) server(number int) *server { return r.servers[number%len(r.servers)] }

// verify ends the load and holds the clients' log against what the servers now show.
func (r *trial) verify() *books {
	r.t.Helper()
	r.stopLoad()
	r.awaitReady(r.t)
	for _, s := range r.sales {
		r.change(r.t.Context(), 0, endCampaign, s.campaignID)
	}
	final, err := readBooks(r.t.Context(), r.clients, r.past)
	require.NoError(r.t, err)
	delivered := r.readDeliveries(final)

	var v verdict
	v.checkErasures(&r.history, final, delivered)
	blocked := v.checkBlocks(&r.history)
	v.checkCalls(&r.history, blocked, final)
	v.checkCampaigns(&r.history, blocked, final)
	v.checkMoney(final)
	v.checkEvents(final, delivered)
	v.report(r.t)
	r.runCommand(r.t, "audit")
	return final
}

// sendPacket sends a packet of 100 a share from a wallet that it fills first.
func (r *trial) sendPacket(count int) api.Packet {
	r.t.Helper()
	const sender = "sender"
	total, key := int64(100*count), rand.Text()
	r.deposit(r.t.Context(), 0, api.TransferInput{UserID: sender, Amount: total, Currency: currency, IdempotencyKey: key})
	sent := r.send(r.t.Context(), 0, api.SendInput{SenderID: sender, Currency: currency, TotalAmount: total, Count: count, Funding: "WALLET", IdempotencyKey: key})
	require.NoError(r.t, sent.err)
	return sent.answer
}

// mustWin requires that the user has a share after asking, and returns it.
func (r *trial) mustWin(server int, packet api.Packet, userID string) api.Record {
	r.t.Helper()
	done := r.grab(r.t.Context(), server, api.GrabInput{PacketID: packet.ID, UserID: userID})
	require.NoError(r.t, done.err)
	require.NotNil(r.t, done.answer.Record, "%s was told %s", userID, done.answer.Status)
	return *done.answer.Record
}

// mustBeTold requires that asking gives the status.
func (r *trial) mustBeTold(server int, packet api.Packet, userID, status string) {
	r.t.Helper()
	done := r.grab(r.t.Context(), server, api.GrabInput{PacketID: packet.ID, UserID: userID})
	require.NoError(r.t, done.err)
	require.Equal(r.t, status, done.answer.Status, userID)
}

// grabOnce starts a grab that is neither repeated nor logged. The function returned waits for it.
func (r *trial) grabOnce(server int, packet api.Packet, userID string) func() (api.GrabResult, error) {
	result := sync.OnceValues(func() (api.GrabResult, error) {
		return r.server(server).asService().Grab(r.t.Context(), api.GrabInput{PacketID: packet.ID, UserID: userID})
	})
	go func() { _, _ = result() }()
	return result
}
