package grab

import (
	"context"
	"errors"

	"hongbao/internal/batch"
	"hongbao/internal/campaign"
	"hongbao/internal/ledger"
)

// commit settles the tasks that are bound for the ledger, then sends the rest to review.
func (q *Queues) commit(ctx context.Context, jobs []*Pending) {
	jobs = q.reviewDraws(ctx, jobs)
	q.admit(ctx, jobs) // draws, and the few grabs that a review has sent back
	var writers, readers, waiting []*Pending
	for _, job := range jobs {
		switch t := &job.In; {
		case t.route == toLedger:
			writers = append(writers, job)
		case t.Kind == ledger.Grab:
			readers = append(readers, job)
		case t.route == missed:
			q.answerDraw(job, campaign.DrawResult{Status: campaign.Missed})
		default:
			waiting = append(waiting, job)
		}
	}
	if len(writers) > 0 {
		q.settle(ctx, q.commits, writers)
	}
	q.reviews.Push(readers...)
	q.commits.PushAfter(othersPause, waiting...)
}

// settle answers tasks from the ledger, but sends those that need a locked row back to their queue.
func (q *Queues) settle(ctx context.Context, from *queue, jobs []*Pending) {
	claims := make([]ledger.Claim, len(jobs))
	for i, job := range jobs {
		claims[i] = job.In.Claim
	}
	settlement, err := q.ledger.Settle(ctx, claims)
	if err != nil {
		batch.Fail(err, jobs...)
		return
	}

	// Before the answers, so that a caller's next request finds this state.
	q.announcer.Changed(settlement.Packets)
	for _, c := range settlement.Campaigns {
		q.announcer.CampaignChanged(c)
	}
	// Answers go out at once. Holding them until the next commit is under way gains 3%, and delays them all.
	var again []*Pending
	contenders := 0
	for i, verdict := range settlement.Verdicts {
		job, kind := jobs[i], claims[i].Kind
		if errors.Is(verdict.Err, ledger.ErrAgain) {
			if kind != ledger.AdvancePacket && kind != ledger.AdvanceCampaign {
				again = append(again, job)
				continue
			}
			verdict.Err = nil // the next sweep finds it again, and this one need not wait
		}
		if kind == ledger.Grab || kind == ledger.Draw {
			contenders++
		}
		if kind == ledger.Draw && verdict.Err == nil {
			q.answerDraw(job, verdict.Value.Draw)
		} else {
			job.Finish(verdict.Value, verdict.Err)
		}
	}
	if contenders > 0 {
		q.metrics.BatchSize.Observe(float64(contenders))
	}
	from.PushAfter(ledger.AgainPause, again...)
	q.gate.Forget(settlement.Packets, settlement.ClosedRounds)
}
