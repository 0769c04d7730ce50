package service

import (
	"cmp"
	"context"
	"slices"
	"time"

	"hongbao/internal/access"
	"hongbao/internal/apierr"
	"hongbao/internal/batch"
	"hongbao/internal/campaign"
	"hongbao/internal/grab"
	"hongbao/internal/packet"
	"hongbao/internal/staff"
)

// DrawInput is a draw as it was asked for.
type DrawInput struct {
	RoundID string
	Attempt int
	UserID  *string
	GroupID *string
}

// Draw makes one attempt at a round.
func (s *Service) Draw(ctx context.Context, in DrawInput) (*campaign.DrawResult, error) {
	return only(s.draw(ctx, []DrawInput{in}))
}

// DrawMany makes many attempts. Those at one campaign win in the order given.
func (s *Service) DrawMany(ctx context.Context, inputs []DrawInput) ([]Answer[campaign.DrawResult], error) {
	if err := checkBatch(ctx, len(inputs), "draws"); err != nil {
		return nil, err
	}
	return s.draw(ctx, inputs)
}

// drawing is a draw that has passed its checks.
type drawing struct {
	answer *Answer[campaign.DrawResult]
	// masked is the error to give in place of NOT_A_RECIPIENT. It goes that way
	// round so that a winner is still told of their share.
	masked error
}

func (s *Service) draw(ctx context.Context, inputs []DrawInput) ([]Answer[campaign.DrawResult], error) {
	caller, err := access.CallerOf(ctx)
	if err != nil {
		return nil, err
	}
	ctx, cancel := batch.Bound(ctx)
	defer cancel()
	ids, numbers := make([]campaign.ID, len(inputs)), make([]int, len(inputs))
	for i, in := range inputs {
		ids[i], numbers[i], _ = campaign.ParseRoundID(in.RoundID)
	}
	rounds, err := s.knownRounds(ctx, ids, numbers)
	if err != nil {
		return nil, err
	}

	userIDs := make([]string, len(inputs))
	for i, in := range inputs {
		userIDs[i] = *cmp.Or(in.UserID, &caller.Subject)
	}
	restrictions, err := s.Catalog.Restrictions(ctx, userIDs...)
	if err != nil {
		return nil, err
	}

	answers := make([]Answer[campaign.DrawResult], len(inputs))
	drawings := make([]drawing, 0, len(inputs))
	requests := make([]grab.DrawRequest, 0, len(inputs))
	for i, in := range inputs {
		d := drawing{answer: &answers[i]}
		request, err := d.check(caller, in, rounds[i], restrictions[i])
		if err != nil {
			answers[i].Err = orArchived(s, err, "roundId", ids[i])
		} else {
			drawings, requests = append(drawings, d), append(requests, request)
		}
	}

	var repeats []*Answer[campaign.DrawResult]
	for i, pending := range s.Queues.SubmitDraws(ctx, requests) {
		d := drawings[i]
		outcome, err := pending.Wait(ctx)
		switch result := outcome.Draw; {
		case err != nil:
			d.answer.Err = orArchived(s, err, "roundId", requests[i].Campaign.ID)
		case result.Status != campaign.AlreadyWon && !requests[i].Campaign.VisibleTo(caller):
			d.answer.Err = campaign.ErrRoundNotFound
		case result.Status == campaign.NotARecipient && d.masked != nil:
			d.answer.Err = d.masked
		default:
			d.answer.Result = &result
			if result.Status == campaign.AlreadyWon {
				repeats = append(repeats, d.answer)
			}
			s.Metrics.Draws.WithLabelValues(string(result.Status)).Inc()
		}
	}
	s.readEarlierWins(ctx, repeats)
	return answers, nil
}

// knownRounds finds a round of each campaign, or nil, in a state that may be out of date.
func (s *Service) knownRounds(ctx context.Context, ids []campaign.ID, numbers []int) ([]*campaign.RoundView, error) {
	rounds := make([]*campaign.RoundView, len(ids))
	find := func(asOf time.Time) error {
		campaigns, err := s.Catalog.Campaigns(ctx, asOf, ids...)
		for i, c := range campaigns {
			if c != nil {
				rounds[i] = c.Round(numbers[i])
			}
		}
		return err
	}
	if err := find(time.Time{}); err != nil || !slices.Contains(rounds, nil) {
		return rounds, err
	}
	return rounds, find(time.Now()) // another server may have added it
}

// check reads the input, rolls the attempt, and notes whether the user may win at all.
func (d *drawing) check(caller *access.Caller, in DrawInput, round *campaign.RoundView, restriction staff.Restriction) (request grab.DrawRequest, _ error) {
	userID, err := caller.ActsFor("userId", in.UserID)
	if err != nil {
		return request, err
	}
	if restriction.Erased {
		return request, staff.ErrErased
	}
	if in.Attempt < 1 {
		return request, apierr.Invalid("attempt", "must be at least 1: a user's taps in a round are numbered from 1")
	}
	if in.GroupID != nil {
		if err := caller.MustReach(*in.GroupID); err != nil {
			return request, err
		}
	}
	if round == nil {
		return request, campaign.ErrRoundNotFound
	}

	c := round.Campaign
	outside, masked := outsideGroup(caller, c.GroupID, in.GroupID)
	d.masked = masked
	insider := userID == c.SenderID || caller.IsStaff() && userID == caller.Subject // sees the running amounts
	return grab.DrawRequest{Campaign: c, Draw: campaign.Draw{
		Attempt: campaign.Attempt{Round: round.Number, UserID: userID, Number: in.Attempt},
		Hit:     round.Hits(userID, in.Attempt),
		Barred:  outside || insider || restriction.Blocked || c.ServiceOnly && !caller.IsService(),
	}}, nil
}

// readEarlierWins gives the answers that are ALREADY_WON their records.
func (s *Service) readEarlierWins(ctx context.Context, answers []*Answer[campaign.DrawResult]) {
	if len(answers) == 0 {
		return
	}
	seats := make([]seatRange, len(answers))
	for i, answer := range answers {
		id, seat, _ := packet.ParseRecordID(answer.Result.RecordID)
		seats[i] = seatRange{id, seat, 1}
	}
	records, err := s.recordsIn(ctx, seats)
	for i, answer := range answers {
		if err != nil {
			answer.Result, answer.Err = nil, err
		} else {
			answer.Result.Record = records[i][0]
		}
	}
}
