package faults

import (
	"context"
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"hongbao/test/api"
)

// winAll has the users with the numbers from first up to end win, taking turns at the servers.
func (r *trial) winAll(packet api.Packet, first, end int) []api.Record {
	r.t.Helper()
	var records []api.Record
	for user := first; user < end; user++ {
		records = append(records, r.mustWin(user, packet, userName(user)))
	}
	return records
}

// sellOut requires that the earlier winners keep their shares and that exactly the rest can be won.
func (r *trial) sellOut(packet api.Packet, earlier []api.Record) {
	r.t.Helper()
	for _, record := range earlier {
		r.mustBeTold(0, packet, record.UserID, api.AlreadyGrabbed)
	}
	records := r.winAll(packet, 0, packet.Count)
	require.Subset(r.t, records, earlier)
	r.mustBeTold(0, packet, "latecomer", api.SoldOut)
}

func TestSharesOfAKilledServerGoToOthers(t *testing.T) {
	r := newStack(t).startTrial(t, 2)
	packet, doomed := r.sendPacket(3), r.server(1)

	trap := doomed.toPostgres.arm("unlucky")
	answer := r.grabOnce(1, packet, "unlucky")
	require.NoError(t, trap.wait())
	require.Positive(t, r.redisClient.HLen(t.Context(), packetKey(t.Context(), r.redisClient, packet.ID)).Val(), "the grab has passed EXEC")
	doomed.Kill()
	trap.release(dropRequest)
	_, err := answer()
	require.Error(t, err)

	r.sellOut(packet, nil)
	r.mustBeTold(0, packet, "unlucky", api.SoldOut)
	require.NoError(t, doomed.Start())
	r.verify()
}

func TestDroppedReplyGivesOneRecordAndOneCredit(t *testing.T) {
	r := newStack(t).startTrial(t, 2)
	packet := r.sendPacket(4)

	var records []api.Record
	for user, link := range []*proxy{r.server(0).toRedis, r.server(0).toPostgres} {
		trap := link.arm(userName(user))
		answer := r.grabOnce(0, packet, userName(user))
		require.NoError(t, trap.wait())
		trap.release(dropReply)
		first, err := answer()

		record := r.mustWin(1, packet, userName(user))
		if !isUnknown(err) {
			require.NoError(t, err)
			require.Equal(t, &record, first.Record)
		}
		records = append(records, record)
	}

	r.sellOut(packet, records)
	final := r.verify()
	for _, record := range records {
		require.Len(t, final.wallets[account{record.UserID, currency}].entries, 1)
		require.Equal(t, record.Amount, final.wallets[account{record.UserID, currency}].balance)
	}
}

// listenTo returns once a subscription at one server hears a group's packets sent at another, or the same.
func (r *trial) listenTo(ctx context.Context, group string, at, from int) *api.Socket {
	r.t.Helper()
	socket := r.subscribe(ctx, at, api.PacketSent, api.Vars{"groupId": group})
	require.NoError(r.t, r.sendUntilHeard(ctx, socket, from, group), "server %d does not hear server %d", at, from%len(r.servers))
	return socket
}

func TestPacketIsAnnouncedThoughTheReplyToItsCommitIsDropped(t *testing.T) {
	r := newStack(t).startTrial(t, 1)
	ctx := patiently(t)
	socket := r.listenTo(ctx, "family", 0, 0)

	trap := r.server(0).toPostgres.arm("unheard")
	trap.release(dropReply)
	_, err := r.server(0).asService().Send(ctx, groupPacket("family", "unheard"))
	require.NoError(t, err)
	require.NoError(t, trap.wait())
	require.NoError(t, r.send(ctx, 0, groupPacket("family", "unheard")).err)

	require.NoError(t, readUntil(ctx, socket, func(p api.Packet) bool { return p.IdempotencyKey == "unheard" }))
	r.verify()
}

func TestPacketIsAnnouncedThoughItsSenderHangsUp(t *testing.T) {
	r := newStack(t).startTrial(t, 1)
	ctx := patiently(t)
	socket := r.listenTo(ctx, "family", 0, 0)

	trap := r.server(0).toPostgres.arm("abandoned")
	sending, hangUp := context.WithCancel(ctx)
	trapped := make(chan error, 1)
	go func() {
		trapped <- trap.wait()
		hangUp()
	}()
	_, err := r.server(0).asService().Send(sending, groupPacket("family", "abandoned"))
	require.ErrorIs(t, err, context.Canceled)
	require.NoError(t, <-trapped)
	trap.release(deliver)

	require.NoError(t, readUntil(ctx, socket, func(p api.Packet) bool { return p.IdempotencyKey == "abandoned" }))
}

func TestCancellingDoesNotWaitBehindGrabs(t *testing.T) {
	const workers = 4 // at the most, so one of the idle packets shares the busy one's
	r := newStack(t).startTrial(t, 1)
	busy := r.sendPacket(2)
	var idle []api.Packet
	for range workers {
		idle = append(idle, r.sendPacket(2))
	}

	trap := r.server(0).toPostgres.arm("held")
	answer := r.grabOnce(0, busy, "held")
	require.NoError(t, trap.wait())
	for _, packet := range idle {
		_, err := r.server(0).asService().Cancel(patiently(t), packet.ID)
		require.NoError(t, err)
	}
	trap.release(deliver)
	_, err := answer()
	require.NoError(t, err, "the grab was still waiting")
}

func TestGrabsStandWhenRedisGoesBack(t *testing.T) {
	r := newStack(t).startTrial(t, 2)
	packet := r.sendPacket(10)
	r.winAll(packet, 0, 1)
	require.NoError(t, r.redisClient.Save(t.Context()).Err())
	saved := r.redisClient.HGetAll(t.Context(), packetKey(t.Context(), r.redisClient, packet.ID)).Val()
	require.NotEmpty(t, saved)
	five := r.winAll(packet, 1, 6)

	require.NoError(t, r.restoreRedis())
	require.Equal(t, saved, r.redisClient.HGetAll(t.Context(), packetKey(t.Context(), r.redisClient, packet.ID)).Val())

	r.sellOut(packet, five)
	r.verify()
}

func TestWinnerWhomRedisAdmitsAgainIsNotToldSoldOut(t *testing.T) {
	r := newStack(t).startTrial(t, 1)
	packet := r.sendPacket(3)
	r.winAll(packet, 0, 1)
	require.NoError(t, r.redisClient.Save(t.Context()).Err())
	forgotten := r.winAll(packet, 1, 2)[0]
	require.NoError(t, r.restoreRedis())
	r.requireRedisInUse(r.sendPacket(probeShares), r.redisClient)

	// Redis has stock for both, and the database only for the first.
	results, err := r.server(0).asService().GrabMany(patiently(t), []api.GrabInput{
		{PacketID: packet.ID, UserID: "last"}, {PacketID: packet.ID, UserID: forgotten.UserID},
	})
	require.NoError(t, err)
	require.Equal(t, []string{api.Grabbed, api.AlreadyGrabbed}, []string{results[0].Status, results[1].Status})
	require.Equal(t, &forgotten, results[1].Record)
}

// A packet's only key is a hash, so beside the whole of it each field is taken in turn.
func TestGrabsStandWhenRedisEvictsPartOfAPacket(t *testing.T) {
	const earlyWinners = 2
	r := newStack(t).startTrial(t, 2)

	packet := r.sendPacket(5)
	early := r.winAll(packet, 0, earlyWinners)
	fields := r.redisClient.HKeys(t.Context(), packetKey(t.Context(), r.redisClient, packet.ID)).Val()
	require.Greater(t, len(fields), earlyWinners, "the stock and the users")
	require.EqualValues(t, 1, r.redisClient.Del(t.Context(), packetKey(t.Context(), r.redisClient, packet.ID)).Val())
	r.sellOut(packet, early)

	for i := range fields {
		packet := r.sendPacket(5)
		early := r.winAll(packet, 0, earlyWinners)
		// Each packet has its own names for users.
		field := slices.Sorted(slices.Values(r.redisClient.HKeys(t.Context(), packetKey(t.Context(), r.redisClient, packet.ID)).Val()))[i]
		require.EqualValues(t, 1, r.redisClient.HDel(t.Context(), packetKey(t.Context(), r.redisClient, packet.ID), field).Val(), field)
		r.sellOut(packet, early)
	}
	r.verify()
}

func TestStalledServerOversellsNothingAndHoldsUpNobody(t *testing.T) {
	t.Run("holding locks", func(t *testing.T) { stallAGrab(t, 11*time.Second, true) })
	t.Run("with its one request on the way", func(t *testing.T) { stallAGrab(t, time.Second, false) })
}

func stallAGrab(t *testing.T, stall time.Duration, holdingLocks bool) {
	r := newStack(t).startTrial(t, 2)
	packet, stalled := r.sendPacket(3), r.server(1)
	db := connectTo(t, r.databaseURL)
	if holdingLocks { // Without the function, each grab locks and reads.
		_, err := db.ExecContext(t.Context(), `DROP FUNCTION hongbao.deal_v1`)
		require.NoError(t, err)
	}

	trap := stalled.toPostgres.armTrap("sleeper", holdingLocks)
	answer := r.grabOnce(1, packet, "sleeper")
	require.NoError(t, trap.wait())
	var locked bool
	require.NoError(t, db.QueryRowContext(t.Context(), `SELECT NOT EXISTS (SELECT FROM hongbao.packets FOR UPDATE SKIP LOCKED)`).Scan(&locked))
	require.Equal(t, holdingLocks, locked)
	require.NoError(t, stalled.Pause())
	stallEnds := time.After(stall)

	// The server goes on only after all of this is done, so none of it can have waited for it.
	blocked := r.grabOnce(0, packet, userName(0))
	for round := range 3 {
		r.mustWin(0, r.sendPacket(1), fmt.Sprint("neighbour-", round))
	}
	r.sellOut(packet, nil)
	_, _ = blocked() // Its repeat is among the grabs of sellOut.

	<-stallEnds
	require.NoError(t, stalled.Resume())
	trap.release(deliver)
	if late, err := answer(); !isUnknown(err) {
		require.NoError(t, err)
		require.Equal(t, api.SoldOut, late.Status)
	}
	r.mustBeTold(1, packet, "sleeper", api.SoldOut)
	r.verify()
}

func TestRestartDoesNotResetTheStock(t *testing.T) {
	r := newStack(t).startTrial(t, 1)
	packet := r.sendPacket(5)
	early := r.winAll(packet, 0, 3)

	r.server(0).Kill()
	require.NoError(t, r.server(0).Start())

	r.sellOut(packet, early)
	r.verify()
}
