package service

import (
	"context"

	"hongbao/internal/auth"
	"hongbao/internal/packet"
)

// Send makes a packet.
func (s *Service) Send(ctx context.Context, in packet.SendInput) (*packet.Packet, error) {
	caller, err := auth.CallerOf(ctx)
	if err != nil {
		return nil, err
	}
	senderID, err := caller.ActsFor("senderId", in.SenderID)
	if err != nil {
		return nil, err
	}
	if in.Funding == packet.External && !caller.Service {
		return nil, &packet.Error{Code: packet.Forbidden, Field: "funding", Message: "EXTERNAL funding takes a service token"}
	}
	draft, err := packet.NewDraft(senderID, in)
	if err != nil {
		return nil, err
	}
	if draft.GroupID != "" { // one who has left the group since may still repeat their send
		draft.Refusal = caller.MustReach(draft.GroupID)
	}
	return s.Ledger.Send(ctx, draft)
}

// Cancel closes a packet and refunds what is left.
func (s *Service) Cancel(ctx context.Context, id string) (*packet.Packet, error) {
	if err := mustBeService(ctx); err != nil {
		return nil, err
	}
	p, err := s.existingPacket(ctx, id)
	if err != nil || p.Closed() {
		return p, err
	}
	return s.Desk.Cancel(ctx, p)
}

// Packet is the packet as it is now, or nil if the caller may not see it.
func (s *Service) Packet(ctx context.Context, text string) (*packet.Packet, error) {
	caller, err := auth.CallerOf(ctx)
	if err != nil {
		return nil, err
	}
	id, valid := packet.ParseID(text)
	if !valid {
		return nil, nil
	}
	p, err := s.Catalog.Current(ctx, id)
	if p == nil || err != nil {
		return nil, err
	}
	if !caller.Sees(p.Terms) {
		if share, err := s.shareOf(ctx, p, caller.Subject); share == nil {
			return nil, err
		}
	}
	return p, nil
}

func (s *Service) existingPacket(ctx context.Context, id string) (*packet.Packet, error) {
	p, err := s.Packet(ctx, id)
	if p == nil && err == nil {
		err = packet.ErrNoSuchPacket
	}
	return p, err
}

// Packets lists packets: for a user, those of one of their groups or else those that they sent.
func (s *Service) Packets(ctx context.Context, filter packet.Filter, paging Paging) (*packet.Page[packet.Packet], error) {
	caller, err := auth.CallerOf(ctx)
	if err != nil {
		return nil, err
	}
	if filter, err = allowedFilter(caller, filter); err != nil {
		return nil, err
	}
	window, err := paging.window(packet.PacketListing, filter.Period)
	if err != nil {
		return nil, err
	}
	return s.DB.Packets(ctx, filter, window)
}

func allowedFilter(caller *packet.Caller, filter packet.Filter) (_ packet.Filter, err error) {
	if filter.Currency, err = cleanOptionalCurrency(filter.Currency); err != nil {
		return filter, err
	}
	if filter.SenderID != nil {
		if err := packet.CheckName("senderId", *filter.SenderID); err != nil {
			return filter, err
		}
	}
	if filter.GroupID != nil {
		return filter, caller.MustReach(*filter.GroupID)
	}
	if !caller.Service {
		_, err = caller.ActsFor("senderId", filter.SenderID)
		filter.SenderID = &caller.Subject
	}
	return filter, err
}

// IdempotencyKey is the packet's key, or nil for anyone but its sender and the service.
func (s *Service) IdempotencyKey(ctx context.Context, p *packet.Packet) (*string, error) {
	caller, err := auth.CallerOf(ctx)
	if err != nil || !caller.Owns(p.SenderID) {
		return nil, err
	}
	return &p.IdempotencyKey, nil
}

// Watch streams a packet's states until it closes.
func (s *Service) Watch(ctx context.Context, id string) (<-chan *packet.Packet, error) {
	p, err := s.existingPacket(ctx, id)
	if err != nil {
		return nil, err
	}
	return s.Hub.Watch(ctx, p), nil
}

// WatchGroup streams the packets sent to a group.
func (s *Service) WatchGroup(ctx context.Context, groupID string) (<-chan *packet.Packet, error) {
	caller, err := auth.CallerOf(ctx)
	if err == nil {
		err = caller.MustReach(groupID)
	}
	if err != nil {
		return nil, err
	}
	return s.Hub.WatchGroup(ctx, groupID), nil
}

// Events reads the feed.
func (s *Service) Events(ctx context.Context, paging Paging) (*packet.Page[packet.Event], error) {
	if err := mustBeService(ctx); err != nil {
		return nil, err
	}
	window, err := paging.window(packet.EventListing, nil)
	if err != nil {
		return nil, err
	}
	return s.Ledger.Events(ctx, window)
}
