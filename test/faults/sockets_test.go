package faults

import (
	"context"
	"crypto/rand"
	"time"

	"hongbao/test/api"
)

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
	go func() { heard <- readUntil(ctx, socket, func(api.Packet) bool { return true }) }()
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
