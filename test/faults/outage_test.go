package faults

import (
	"net/http"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hongbao/internal/testenv"
	"hongbao/test/api"
)

// refusalDeadline is the promised time within which a server without Postgres answers.
const refusalDeadline = 5 * time.Second

func TestGrabsGoOnWithoutRedis(t *testing.T) {
	r := newStack(t).startTrial(t, 2)
	r.startLoad(lightLoad)

	r.redis.Kill()
	r.awaitProgress()
	r.sellOut(r.sendPacket(4), nil)

	// Nobody tells the watcher's server of this grab, so it must find out by itself.
	ctx, single := patiently(t), r.sendPacket(1)
	socket := r.startWatching(ctx, 1, single)
	r.mustWin(0, single, userName(0))
	require.NoError(t, readUntil(ctx, socket, api.Packet.Closed))
	for _, server := range r.servers {
		require.Equal(t, http.StatusOK, server.probe(t, "/readyz"))
	}

	require.NoError(t, r.redis.Start())
	r.requireRedisInUse(r.sendPacket(probeShares), r.redisClient)
	r.verify()
}

func TestServersFindRedisAgainAfterItsConnectionsFallSilent(t *testing.T) {
	r := newStack(t).startTrial(t, 2)
	probe := r.sendPacket(probeShares)
	r.requireRedisInUse(probe, r.redisClient)
	for _, server := range r.servers {
		server.toRedis.strand()
	}
	r.requireRedisInUse(probe, r.redisClient)
	r.verify()
}

func TestServersRefuseWhilePostgresIsDown(t *testing.T) {
	r := newStack(t).startTrial(t, 1)
	packet := r.sendPacket(3)
	r.startLoad(lightLoad)

	// The crash follows an answer at once, before Postgres would write the commit of its own accord.
	early := r.winAll(packet, 1, 2)
	r.postgres.Crash()
	r.requireUnavailable(packet)
	require.NoError(t, r.postgres.Start())

	r.sellOut(packet, early)
	r.awaitProgress()
	r.verify()
}

func TestServersRefuseWhilePostgresIsSilent(t *testing.T) {
	r := newStack(t).startTrial(t, 1)
	packet, link := r.sendPacket(3), r.server(0).toPostgres
	r.startLoad(lightLoad)

	heal := link.blackHole()
	defer heal()
	r.requireUnavailable(packet)
	// The server must give up its old connections by itself: nothing will ever close them.
	link.strand()
	heal()

	r.sellOut(packet, nil)
	r.awaitProgress()
	r.verify()
}

// requireUnavailable tries each kind of request on a server that has no database.
func (r *trial) requireUnavailable(packet api.Packet) {
	r.t.Helper()
	ctx, server := r.t.Context(), r.server(0)
	client := server.asService()
	// More than the wallet ever holds, so that they move nothing even if they land later.
	withdrawal := api.TransferInput{UserID: "pauper", Amount: 1, Currency: currency, IdempotencyKey: "refused"}
	send := api.SendInput{SenderID: "pauper", TotalAmount: 1, Count: 1, IdempotencyKey: "refused"}
	requests := map[string]func() error{
		"grab":     func() error { return failureOf(r.grabOnce(0, packet, userName(0))()) },
		"send":     func() error { return failureOf(client.Send(ctx, send)) },
		"withdraw": func() error { return failureOf(client.Withdraw(ctx, withdrawal)) },
		"balance":  func() error { return failureOf(client.Balance(ctx, "pauper", currency)) },
	}
	var group sync.WaitGroup
	for name, request := range requests {
		group.Go(func() {
			began := time.Now()
			err := request()
			assert.Less(r.t, time.Since(began), refusalDeadline, name)
			assert.Equal(r.t, api.Unavailable, api.CodeOf(err), "%s: %v", name, err)
		})
	}
	group.Wait()
	require.Equal(r.t, http.StatusServiceUnavailable, server.probe(r.t, "/readyz"))
	require.Equal(r.t, http.StatusOK, server.probe(r.t, "/healthz"))
}

func failureOf[T any](_ T, err error) error { return err }

// The standby is cut off first, so the primary dies with commits that only it has. A server that
// gave up waiting for one of those and reported it as done would lose it here.
func TestPromotedStandbyHasEverythingAcknowledged(t *testing.T) {
	s := newStack(t)
	s.runCommand(t, "migrate")
	standby, err := s.postgres.StartStandby()
	require.NoError(t, err)
	t.Cleanup(standby.Close)
	withHosts := func(first, second *testenv.Postgres) string {
		return strings.Replace(s.databaseURL, s.postgres.Addr(), first.Addr()+","+second.Addr(), 1)
	}
	// One server must find the primary without being told to look for it.
	s.startServers(t, 1, "DATABASE_URL="+withHosts(standby, s.postgres))
	s.databaseURL = withHosts(s.postgres, standby) + "&target_session_attrs=read-write"
	r := s.startTrial(t, 1, "DATABASE_URL="+s.databaseURL)
	packet := r.sendPacket(3)
	early := r.winAll(packet, 0, 1)
	_, err = r.grabOnce(0, packet, userName(1))()
	require.NoError(t, err)
	r.startLoad(lightLoad)

	standby.Crash()
	_, err = r.grabOnce(0, packet, userName(2))()
	require.Equal(t, api.Unavailable, api.CodeOf(err), "a commit that the standby lacks was answered with %v", err)
	s.postgres.Crash()
	require.NoError(t, standby.Start())
	require.NoError(t, standby.Promote())

	r.sellOut(packet, early)
	r.awaitProgress()
	r.verify()
}
