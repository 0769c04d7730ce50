package grab

import (
	"cmp"
	"context"
	"time"

	"hongbao/internal/batch"
	"hongbao/internal/packet"
	"hongbao/internal/store"
)

const (
	// othersWait is how long other servers get to commit the shares that they
	// were admitted to. It is paid once for a packet, and only after a fault.
	othersWait  = time.Second
	othersPause = 5 * time.Millisecond
)

// review answers tickets without writing. It reads the packet first and the
// record second: the other order could tell a winner SOLD_OUT.
func (d *Desk) review(ctx context.Context, jobs []*Pending) {
	packets := make([]*packet.Packet, len(jobs))
	for i, job := range jobs {
		packets[i] = d.catalog.Learn(job.In.Packet)
	}
	packets, err := d.catalog.Refresh(ctx, packets...)
	if err != nil {
		batch.Fail(err, jobs...)
		return
	}

	now := time.Now()
	var waiting, ready []*Pending
	var seekers []store.Seeker
	for i, job := range jobs {
		job.In.Packet = packets[i]
		if job.In.keepsWaiting(now) {
			waiting = append(waiting, job)
		} else {
			ready, seekers = append(ready, job), append(seekers, store.Seeker{Packet: packets[i], UserID: job.In.UserID})
		}
	}
	d.reviews.PushAfter(othersPause, waiting...)
	records, err := d.catalog.Records(ctx, seekers...)
	if err != nil {
		batch.Fail(err, ready...)
		return
	}

	var unresolved []*Pending
	for i, job := range ready {
		t := &job.In
		result := packet.GrabResult{Status: cmp.Or(t.Packet.Obstacle(now), t.Refusal), Record: records[i], Packet: t.Packet}
		if result.Record != nil {
			result.Status = packet.AlreadyGrabbed
		}
		switch {
		case result.Status != "":
			job.Finish(result, nil)
		case t.route == toReads: // it has opened since it was handed in
			t.route, unresolved = toGate, append(unresolved, job)
		default:
			if t.route == awaitsOthers {
				d.stranded.Set(t.Packet.ID, struct{}{})
				d.metrics.BypassedGrabs.Inc()
			}
			t.route, unresolved = toLedger, append(unresolved, job)
		}
	}
	d.commits.Push(unresolved...)
}

func (t *ticket) keepsWaiting(now time.Time) bool {
	if t.route != awaitsOthers || t.Packet.Closed() {
		return false
	}
	if t.patience.IsZero() {
		t.patience = now.Add(othersWait)
	}
	return now.Before(t.patience)
}
