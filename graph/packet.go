package graph

import (
	"cmp"
	"context"

	"hongbao/graph/model"
	"hongbao/internal/packet"
	"hongbao/internal/service"
)

func (r mutationResolver) SendPacket(ctx context.Context, input packet.SendInput) (*packet.Packet, error) {
	return r.service.Send(ctx, input)
}

func (r mutationResolver) CancelPacket(ctx context.Context, id string, reason *string) (*packet.Packet, error) {
	return r.service.Cancel(ctx, id, reason)
}

func (r queryResolver) Packet(ctx context.Context, id string) (*packet.Packet, error) {
	return r.service.Packet(ctx, id)
}

func (r queryResolver) Packets(ctx context.Context, filter *packet.Filter, first *int, after *string) (*model.PacketConnection, error) {
	return r.service.Packets(ctx, *cmp.Or(filter, &packet.Filter{}), service.Paging{First: first, After: after})
}

func (r queryResolver) Events(ctx context.Context, first *int, after *string) (*model.EventConnection, error) {
	return r.service.Events(ctx, service.Paging{First: first, After: after})
}

func (r packetResolver) IdempotencyKey(ctx context.Context, p *packet.Packet) (*string, error) {
	return r.service.IdempotencyKey(ctx, p)
}

func (r packetResolver) GrabbedAmount(ctx context.Context, p *packet.Packet) (int64, error) {
	return r.service.GrabbedAmount(ctx, p)
}

func (r packetResolver) RemainingAmount(ctx context.Context, p *packet.Packet) (int64, error) {
	return r.service.RemainingAmount(ctx, p)
}

func (r subscriptionResolver) PacketUpdated(ctx context.Context, id string) (<-chan *packet.Packet, error) {
	return openStream(ctx, r.service.Watch, id)
}

func (r subscriptionResolver) PacketSent(ctx context.Context, groupID string) (<-chan *packet.Packet, error) {
	return openStream(ctx, r.service.WatchGroup, groupID)
}
