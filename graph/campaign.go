package graph

import (
	"context"

	"hongbao/graph/model"
	"hongbao/internal/campaign"
	"hongbao/internal/packet"
	"hongbao/internal/service"
)

func (r mutationResolver) CreateCampaign(ctx context.Context, input campaign.Input) (*campaign.Campaign, error) {
	return r.service.CreateCampaign(ctx, input)
}

func (r mutationResolver) AddRound(ctx context.Context, input campaign.AddRoundInput) (*campaign.RoundView, error) {
	return r.service.AddRound(ctx, input)
}

func (r mutationResolver) TopUpPrize(ctx context.Context, input campaign.TopUpInput) (*campaign.PrizeView, error) {
	return r.service.TopUp(ctx, input)
}

func (r mutationResolver) PauseCampaign(ctx context.Context, id string, reason *string) (*campaign.Campaign, error) {
	return r.service.PauseCampaign(ctx, id, reason)
}

func (r mutationResolver) ResumeCampaign(ctx context.Context, id string, reason *string) (*campaign.Campaign, error) {
	return r.service.ResumeCampaign(ctx, id, reason)
}

func (r mutationResolver) CancelRound(ctx context.Context, id string, reason *string) (*campaign.RoundView, error) {
	return r.service.CancelRound(ctx, id, reason)
}

func (r mutationResolver) EndCampaign(ctx context.Context, id string, reason *string) (*campaign.Campaign, error) {
	return r.service.EndCampaign(ctx, id, reason)
}

func (r mutationResolver) Draw(ctx context.Context, input service.DrawInput) (*campaign.DrawResult, error) {
	return r.service.Draw(ctx, input)
}

func (r mutationResolver) DrawMany(ctx context.Context, inputs []service.DrawInput) ([]*campaign.DrawResult, error) {
	answers, err := r.service.DrawMany(ctx, inputs)
	return resultsOf(ctx, answers), err
}

func (r queryResolver) Campaign(ctx context.Context, id string) (*campaign.Campaign, error) {
	return r.service.Campaign(ctx, id)
}

func (r queryResolver) Campaigns(ctx context.Context, state *campaign.State, first *int, after *string) (*model.CampaignConnection, error) {
	return r.service.Campaigns(ctx, state, service.Paging{First: first, After: after})
}

func (r subscriptionResolver) CampaignUpdated(ctx context.Context, id string) (<-chan *campaign.Campaign, error) {
	return openStream(ctx, r.service.WatchCampaign, id)
}

func (r campaignResolver) Rounds(_ context.Context, c *campaign.Campaign, first *int, after *string) (*model.RoundConnection, error) {
	return r.service.Rounds(c, service.Paging{First: first, After: after})
}

func (r campaignResolver) MyRecords(ctx context.Context, c *campaign.Campaign, userID *string, first *int, after *string) (*model.RecordConnection, error) {
	return r.service.Wins(ctx, c, userID, service.Paging{First: first, After: after})
}

func (r campaignResolver) Totals(ctx context.Context, c *campaign.Campaign) ([]campaign.Total, error) {
	return r.service.Totals(ctx, c), nil
}

func (r roundResolver) MyNextAttempt(ctx context.Context, round *campaign.RoundView, userID *string) (*int, error) {
	return r.service.NextAttempt(ctx, round, userID)
}

func (r prizeResolver) WonAmount(ctx context.Context, prize *campaign.PrizeView) (*int64, error) {
	return r.service.PrizeWonAmount(ctx, prize), nil
}

func (r prizeResolver) RemainingAmount(ctx context.Context, prize *campaign.PrizeView) (*int64, error) {
	return r.service.PrizeRemainingAmount(ctx, prize), nil
}

func (r prizeResolver) ReleasedCount(ctx context.Context, prize *campaign.PrizeView) (*int, error) {
	return r.service.PrizeReleasedCount(ctx, prize), nil
}

func (r prizeResolver) Records(ctx context.Context, prize *campaign.PrizeView, first *int, after *string) (*model.RecordConnection, error) {
	return r.service.PrizeRecords(ctx, prize, service.Paging{First: first, After: after})
}

func (r packetResolver) Prize(ctx context.Context, p *packet.Packet) (*campaign.PrizeView, error) {
	return r.service.PrizeOf(ctx, p, arrivalOf(ctx))
}

func (r recordResolver) Prize(ctx context.Context, record *packet.Record) (*campaign.PrizeView, error) {
	return r.service.PrizeOf(ctx, record.Packet, arrivalOf(ctx))
}

func (r recordResolver) Code(ctx context.Context, record *packet.Record) (*string, error) {
	return r.service.Code(ctx, record)
}
