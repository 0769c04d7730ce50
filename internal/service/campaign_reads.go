package service

import (
	"context"
	"slices"
	"time"

	"hongbao/internal/access"
	"hongbao/internal/campaign"
	"hongbao/internal/live"
	"hongbao/internal/packet"
	"hongbao/internal/paging"
	"hongbao/internal/store"
)

// Campaign is the campaign as it is now, or nil if the caller may not see it.
func (s *Service) Campaign(ctx context.Context, text string) (*campaign.Campaign, error) {
	id, _ := campaign.ParseID(text)
	return s.visibleCampaign(ctx, id)
}

// Round finds a round that the caller may see, or nil.
func (s *Service) Round(ctx context.Context, text string) (*campaign.RoundView, error) {
	id, number, _ := campaign.ParseRoundID(text)
	c, err := s.visibleCampaign(ctx, id)
	if c == nil {
		return nil, err
	}
	return c.Round(number), nil
}

// Prize finds a prize that the caller may see, or nil.
func (s *Service) Prize(ctx context.Context, text string) (*campaign.PrizeView, error) {
	id, round, number, _ := campaign.ParsePrizeID(text)
	c, err := s.visibleCampaign(ctx, id)
	if c == nil {
		return nil, err
	}
	return c.Prize(round, number), nil
}

// Campaigns lists all campaigns, for staff.
func (s *Service) Campaigns(ctx context.Context, state *campaign.State, asked Paging) (*paging.Page[campaign.Campaign], error) {
	if _, err := callerAtLeast(ctx, access.Reader); err != nil {
		return nil, err
	}
	window, err := asked.window(paging.Campaigns, nil)
	if err != nil {
		return nil, err
	}
	listed, err := s.DB.CampaignIDs(ctx, state, window)
	if err != nil {
		return nil, err
	}
	ids := make([]campaign.ID, len(listed.Edges))
	for i, edge := range listed.Edges {
		ids[i] = *edge.Node
	}
	campaigns, err := s.Catalog.Campaigns(ctx, time.Now(), ids...)
	page := &paging.Page[campaign.Campaign]{PageInfo: listed.PageInfo}
	for i, c := range campaigns {
		if c != nil {
			page.Edges = append(page.Edges, paging.Edge[campaign.Campaign]{Place: listed.Edges[i].Place, Node: c})
		}
	}
	return page, err
}

// WatchCampaign streams a campaign's states until it ends.
func (s *Service) WatchCampaign(ctx context.Context, id string) (*live.Feed[campaign.Campaign], error) {
	c, err := s.Campaign(ctx, id)
	if c == nil {
		return nil, orNotFound(err, campaign.ErrNotFound)
	}
	return s.Hub.WatchCampaign(ctx, c), nil
}

// Rounds lists a campaign's rounds in the order in which they open.
func (s *Service) Rounds(c *campaign.Campaign, asked Paging) (*paging.Page[campaign.RoundView], error) {
	window, err := asked.window(paging.Rounds, nil)
	if err != nil {
		return nil, err
	}
	var edges []paging.Edge[campaign.RoundView]
	for _, r := range c.Schedule() {
		place := paging.Cursor{Listing: paging.Rounds, AtMicros: r.OpensAt.UnixMicro(), Key: int64(r.Number)}
		if len(edges) <= window.First && (window.After == nil || place.Follows(*window.After)) {
			edges = append(edges, paging.Edge[campaign.RoundView]{Place: place, Node: c.Round(r.Number)})
		}
	}
	return paging.NewPage(window, edges), nil
}

// Wins lists what a user has won in a campaign that the caller sees.
func (s *Service) Wins(ctx context.Context, c *campaign.Campaign, named *string, asked Paging) (*paging.Page[packet.Record], error) {
	userID, err := readingUser(ctx, named)
	if err != nil {
		return nil, err
	}
	window, err := asked.window(paging.Records, nil)
	if err != nil {
		return nil, err
	}
	return s.DB.Wins(ctx, c, userID, window)
}

// NextAttempt is the attempt after the last that a user is known to have used, or nil if none is left.
func (s *Service) NextAttempt(ctx context.Context, round *campaign.RoundView, named *string) (*int, error) {
	userID, err := readingUser(ctx, named)
	if err != nil {
		return nil, err
	}
	if round.State == campaign.RoundClosed { // Redis soon forgets it
		return nil, nil
	}
	last, err := s.Gate.LastAttempt(ctx, round, userID)
	if err != nil || last >= round.AttemptsPerUser {
		return nil, err
	}
	return new(last + 1), nil
}

// seesAmounts reports whether the caller sees a campaign's running amounts, from
// which a player could tell the size of the coming shares.
func seesAmounts(ctx context.Context, senderID string) bool {
	caller, err := access.CallerOf(ctx)
	return err == nil && caller.Oversees(senderID)
}

// Totals is a campaign's money in each currency, or nil for a player.
func (s *Service) Totals(ctx context.Context, c *campaign.Campaign) []campaign.Total {
	if !seesAmounts(ctx, c.SenderID) {
		return nil
	}
	return append([]campaign.Total{}, c.SumTotals()...)
}

// PrizeWonAmount is how much of a prize has been won, or nil for a player.
func (s *Service) PrizeWonAmount(ctx context.Context, prize *campaign.PrizeView) *int64 {
	if !seesAmounts(ctx, prize.Campaign.SenderID) {
		return nil
	}
	return &prize.WonAmount
}

// PrizeRemainingAmount is what closing a prize's round would refund of it, or nil for a player.
func (s *Service) PrizeRemainingAmount(ctx context.Context, prize *campaign.PrizeView) *int64 {
	if !seesAmounts(ctx, prize.Campaign.SenderID) {
		return nil
	}
	if prize.Round().State == campaign.RoundClosed {
		return new(int64(0))
	}
	return new(prize.Amount - prize.WonAmount)
}

// PrizeReleasedCount is how many of a prize's shares have been let out, or nil for a player.
func (s *Service) PrizeReleasedCount(ctx context.Context, prize *campaign.PrizeView) *int {
	if !seesAmounts(ctx, prize.Campaign.SenderID) {
		return nil
	}
	return new(prize.ReleasedCount(s.Now()))
}

// PrizeRecords lists a prize's records in the order won, or nil for a player.
func (s *Service) PrizeRecords(ctx context.Context, prize *campaign.PrizeView, asked Paging) (*paging.Page[packet.Record], error) {
	window, err := asked.window(paging.Wins, nil)
	if err != nil || !seesAmounts(ctx, prize.Campaign.SenderID) {
		return nil, err
	}
	first := 0
	if window.After != nil {
		first = int(min(window.After.Key, int64(prize.WonCount))) + 1
	}
	end := min(first+window.First+1, prize.WonCount)
	var seats []seatRange
	for _, lot := range prize.LotsFrom(first) {
		from, to := max(first, lot.First), min(end, lot.First+lot.Count)
		if from >= to {
			break
		}
		seats = append(seats, seatRange{lot.ID, from - lot.First, to - from})
	}
	lists, err := s.recordsIn(ctx, seats)
	var edges []paging.Edge[packet.Record]
	for i, record := range slices.Concat(lists...) {
		edges = append(edges, paging.Edge[packet.Record]{Place: paging.Cursor{Listing: paging.Wins, Key: int64(first + i)}, Node: record})
	}
	return paging.NewPage(window, edges), err
}

// seatRange is a run of seats that are known to be taken.
type seatRange struct {
	packetID      packet.ID
	first, length int
}

func (s *Service) recordsIn(ctx context.Context, seats []seatRange) ([][]*packet.Record, error) {
	ids := make([]packet.ID, len(seats))
	for i, run := range seats {
		ids[i] = run.packetID
	}
	packets, err := s.Catalog.Current(ctx, ids...)
	if err != nil {
		return nil, err
	}
	spans := make([]store.Span, len(seats))
	for i, run := range seats {
		if packets[i] == nil || packets[i].GrabbedCount < run.first+run.length {
			return nil, errRestored
		}
		spans[i] = store.Span{Packet: packets[i], FirstSeat: run.first, Length: run.length}
	}
	return s.Catalog.Spans(ctx, spans...)
}

// PrizeOf is the prize whose stock a packet is, or nil. It misses nothing committed before asOf.
func (s *Service) PrizeOf(ctx context.Context, p *packet.Packet, asOf time.Time) (*campaign.PrizeView, error) {
	id, round, number, isPrize := campaign.ParsePrizeID(p.PrizeID)
	if !isPrize {
		return nil, nil
	}
	for _, asOf := range []time.Time{asOf, time.Now()} { // a subscription may be older than the round
		found, err := s.Catalog.Campaigns(ctx, asOf, id)
		if err != nil || found[0] == nil {
			return nil, err
		}
		if prize := found[0].Prize(round, number); prize != nil {
			return prize, nil
		}
	}
	return nil, nil
}

// Code is a record's coupon code, or nil for anyone but its winner and the service.
func (s *Service) Code(ctx context.Context, record *packet.Record) (*string, error) {
	caller, err := access.CallerOf(ctx)
	if err != nil || !record.Packet.IsStock() {
		return nil, err
	}
	if isWinner := !caller.IsStaff() && caller.Subject == record.UserID; !isWinner && !caller.IsService() {
		return nil, nil
	}
	if prize, err := s.PrizeOf(ctx, record.Packet, time.Time{}); prize == nil || !prize.HasCodes {
		return nil, err
	}
	return s.Catalog.Code(ctx, record)
}
