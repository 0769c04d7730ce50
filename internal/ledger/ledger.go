// Package ledger is the only writer of money and events. Each transaction is right
// by itself, whatever Redis said, and may be repeated.
//
// All take their locks in one order: restrictions, campaigns, packets, wallets and then
// idempotency keys, each sorted.
package ledger

import (
	"context"
	"errors"
	"sync/atomic"
	"time"

	"hongbao/internal/batch"
	"hongbao/internal/campaign"
	"hongbao/internal/money"
	"hongbao/internal/packet"
	"hongbao/internal/store"
)

// ErrAgain means that nothing was done, and that a later batch may do it.
var ErrAgain = errors.New("try again in a later batch")

// AgainPause is how long a request stays out of its queue after ErrAgain.
const AgainPause = 20 * time.Millisecond

// Verdict is the answer to one part of a batch. It holds only once the batch has committed.
type Verdict[T any] struct {
	Value T
	Err   error
}

// Ledger writes to one database.
type Ledger struct {
	db               *store.DB
	memory           Memory
	readUntil        atomic.Int64 // in Unix nanoseconds; no batch is settled from memory before it
	settler          *writer
	administrator    *writer
	sends            *batch.Queue[*packet.Draft, *packet.Packet]
	transfers        *batch.Queue[money.Transfer, *money.Entry]
	stocks           *batch.Queue[*campaign.Draft, Stocked]
	revocations      *batch.Queue[RevokeRequest, Revoked]
	chores, erasures *batch.Queue[chore, struct{}] // an erasure may be long, and a block must not wait for it
	numbering        *batch.Queue[struct{}, struct{}]
}

// Announcer hears of what keyed mutations have committed, whether or not their callers still wait.
type Announcer interface {
	Sent(*packet.Packet)
	CampaignChanged(*campaign.Campaign)
}

// New starts a ledger.
func New(db *store.DB, memory Memory, announcer Announcer) *Ledger {
	numberer := &writer{db: db, name: "number"}
	return &Ledger{
		db:            db,
		memory:        memory,
		settler:       &writer{db: db, name: "settle"},
		sends:         sending(announcer.Sent).start(db),
		stocks:        stocking(announcer.CampaignChanged).start(db),
		transfers:     transferring.start(db),
		revocations:   revoking(announcer.CampaignChanged).start(db),
		administrator: &writer{db: db, name: "administer"},
		chores:        startChores(),
		erasures:      startChores(),
		numbering: batch.NewLoader(batch.Capacity, func(ctx context.Context, asks []struct{}) ([]struct{}, error) {
			return asks, numberEvents(ctx, numberer)
		}),
	}
}

// Close finishes what is queued.
func (l *Ledger) Close() {
	l.sends.Close()
	l.transfers.Close()
	l.stocks.Close()
	l.revocations.Close()
	l.chores.Close()
	l.erasures.Close()
	l.numbering.Close()
}

// Waiting is the number of keyed mutations in the queues.
func (l *Ledger) Waiting() int {
	return l.sends.Len() + l.transfers.Len() + l.stocks.Len() + l.revocations.Len()
}
