// Package grab takes grabs through two queues, each worked in batches:
//
//	commit (Redis admits, then the ledger writes) → review (reads only)
//
// Those whom Redis admits are answered by the commit. The rest ride behind them,
// so that by their review the packet is closed or their record is there.
package grab

import (
	"context"
	"time"

	"hongbao/internal/batch"
	"hongbao/internal/cache"
	"hongbao/internal/catalog"
	"hongbao/internal/gate"
	"hongbao/internal/ledger"
	"hongbao/internal/metrics"
	"hongbao/internal/packet"
	"hongbao/internal/store"
)

const (
	maxBatch    = 2000
	maxStranded = 10_000
)

// Request is a grab.
type Request struct {
	Packet *packet.Packet // in any committed state
	UserID string
	// Refusal is why the user may not have a share. It is the answer unless they
	// have one already or the packet's state comes first.
	Refusal packet.GrabStatus
}

// ticket is a request on its way through the queues.
type ticket struct {
	Request

	cancel   bool
	route    route
	newcomer bool      // Redis had not seen the user at this packet
	locked   bool      // its packet was locked by a stalled server
	patience time.Time // when a ticket that awaits others stops waiting
}

type route byte

const (
	toLedger     route = iota
	toGate             // may win
	toReads            // cannot win
	mayRepeat          // admitted before: has a record, or else goes to the ledger
	awaitsOthers       // found no stock: the packet is about to close, or else it goes to the ledger
)

// Pending is a grab that has been handed in.
type Pending = batch.Job[ticket, packet.GrabResult]

type queue = batch.Queue[ticket, packet.GrabResult]

// Desk is where a server's grabs, cancellations and expiries are handed in.
type Desk struct {
	gate     *gate.Gate
	ledger   *ledger.Ledger
	catalog  *catalog.Catalog
	announce func([]*packet.Packet)
	metrics  *metrics.Metrics

	commits, reviews *queue
	// changes is openings, expiries and cancellations, which must not wait behind a crowd.
	changes *queue
	// stranded is the packets of which Redis has lost shares.
	stranded *cache.Cache[packet.ID, struct{}]
}

// NewDesk starts a desk. It calls announce with packets' states after each commit.
func NewDesk(g *gate.Gate, l *ledger.Ledger, c *catalog.Catalog, announce func([]*packet.Packet), m *metrics.Metrics) *Desk {
	d := &Desk{gate: g, ledger: l, catalog: c, announce: announce, metrics: m}
	d.stranded = cache.New(cache.Options[packet.ID, struct{}]{Max: maxStranded})
	// A packet keeps to one worker, so its grabs never contend with each other.
	byPacket := func(t ticket) uint64 { return uint64(t.Packet.Key) }
	d.commits = batch.NewSplitQueue(l.Writers(), byPacket, maxBatch, d.commit)
	d.changes = batch.NewQueue(maxBatch, func(ctx context.Context, jobs []*Pending) { d.settle(ctx, d.changes, jobs) })
	d.reviews = batch.NewQueue(maxBatch, d.review)
	m.TrackQueue("commit", d.commits.Len)
	m.TrackQueue("change", d.changes.Len)
	m.TrackQueue("review", d.reviews.Len)
	return d
}

// Close finishes what is queued.
func (d *Desk) Close() {
	d.changes.Close()
	d.commits.Close()
	d.reviews.Close()
}

// Submit hands in grabs, which win in the order given. The context comes from batch.Bound.
func (d *Desk) Submit(ctx context.Context, requests []Request) []*Pending {
	now := time.Now()
	all := make([]*Pending, len(requests))
	var hopeful, hopeless []*Pending
	for i, request := range requests {
		job := batch.NewJob[ticket, packet.GrabResult](ctx, ticket{Request: request})
		all[i] = job
		switch p := request.Packet; {
		case p.Closed() && d.catalog.KnownEmptyHanded(store.Seeker{Packet: p, UserID: request.UserID}):
			job.Finish(packet.GrabResult{Status: p.Obstacle(now), Packet: p}, nil)
		case p.Obstacle(now) != "" || request.Refusal != "":
			job.In.route, hopeless = toReads, append(hopeless, job)
		default:
			job.In.route, hopeful = toGate, append(hopeful, job)
		}
	}
	d.commits.Push(hopeful...)
	d.reviews.Push(hopeless...)
	return all
}

// Cancel closes a packet and refunds the rest.
func (d *Desk) Cancel(ctx context.Context, p *packet.Packet) (*packet.Packet, error) {
	result, err := d.changes.Do(ctx, ticket{Request: Request{Packet: p}, cancel: true})
	return result.Packet, err
}

// Advance opens, or expires and refunds, the packets whose time has come.
func (d *Desk) Advance(ctx context.Context, packets []*packet.Packet) error {
	tickets := make([]ticket, len(packets))
	for i, p := range packets {
		tickets[i].Packet = p
	}
	_, err := d.changes.DoAll(ctx, tickets)
	return err
}
