package service

import (
	"cmp"
	"context"
	"strings"

	"hongbao/internal/access"
	"hongbao/internal/apierr"
	"hongbao/internal/check"
	"hongbao/internal/live"
	"hongbao/internal/packet"
	"hongbao/internal/paging"
	"hongbao/internal/store"
)

// Send makes a packet.
func (s *Service) Send(ctx context.Context, in packet.SendInput) (*packet.Packet, error) {
	caller, err := player(ctx)
	if err != nil {
		return nil, err
	}
	senderID, err := payer(caller, in.SenderID, in.Funding)
	if err != nil {
		return nil, err
	}
	draft, err := packet.NewDraft(senderID, in)
	if err != nil {
		return nil, err
	}
	draft.Actor, draft.ByStaff = caller.Subject, caller.IsStaff()
	if draft.GroupID != "" { // one who has left the group since may still repeat their send
		draft.Refusal = caller.MustReach(draft.GroupID)
	}
	return s.Ledger.Send(ctx, draft)
}

// Cancel closes a packet and refunds what is left.
func (s *Service) Cancel(ctx context.Context, id string, reason *string) (*packet.Packet, error) {
	action, err := s.newAction(ctx, access.Operator, "cancelPacket", strings.TrimSpace(id), reason)
	if err != nil {
		return nil, err
	}
	p, err := s.existingPacket(ctx, id)
	if err != nil || p.Closed() {
		return p, err
	}
	if p.IsStock() {
		return nil, apierr.Invalid("id", "names a prize's packet, which closes with its round: use cancelRound")
	}
	return s.Queues.Cancel(ctx, p, action)
}

// Packet is the packet as it is now, or nil if the caller may not see it.
func (s *Service) Packet(ctx context.Context, text string) (*packet.Packet, error) {
	caller, err := access.CallerOf(ctx)
	if err != nil {
		return nil, err
	}
	id, _ := packet.ParseID(text)
	p, err := s.currentPacket(ctx, id)
	if p == nil {
		return nil, cmp.Or(err, ifArchived(s, "id", id))
	}
	if !p.VisibleTo(caller) {
		if share, err := s.shareOf(ctx, p, caller.Subject); share == nil {
			return nil, err
		}
	}
	return p, nil
}

func (s *Service) currentPacket(ctx context.Context, id packet.ID) (*packet.Packet, error) {
	packets, err := s.Catalog.Current(ctx, id)
	if err != nil {
		return nil, err
	}
	return packets[0], nil
}

func (s *Service) existingPacket(ctx context.Context, id string) (*packet.Packet, error) {
	p, err := s.Packet(ctx, id)
	if p == nil {
		return nil, orNotFound(err, packet.ErrNotFound)
	}
	return p, nil
}

// GrabbedAmount is how much has been won of a packet. Of a prize's that has not closed, a
// player is told only their own: the rest would tell them the size of the coming shares.
func (s *Service) GrabbedAmount(ctx context.Context, p *packet.Packet) (int64, error) {
	if !p.IsStock() || p.Closed() || seesAmounts(ctx, p.SenderID) {
		return p.GrabbedAmount, nil
	}
	userID, err := readingUser(ctx, nil)
	if err != nil {
		return 0, err
	}
	return s.Catalog.AmountWon(ctx, store.Claimant{Packet: p, UserID: userID})
}

// RemainingAmount is the money still in a packet, as far as GrabbedAmount tells.
func (s *Service) RemainingAmount(ctx context.Context, p *packet.Packet) (int64, error) {
	grabbed, err := s.GrabbedAmount(ctx, p)
	return p.TotalAmount - p.RefundedAmount - grabbed, err
}

// Packets lists packets: for a user, those of one of their groups or else those that they sent.
func (s *Service) Packets(ctx context.Context, filter packet.Filter, asked Paging) (*paging.Page[packet.Packet], error) {
	caller, err := access.CallerOf(ctx)
	if err != nil {
		return nil, err
	}
	if filter, err = allowedFilter(caller, filter); err != nil {
		return nil, err
	}
	window, err := asked.window(paging.Packets, filter.Period)
	if err != nil {
		return nil, err
	}
	return s.DB.Packets(ctx, filter, window)
}

func allowedFilter(caller *access.Caller, filter packet.Filter) (_ packet.Filter, err error) {
	if filter.Currency, err = cleanOptionalCurrency(filter.Currency); err != nil {
		return filter, err
	}
	if filter.SenderID != nil {
		if err := check.Name("senderId", *filter.SenderID); err != nil {
			return filter, err
		}
	}
	if filter.GroupID != nil {
		return filter, caller.MustReach(*filter.GroupID)
	}
	if !caller.IsStaff() {
		_, err = caller.ReadsFor("senderId", filter.SenderID)
		filter.SenderID = &caller.Subject
	}
	return filter, err
}

// IdempotencyKey is the packet's key, or nil for anyone but its sender and staff.
func (s *Service) IdempotencyKey(ctx context.Context, p *packet.Packet) (*string, error) {
	caller, err := access.CallerOf(ctx)
	if err != nil || !caller.Oversees(p.SenderID) {
		return nil, err
	}
	return &p.IdempotencyKey, nil
}

// Watch streams a packet's states until it closes.
func (s *Service) Watch(ctx context.Context, id string) (*live.Feed[packet.Packet], error) {
	p, err := s.existingPacket(ctx, id)
	if err != nil {
		return nil, err
	}
	return s.Hub.Watch(ctx, p), nil
}

// WatchGroup streams the packets sent to a group.
func (s *Service) WatchGroup(ctx context.Context, groupID string) (*live.Feed[packet.Packet], error) {
	caller, err := access.CallerOf(ctx)
	if err == nil {
		err = caller.MustReach(groupID)
	}
	if err != nil {
		return nil, err
	}
	return s.Hub.WatchGroup(ctx, groupID), nil
}

// Events reads the feed.
func (s *Service) Events(ctx context.Context, asked Paging) (*paging.Page[packet.Event], error) {
	if _, err := callerAtLeast(ctx, access.Reader); err != nil {
		return nil, err
	}
	window, err := asked.window(paging.Events, nil)
	if err != nil {
		return nil, err
	}
	return s.Ledger.Events(ctx, window)
}
