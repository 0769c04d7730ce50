package main

import (
	"context"
	"crypto/rand"
	"strconv"

	"hongbao/bench/rival/graph"
)

type resolver struct{ design design }

func (r resolver) Query() graph.QueryResolver       { return r }
func (r resolver) Mutation() graph.MutationResolver { return r }

func (r resolver) SendPacket(ctx context.Context, input graph.SendPacketInput) (*graph.Packet, error) {
	packet := &graph.Packet{ID: rand.Text(), RemainingCount: input.Count, RemainingAmount: input.TotalAmount}
	return packet, r.design.send(ctx, packet.ID, input.TotalAmount, input.Count)
}

func (r resolver) GrabPacket(ctx context.Context, input graph.GrabPacketInput) (*graph.GrabResult, error) {
	grab, err := r.design.grab(ctx, input.PacketID, userOf(ctx))
	if err != nil {
		return nil, err
	}
	result := &graph.GrabResult{Status: grab.status}
	if grab != soldOut {
		result.Record = &graph.Record{ID: input.PacketID + strconv.Itoa(grab.seat), Seat: grab.seat, Amount: grab.amount}
	}
	return result, nil
}

func (r resolver) Packet(ctx context.Context, id string) (*graph.Packet, error) {
	return r.design.packet(ctx, id)
}

func (r resolver) Wallet(ctx context.Context) (*graph.Wallet, error) {
	balance, err := r.design.balance(ctx, userOf(ctx))
	return &graph.Wallet{Balance: balance}, err
}
