package service

import (
	"context"

	"hongbao/internal/packet"
)

func account(ctx context.Context, named *string, currency string) (account packet.Account, err error) {
	if account.UserID, err = actingUser(ctx, "userId", named); err == nil {
		account.Currency, err = packet.CleanCurrency(currency)
	}
	return account, err
}

// Wallet reads a user's wallet.
func (s *Service) Wallet(ctx context.Context, named *string, currency string) (*packet.Wallet, error) {
	account, err := account(ctx, named, currency)
	if err != nil {
		return nil, err
	}
	return s.Catalog.Wallet(ctx, account)
}

// Entries lists the movements of a wallet that the caller sees.
func (s *Service) Entries(ctx context.Context, wallet *packet.Wallet, period *packet.Period, paging Paging) (*packet.Page[packet.Entry], error) {
	window, err := paging.window(packet.EntryListing, period)
	if err != nil {
		return nil, err
	}
	return s.DB.Entries(ctx, wallet, period, window)
}

// Summary totals a user's packets and shares.
func (s *Service) Summary(ctx context.Context, named *string, currency string, period *packet.Period) (*packet.Summary, error) {
	account, err := account(ctx, named, currency)
	if err == nil {
		err = period.Check()
	}
	if err != nil {
		return nil, err
	}
	return s.DB.Summary(ctx, account, period)
}

// Transfer makes a DepositEntry or a WithdrawalEntry.
func (s *Service) Transfer(ctx context.Context, kind packet.EntryKind, in packet.TransferInput) (*packet.Entry, error) {
	if err := mustBeService(ctx); err != nil {
		return nil, err
	}
	transfer, err := packet.NewTransfer(kind, in)
	if err != nil {
		return nil, err
	}
	return s.Ledger.Transfer(ctx, transfer)
}
