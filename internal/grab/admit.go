package grab

import (
	"context"
	"time"

	"hongbao/internal/gate"
	"hongbao/internal/ledger"
	"hongbao/internal/packet"
)

// admitPause lets a batch gather while commits are behind. Redis would otherwise be asked about each grab alone.
const admitPause = 4 * time.Millisecond

// admitGrabs works on one batch while the ledger has the last. It passes on every grab, so that losers stay behind winners.
func (q *Queues) admitGrabs(ctx context.Context, jobs []*Pending) {
	q.admit(ctx, jobs)
	if behind := q.commits.HandOver(maxBatch, jobs...); behind {
		time.Sleep(admitPause)
	}
}

// admit asks Redis who wins, and routes the tasks that were bound for it.
func (q *Queues) admit(ctx context.Context, jobs []*Pending) {
	type place struct {
		task     *task
		verdicts *[]gate.Verdict
		index    int
	}
	places := make([]place, 0, len(jobs))
	var crowds []gate.Crowd
	byPacket, byRound := map[packet.ID]*gate.PacketCrowd{}, map[string]*gate.RoundCrowd{}
	now := q.db.Now()
	for _, job := range jobs {
		switch t := &job.In; {
		case t.route != toGate:
		case t.Kind == ledger.Grab:
			crowd := byPacket[t.Packet.ID]
			if crowd == nil {
				crowd = &gate.PacketCrowd{Packet: q.catalog.Learn(t.Packet)}
				byPacket[t.Packet.ID], crowds = crowd, append(crowds, crowd)
			}
			places = append(places, place{t, &crowd.Verdicts, len(crowd.UserIDs)})
			crowd.UserIDs = append(crowd.UserIDs, t.UserID)
		default:
			id := t.Campaign.Rounds[t.Draw.Round].ID
			crowd := byRound[id]
			if crowd == nil {
				crowd = q.gate.RoundCrowd(t.Campaign.Round(t.Draw.Round), now)
				byRound[id], crowds = crowd, append(crowds, crowd)
			}
			places = append(places, place{t, &crowd.Verdicts, len(crowd.Hits)})
			crowd.Hits = append(crowd.Hits, gate.Hit{Attempt: t.Draw.Attempt, Usage: t.History.Usage})
		}
	}
	if len(crowds) == 0 {
		return
	}

	q.gate.Admit(ctx, crowds)

	for _, p := range places {
		verdict := (*p.verdicts)[p.index]
		p.task.route, p.task.Newcomer = q.routeFor(verdict, p.task), verdict == gate.Admitted
	}
}

func (q *Queues) routeFor(verdict gate.Verdict, t *task) route {
	switch verdict {
	case gate.Admitted:
		return toLedger
	case gate.Missed:
		return missed
	case gate.Repeat:
		if t.Kind == ledger.Draw { // its review found no outcome
			return toLedger
		}
		return mayRepeat
	case gate.NoStock:
		if !q.distrustsNoStock(t) {
			return awaitsOthers
		}
	case gate.Unknown:
	}
	q.metrics.BypassedGrabs.Inc()
	return toLedger
}

// distrustsNoStock reports whether the commits that Redis counts on are overdue.
func (q *Queues) distrustsNoStock(t *task) bool {
	if t.Kind == ledger.Draw {
		return !t.stillAwaits(q.db.Now())
	}
	_, stranded := q.stranded.Get(t.Packet.ID)
	return stranded
}
