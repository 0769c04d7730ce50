package grab

import (
	"context"
	"errors"
	"time"

	"hongbao/internal/batch"
	"hongbao/internal/ledger"
)

// lockedPause is how long a ticket whose packet was locked stays out of the queue.
const lockedPause = 20 * time.Millisecond

// commit settles the tickets that are bound for the ledger, then sends the rest to review.
// Redis and the ledger share each batch: a queue of its own would keep Redis busy
// with small ones, to no gain.
func (d *Desk) commit(ctx context.Context, jobs []*Pending) {
	d.admit(ctx, jobs)
	var writers, readers []*Pending
	for _, job := range jobs {
		if job.In.route == toLedger {
			writers = append(writers, job)
		} else {
			readers = append(readers, job)
		}
	}
	if len(writers) > 0 {
		d.settle(ctx, d.commits, writers)
	}
	d.reviews.Push(readers...)
}

// settle answers tickets from the ledger, but sends those whose packets are locked back to their queue.
func (d *Desk) settle(ctx context.Context, from *queue, jobs []*Pending) {
	claims := make([]ledger.Claim, len(jobs))
	// While some packet is known to be stuck, waiting for locks would hold up its neighbours.
	skipLocked := false
	for i, job := range jobs {
		claims[i] = ledger.Claim{Terms: job.In.Packet.Terms, UserID: job.In.UserID, Cancel: job.In.cancel, Newcomer: job.In.newcomer}
		skipLocked = skipLocked || job.In.locked
	}
	settlement, err := d.ledger.Settle(ctx, claims, skipLocked)
	if err != nil {
		batch.Fail(err, jobs...)
		return
	}

	// Before the answers, so that a caller's next request finds this state.
	d.announce(settlement.Packets)
	var again []*Pending
	grabs := 0
	for i, verdict := range settlement.Verdicts {
		job := jobs[i]
		if errors.Is(verdict.Err, ledger.ErrAgain) {
			job.In.locked, again = true, append(again, job)
			continue
		}
		if job.In.UserID != "" {
			grabs++
		}
		job.Finish(verdict.Value, verdict.Err)
	}
	if grabs > 0 {
		d.metrics.BatchSize.Observe(float64(grabs))
	}
	from.PushAfter(lockedPause, again...)
}
