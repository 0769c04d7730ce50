package faults

import (
	"context"
	"crypto/rand"
	"time"

	"github.com/stretchr/testify/require"

	"hongbao/test/api"
)

// subscribe opens a socket with one subscription, for the rest of the test.
func (r *trial) subscribe(ctx context.Context, server int, query string, vars api.Vars) *api.Socket {
	r.t.Helper()
	socket, err := r.server(server).asService().Dial(ctx)
	require.NoError(r.t, err)
	r.t.Cleanup(socket.Close)
	require.NoError(r.t, socket.Subscribe(ctx, "1", query, vars))
	return socket
}

// startWatching returns a socket that has been given the packet's present state.
func (r *trial) startWatching(ctx context.Context, server int, packet api.Packet) *api.Socket {
	r.t.Helper()
	socket := r.subscribe(ctx, server, api.PacketUpdated, api.Vars{"id": packet.ID})
	require.NoError(r.t, readUntil(ctx, socket, anyPacket))
	return socket
}

func anyPacket(api.Packet) bool { return true }

// readUntil reads packets until one is wanted, or until something else comes.
func readUntil(ctx context.Context, socket *api.Socket, wanted func(api.Packet) bool) error {
	for {
		message, err := socket.Next(ctx)
		if err != nil {
			return err
		}
		if packet, err := message.Packet(); err != nil || wanted(packet) {
			return err
		}
	}
}

// sendUntilHeard sends packets to a group until the socket delivers one. Nothing else tells when a
// subscription to packetSent has taken effect.
func (r *trial) sendUntilHeard(ctx context.Context, socket *api.Socket, server int, group string) error {
	heard := make(chan error, 1)
	go func() { heard <- readUntil(ctx, socket, anyPacket) }()
	for {
		select {
		case err := <-heard:
			return err
		case <-time.After(2 * pollInterval):
			r.send(ctx, server, groupPacket(group, rand.Text()))
		}
	}
}

func groupPacket(group, idempotencyKey string) api.SendInput {
	return api.SendInput{SenderID: "sender", GroupID: group, TotalAmount: 1, Count: 1, Funding: "EXTERNAL", IdempotencyKey: idempotencyKey}
}
