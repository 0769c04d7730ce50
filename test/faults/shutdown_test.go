package faults

import (
	"bufio"
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/coder/websocket"
	"github.com/stretchr/testify/require"

	"hongbao/test/api"
)

func TestSIGTERMFinishesAcceptedWorkAndEndsSubscriptions(t *testing.T) {
	r := newStack(t).startTrial(t, 2)
	ctx := patiently(t)
	leaving := r.server(1)
	client, packet := leaving.asService(), r.sendPacket(3)
	r.startLoad(lightLoad)

	socket := r.startWatching(ctx, 1, packet)
	socketEnd := make(chan error, 1)
	go func() { socketEnd <- readUntil(ctx, socket, api.Packet.Closed) }()

	body, err := client.Stream(ctx, api.PacketUpdated, api.Vars{"id": packet.ID})
	require.NoError(t, err)
	defer func() { _ = body.Close() }()
	stream := bufio.NewReader(body)
	for line := ""; !strings.HasPrefix(line, "data:"); {
		line, err = stream.ReadString('\n')
		require.NoError(t, err)
	}

	// The grab is held at its COMMIT until the server is seen to be leaving.
	trap := leaving.toPostgres.arm("accepted")
	answer := r.grabOnce(1, packet, "accepted")
	require.NoError(t, trap.wait())
	exit := make(chan error, 1)
	go func() { exit <- leaving.Terminate() }()
	require.Eventually(t, func() bool {
		status, _ := client.Probe(ctx, "/readyz")
		return status != http.StatusOK
	}, patience, pollInterval)
	trap.release(deliver)

	grabbed, err := answer()
	require.NoError(t, err)
	require.Equal(t, api.Grabbed, grabbed.Status)
	require.NoError(t, <-exit)

	// "complete" would tell a client that the packet is closed, and it would not reconnect.
	err = <-socketEnd
	require.Equal(t, websocket.StatusGoingAway, websocket.CloseStatus(err), "the socket ended with %v", err)
	rest, _ := io.ReadAll(stream) // A cut stream ends in an error.
	require.NoError(t, ctx.Err())
	require.NotContains(t, string(rest), "event: complete")

	require.Equal(t, *grabbed.Record, r.mustWin(0, packet, "accepted"))
	r.awaitProgress()
	require.NoError(t, leaving.Start())
	r.verify()
}
