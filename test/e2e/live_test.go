package e2e

import (
	"bufio"
	"io"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hongbao/test/api"
)

func requireWatchersFollow(t *testing.T, grabbed, watched *server) {
	p := grabbed.send(api.SendInput{TotalAmount: 1000, Count: 40})
	socket := watched.watch(watched.user("watcher"), api.PacketUpdated, api.Vars{"id": p.ID})
	first, err := watched.next(socket)
	require.NoError(t, err)
	assert.Equal(t, 40, first.RemainingCount)

	grabbed.grab(grabbed.user("early"), p.ID)
	second, err := watched.next(socket)
	require.NoError(t, err)
	assert.Equal(t, 39, second.RemainingCount)

	grabbed.rush(p.ID, 60, 60)
	states := watched.statesUntilComplete(socket)
	assert.Equal(t, api.SoldOut, states[len(states)-1].State)
	assert.Len(t, watched.statesUntilComplete(watched.watch(watched.Client, api.PacketUpdated, api.Vars{"id": p.ID})), 1)
	eventually(t, "no watcher is left", func() bool { return watched.metric("hongbao_watchers") == 0 })
}

func TestWatchersFollowAPacket(t *testing.T) {
	onEachForm(t, func(t *testing.T, s *server) { requireWatchersFollow(t, s, s) })
}

func TestWatchersFollowAnotherServer(t *testing.T) {
	servers := cluster(t, 2)
	requireWatchersFollow(t, servers[0], servers[1])
}

func TestWatchersFollowAnotherServerWithoutRedis(t *testing.T) {
	servers := cluster(t, 2, withDeadRedis(t))
	requireWatchersFollow(t, servers[0], servers[1])
}

func TestAGroupHearsOfItsOwnPacketsOnEveryServer(t *testing.T) {
	servers := cluster(t, 2)
	var sockets []*api.Socket
	for _, s := range servers {
		sockets = append(sockets, s.watch(s.user("a", "family"), api.PacketSent, api.Vars{"groupId": "family"}))
		eventually(t, "it is subscribed", func() bool { return s.metric("hongbao_watchers") == 1 })
	}
	servers[0].send(api.SendInput{TotalAmount: 1, Count: 1, GroupID: "work"})
	for _, sender := range servers {
		p := sender.send(api.SendInput{TotalAmount: 1, Count: 1, GroupID: "family"})
		for _, socket := range sockets {
			heard, err := sender.next(socket)
			require.NoError(t, err)
			assert.Equal(t, p.ID, heard.ID)
			assert.Empty(t, heard.IdempotencyKey)
		}
	}
}

func TestSubscriptionsOverServerSentEvents(t *testing.T) {
	s := embedded(t)
	p := s.send(api.SendInput{TotalAmount: 1, Count: 1})
	stream, err := s.user("a").Stream(s.ctx, `subscription($id: ID!) { packetUpdated(id: $id) { state } }`, api.Vars{"id": p.ID})
	require.NoError(t, err)
	defer func() { _ = stream.Close() }()
	events := bufio.NewReader(stream)
	for line := ""; !strings.Contains(line, `"OPEN"`); {
		line, err = events.ReadString('\n')
		require.NoError(t, err)
	}
	s.grab(s.user("a"), p.ID)
	rest, err := io.ReadAll(events)
	require.NoError(t, err)
	assert.Equal(t, "\nevent: next\ndata: {\"data\":{\"packetUpdated\":{\"state\":\"SOLD_OUT\"}}}\n\nevent: complete\ndata:\n\n", string(rest))
}
