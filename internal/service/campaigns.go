package service

import (
	"context"
	"strings"
	"time"

	"hongbao/internal/access"
	"hongbao/internal/apierr"
	"hongbao/internal/campaign"
	"hongbao/internal/ledger"
	"hongbao/internal/packet"
)

// CreateCampaign makes a campaign with its rounds, and takes the money for its prizes.
func (s *Service) CreateCampaign(ctx context.Context, in campaign.Input) (*campaign.Campaign, error) {
	caller, err := callerAtLeast(ctx, access.Operator)
	if err != nil {
		return nil, err
	}
	senderID, err := payer(caller, in.SenderID, in.Funding)
	if err != nil {
		return nil, err
	}
	draft, err := campaign.NewDraft(senderID, in)
	if err != nil {
		return nil, err
	}
	stocked, err := s.addStock(ctx, caller, draft)
	return stocked.Campaign, err
}

// payer is the sender of a new packet or campaign, if the caller may act for them and fund it so.
func payer(caller *access.Caller, named *string, funding packet.Funding) (string, error) {
	senderID, err := caller.ActsFor("senderId", named)
	if err != nil {
		return "", err
	}
	return senderID, mayFund(caller, funding)
}

// mayFund keeps all but the service from making money.
func mayFund(caller *access.Caller, funding packet.Funding) error {
	if funding == packet.External && !caller.IsService() {
		return apierr.Forbid("funding", "EXTERNAL takes a service token")
	}
	return nil
}

// AddRound adds a round to a campaign.
func (s *Service) AddRound(ctx context.Context, in campaign.AddRoundInput) (*campaign.RoundView, error) {
	c, err := s.Campaign(ctx, in.CampaignID)
	if c == nil {
		return nil, orNotFound(err, campaign.ErrNotFound)
	}
	caller, err := sponsor(ctx, c)
	if err != nil {
		return nil, err
	}
	draft, err := campaign.NewRoundDraft(c, in)
	if err != nil {
		return nil, err
	}
	stocked, err := s.addStock(ctx, caller, draft)
	if err != nil {
		return nil, err
	}
	_, number, _ := campaign.ParseRoundID(stocked.ID)
	return stocked.Campaign.Round(number), nil
}

// TopUp adds shares to a prize.
func (s *Service) TopUp(ctx context.Context, in campaign.TopUpInput) (*campaign.PrizeView, error) {
	prize, err := s.Prize(ctx, in.PrizeID)
	if prize == nil {
		return nil, orNotFound(err, campaign.ErrPrizeNotFound)
	}
	caller, err := sponsor(ctx, prize.Campaign)
	if err != nil {
		return nil, err
	}
	draft, err := campaign.NewTopUpDraft(prize, in)
	if err != nil {
		return nil, err
	}
	stocked, err := s.addStock(ctx, caller, draft)
	if err != nil {
		return nil, err
	}
	_, round, number, _ := campaign.ParsePrizeID(stocked.ID)
	return stocked.Campaign.Prize(round, number), nil
}

// sponsor is a caller who may put more of the sender's money into the campaign.
func sponsor(ctx context.Context, c *campaign.Campaign) (*access.Caller, error) {
	caller, err := access.CallerOf(ctx)
	switch {
	case err != nil || caller.IsService():
		return caller, err
	case caller.Subject != c.SenderID || caller.Role == access.Reader:
		return nil, apierr.Errorf(apierr.Forbidden, "only the campaign's sender or the service adds to its prizes")
	default:
		return caller, mayFund(caller, c.Funding)
	}
}

func (s *Service) addStock(ctx context.Context, caller *access.Caller, draft *campaign.Draft) (ledger.Stocked, error) {
	draft.Actor, draft.ByStaff = caller.Subject, caller.IsStaff()
	return s.Ledger.AddStock(ctx, draft)
}

// PauseCampaign stops everyone from winning.
func (s *Service) PauseCampaign(ctx context.Context, id string, reason *string) (*campaign.Campaign, error) {
	return s.changeCampaign(ctx, ledger.PauseCampaign, "pauseCampaign", id, reason)
}

// ResumeCampaign undoes PauseCampaign.
func (s *Service) ResumeCampaign(ctx context.Context, id string, reason *string) (*campaign.Campaign, error) {
	return s.changeCampaign(ctx, ledger.ResumeCampaign, "resumeCampaign", id, reason)
}

// EndCampaign closes every round for good, and refunds what is left.
func (s *Service) EndCampaign(ctx context.Context, id string, reason *string) (*campaign.Campaign, error) {
	return s.changeCampaign(ctx, ledger.EndCampaign, "endCampaign", id, reason)
}

func (s *Service) changeCampaign(ctx context.Context, kind ledger.ClaimKind, mutation, id string, reason *string) (*campaign.Campaign, error) {
	action, err := s.newAction(ctx, access.Operator, mutation, strings.TrimSpace(id), reason)
	if err != nil {
		return nil, err
	}
	c, err := s.Campaign(ctx, id)
	if c == nil {
		return nil, orNotFound(err, campaign.ErrNotFound)
	}
	return s.Queues.ChangeCampaign(ctx, kind, c, 0, action)
}

// CancelRound closes a round and refunds what is left of it.
func (s *Service) CancelRound(ctx context.Context, id string, reason *string) (*campaign.RoundView, error) {
	action, err := s.newAction(ctx, access.Operator, "cancelRound", strings.TrimSpace(id), reason)
	if err != nil {
		return nil, err
	}
	round, err := s.Round(ctx, id)
	if round == nil {
		return nil, orNotFound(err, campaign.ErrRoundNotFound)
	}
	c, err := s.Queues.ChangeCampaign(ctx, ledger.CancelRound, round.Campaign, round.Number, action)
	if err != nil {
		return nil, err
	}
	return c.Round(round.Number), nil
}

// visibleCampaign is the campaign as it is now, or nil if the caller may not see it.
func (s *Service) visibleCampaign(ctx context.Context, id campaign.ID) (*campaign.Campaign, error) {
	caller, err := access.CallerOf(ctx)
	if err != nil {
		return nil, err
	}
	found, err := s.Catalog.Campaigns(ctx, time.Now(), id)
	switch {
	case err != nil:
		return nil, err
	case found[0] == nil:
		return nil, ifArchived(s, "id", id)
	case !found[0].VisibleTo(caller):
		return nil, nil
	}
	return found[0], nil
}
