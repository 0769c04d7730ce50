// Package grab takes grabs and draws through queues that are worked in batches:
//
//	admit (Redis) → commit (the ledger) → review (reads only)
//
// Those whom Redis admits are answered by the commit. Other grabs ride behind them,
// so that by their review the packet is closed or their record is there. A draw takes every
// step in the commit's batch, review first, since the gate goes by what the last commit left.
package grab

import (
	"context"
	"hash/maphash"
	"time"

	"hongbao/internal/batch"
	"hongbao/internal/cache"
	"hongbao/internal/campaign"
	"hongbao/internal/catalog"
	"hongbao/internal/gate"
	"hongbao/internal/ledger"
	"hongbao/internal/metrics"
	"hongbao/internal/packet"
	"hongbao/internal/staff"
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

// task is a claim on its way through the queues.
type task struct {
	ledger.Claim

	refusal   packet.GrabStatus
	route     route
	waitUntil time.Time // for one that awaits others
}

type route byte

const (
	toLedger     route = iota
	toGate             // may win
	toReads            // cannot win
	mayRepeat          // admitted before: has a record, or else goes to the ledger
	awaitsOthers       // found no stock: the rest is about to be won, or else it goes to the ledger
	missed             // a draw that found nothing free
)

// Pending is a claim that has been handed in.
type Pending = batch.Job[task, ledger.Outcome]

type queue = batch.Queue[task, ledger.Outcome]

// Announcer hears of the states that each commit leaves.
type Announcer interface {
	Changed([]*packet.Packet)
	CampaignChanged(*campaign.Campaign)
}

// Queues is where a server's claims are handed in.
type Queues struct {
	db        *store.DB
	gate      *gate.Gate
	ledger    *ledger.Ledger
	catalog   *catalog.Catalog
	announcer Announcer
	metrics   *metrics.Metrics

	admissions, commits, reviews *queue
	// changes is openings, closings and pauses, which must not wait behind a crowd.
	changes *queue
	// stranded is the packets of which Redis has lost shares.
	stranded *cache.Cache[packet.ID, struct{}]
}

// New starts the queues.
func New(db *store.DB, g *gate.Gate, l *ledger.Ledger, c *catalog.Catalog, announcer Announcer, m *metrics.Metrics) *Queues {
	q := &Queues{db: db, gate: g, ledger: l, catalog: c, announcer: announcer, metrics: m}
	q.stranded = cache.New(cache.Options[packet.ID, struct{}]{Max: maxStranded})
	// A packet or a campaign keeps to one worker, so its claims never contend with each other.
	seed := maphash.MakeSeed()
	byRow := func(t task) uint64 {
		if t.Campaign != nil {
			return maphash.String(seed, t.Campaign.PublicID())
		}
		return uint64(t.Packet.Key)
	}
	q.admissions = batch.NewSplitQueue(db.Writers(), byRow, maxBatch, q.admitGrabs)
	q.commits = batch.NewSplitQueue(db.Writers(), byRow, maxBatch, q.commit)
	q.changes = batch.NewQueue(maxBatch, func(ctx context.Context, jobs []*Pending) { q.settle(ctx, q.changes, jobs) })
	q.reviews = batch.NewQueue(maxBatch, q.review)
	m.TrackQueue("admit", q.admissions.Len)
	m.TrackQueue("commit", q.commits.Len)
	m.TrackQueue("change", q.changes.Len)
	m.TrackQueue("review", q.reviews.Len)
	return q
}

// Close finishes what is queued.
func (q *Queues) Close() {
	q.changes.Close()
	q.admissions.Close()
	q.commits.Close()
	q.reviews.Close()
}

// Submit hands in grabs, which win in the order given. The context comes from batch.Bound.
func (q *Queues) Submit(ctx context.Context, requests []Request) []*Pending {
	now := q.db.Now()
	all := make([]*Pending, len(requests))
	var hopeful, hopeless []*Pending
	for i, request := range requests {
		job := batch.NewJob[task, ledger.Outcome](ctx, task{
			Claim: ledger.Claim{Kind: ledger.Grab, Packet: request.Packet, UserID: request.UserID}, refusal: request.Refusal,
		})
		all[i] = job
		switch p := request.Packet; {
		case p.IsStock():
			job.Finish(ledger.Outcome{Grab: packet.GrabResult{Status: packet.NotARecipient, Packet: p}}, nil)
		case p.Closed() && q.catalog.KnownWithoutShare(store.Claimant{Packet: p, UserID: request.UserID}):
			job.Finish(ledger.Outcome{Grab: packet.GrabResult{Status: p.Obstacle(now), Packet: p}}, nil)
		case p.Obstacle(now) != "" || request.Refusal != "":
			job.In.route, hopeless = toReads, append(hopeless, job)
		default:
			job.In.route, hopeful = toGate, append(hopeful, job)
		}
	}
	q.admissions.Push(hopeful...)
	q.reviews.Push(hopeless...)
	return all
}

// Cancel closes a packet and refunds the rest.
func (q *Queues) Cancel(ctx context.Context, p *packet.Packet, action *staff.Action) (*packet.Packet, error) {
	result, err := q.changes.Do(ctx, task{Claim: ledger.Claim{Kind: ledger.CancelPacket, Packet: p, Action: action}})
	return result.Grab.Packet, err
}

// Advance opens, or expires and refunds, the packets whose time has come. It passes over
// those that need a locked row.
func (q *Queues) Advance(ctx context.Context, packets []*packet.Packet) error {
	tasks := make([]task, len(packets))
	for i, p := range packets {
		tasks[i].Claim = ledger.Claim{Kind: ledger.AdvancePacket, Packet: p}
	}
	_, err := q.changes.DoAll(ctx, tasks)
	return err
}

// ChangeCampaign makes a claim on a campaign that is not a draw. The round counts for CancelRound only.
func (q *Queues) ChangeCampaign(ctx context.Context, kind ledger.ClaimKind, c *campaign.Campaign, round int, action *staff.Action) (*campaign.Campaign, error) {
	claim := ledger.Claim{Kind: kind, Campaign: c, Action: action}
	claim.Draw.Round = round
	result, err := q.changes.Do(ctx, task{Claim: claim})
	return result.Campaign, err
}

// AdvanceCampaigns is Advance for rounds. A few campaigns share a transaction, but large ones do not.
func (q *Queues) AdvanceCampaigns(ctx context.Context, campaigns []*campaign.Campaign) error {
	var tasks []task
	packets := 0
	for i, c := range campaigns {
		tasks = append(tasks, task{Claim: ledger.Claim{Kind: ledger.AdvanceCampaign, Campaign: c}})
		packets += c.Size()
		if packets >= maxBatch || i == len(campaigns)-1 {
			if _, err := q.changes.DoAll(ctx, tasks); err != nil {
				return err
			}
			tasks, packets = nil, 0
		}
	}
	return nil
}
