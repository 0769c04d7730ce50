package graph

import (
	"context"

	"hongbao/graph/model"
	"hongbao/internal/packet"
	"hongbao/internal/service"
)

func (r mutationResolver) Deposit(ctx context.Context, input packet.TransferInput) (*packet.Entry, error) {
	return r.service.Transfer(ctx, packet.DepositEntry, input)
}

func (r mutationResolver) Withdraw(ctx context.Context, input packet.TransferInput) (*packet.Entry, error) {
	return r.service.Transfer(ctx, packet.WithdrawalEntry, input)
}

func (r queryResolver) Wallet(ctx context.Context, userID *string, currency string) (*packet.Wallet, error) {
	return r.service.Wallet(ctx, userID, currency)
}

func (r queryResolver) Summary(ctx context.Context, userID *string, currency string, period *packet.Period) (*packet.Summary, error) {
	return r.service.Summary(ctx, userID, currency, period)
}

func (r walletResolver) Entries(ctx context.Context, wallet *packet.Wallet, period *packet.Period, first *int, after *string) (*model.EntryConnection, error) {
	return r.service.Entries(ctx, wallet, period, service.Paging{First: first, After: after})
}
