// Package service is the use cases. It alone decides who may do and see what,
// whichever transport a call came by.
package service

import (
	"context"

	"hongbao/internal/auth"
	"hongbao/internal/catalog"
	"hongbao/internal/gate"
	"hongbao/internal/grab"
	"hongbao/internal/ledger"
	"hongbao/internal/live"
	"hongbao/internal/metrics"
	"hongbao/internal/packet"
	"hongbao/internal/store"
)

// Service acts for the caller that a context carries.
type Service struct {
	DB      *store.DB
	Catalog *catalog.Catalog
	Ledger  *ledger.Ledger
	Desk    *grab.Desk
	Guesses *gate.Guesses
	Hub     *live.Hub
	Metrics *metrics.Metrics
}

// actingUser is the user that a call is for, given the argument that may name one.
func actingUser(ctx context.Context, field string, named *string) (string, error) {
	caller, err := auth.CallerOf(ctx)
	if err != nil {
		return "", err
	}
	return caller.ActsFor(field, named)
}

func mustBeService(ctx context.Context) error {
	caller, err := auth.CallerOf(ctx)
	if err != nil {
		return err
	}
	return caller.MustBeService()
}

func cleanOptionalCurrency(typed *string) (*string, error) {
	if typed == nil {
		return nil, nil
	}
	currency, err := packet.CleanCurrency(*typed)
	return &currency, err
}

// Paging is a listing's `first` and `after`, as asked.
type Paging struct {
	First *int
	After *string
}

// DefaultPageSize stands in for an explicit null, which the schema's defaults do not cover.
const DefaultPageSize = 20

func (p Paging) window(listing packet.Listing, period *packet.Period) (packet.Window, error) {
	if err := period.Check(); err != nil {
		return packet.Window{}, err
	}
	if p.First == nil {
		return packet.NewWindow(listing, DefaultPageSize, p.After)
	}
	return packet.NewWindow(listing, *p.First, p.After)
}
