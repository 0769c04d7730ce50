package ledger

import (
	"context"
	"math/rand/v2"
	"slices"
	"time"

	"hongbao/ent"
	"hongbao/internal/campaign"
	"hongbao/internal/money"
	"hongbao/internal/packet"
	"hongbao/internal/staff"
	"hongbao/internal/store"
)

// maxNonce is eight digits of an event's id.
const maxNonce = 36*36*36*36*36*36*36*36 - 1

// journal collects a transaction's writes, to send them all at once.
type journal struct {
	store.Reading

	packets   []*packet.Packet
	records   []share
	entries   []*ent.Entry
	events    []*ent.Event
	credits   credits
	campaigns []*campaign.Campaign
	rounds    []*ent.Round
	draws     []*ent.Draw
	actions   []staff.Action
	keys      []*ent.IdempotencyKey
	others    []store.Bound
}

func newJournal(reading store.Reading) *journal { return &journal{Reading: reading} }

// also adds writes that are no part of a packet's life.
func (j *journal) also(statements ...store.Bound) { j.others = append(j.others, statements...) }

// share is a record, and whether it may turn out to be the best luck.
type share struct {
	*packet.Record
	contender bool
}

func (j *journal) event(p *packet.Packet, kind packet.EventKind) *ent.Event {
	event := &ent.Event{PacketKey: p.Key, Kind: string(kind), RunLength: 1, OccurredUs: j.Now.UnixMicro(), Nonce: 1 + rand.Int64N(maxNonce)}
	j.events = append(j.events, event)
	return event
}

// senderEntry notes a movement between a packet and its sender's wallet.
func (j *journal) senderEntry(p *packet.Packet, kind money.EntryKind, amount int64, actor string) {
	j.entries = append(j.entries, &ent.Entry{
		UserID: p.SenderID, Currency: p.Currency, Kind: string(kind), Amount: amount, PacketKey: p.Key,
		Actor: actor, CreatedUs: j.Now.UnixMicro(),
	})
}

func (j *journal) credit(p *packet.Packet, userID string, amount int64) {
	j.credits = append(j.credits, newCredit(money.Account{UserID: userID, Currency: p.Currency}, amount))
}

// sent notes a new packet, which has been paid for.
func (j *journal) sent(p *packet.Packet, actor string) {
	p.Incarnation = j.Incarnation
	j.event(p, packet.SentEvent)
	if p.Funding == packet.FromWallet {
		j.senderEntry(p, money.SendEntry, -p.TotalAmount, actor)
	}
}

// grabbed notes a share.
func (j *journal) grabbed(record *packet.Record, contender bool) {
	j.records = append(j.records, share{record, contender})
	if record.Packet.Funding == packet.FromWallet {
		j.credit(record.Packet, record.UserID, record.Amount)
	}
}

// settled notes what has happened to a packet since it was locked.
func (j *journal) settled(p *packet.Packet, before packet.Progress) {
	if p.Progress == before {
		return
	}
	p.Version++
	j.packets = append(j.packets, p)
	for seat := before.GrabbedCount; seat < p.GrabbedCount; seat += store.MaxRunLength {
		run := j.event(p, packet.GrabbedEvent)
		run.FirstSeat, run.RunLength = seat, min(store.MaxRunLength, p.GrabbedCount-seat)
		if p.Funding == packet.FromWallet {
			run.CreditedIn = p.Currency
		}
	}
	switch {
	case p.State == packet.SoldOut:
		j.event(p, packet.SoldOutEvent)
	case p.Closed():
		j.event(p, packet.RefundedEvent)
		if p.Funding == packet.FromWallet {
			j.senderEntry(p, money.RefundEntry, p.RefundedAmount, "")
			j.credit(p, p.SenderID, p.RefundedAmount)
		}
	}
}

func (j *journal) write(ctx context.Context, tx transaction) error {
	return tx.Exec(ctx, slices.Concat(j.others, j.dealt(), []store.Bound{
		insertEntries.With(j.entries),
		insertActions.With(j.actions),
		insertKeys.With(j.keys),
	})...)
}

func (j *journal) onlyDeals() bool {
	return len(j.others)+len(j.entries)+len(j.actions)+len(j.keys) == 0
}

// dealt is all the writes of a transaction that does nothing but deal shares.
func (j *journal) dealt() []store.Bound {
	return []store.Bound{
		insertRecords.With(j.records),
		creditWallets.With(j.credits.merged()),
		updatePackets.With(j.packets),
		insertEvents.With(j.events),
		updateCampaigns.With(j.campaigns),
		updateRounds.With(j.rounds),
		insertDraws.With(j.draws),
	}
}

// redate moves what has been dealt to the time that the database gave it.
func (j *journal) redate(now time.Time) {
	for _, record := range j.records {
		record.GrabbedAt = now
	}
	for _, p := range j.packets {
		if p.Closed() {
			p.ClosedAt = now
		}
	}
}

var insertRecords = store.NewStatement(`
	INSERT INTO hongbao.records (id, packet_key, user_id, currency, amount, credited, contender, attempt, grabbed_us) SELECT * FROM {rows}`,
	store.Int("id", func(r share) int64 { return store.RecordKey(r.Packet.Key, r.Seat) }),
	store.Int("packet_key", func(r share) int64 { return r.Packet.Key }),
	store.Text("user_id", func(r share) string { return r.UserID }),
	store.Text("currency", func(r share) string { return r.Packet.Currency }),
	store.Int("amount", func(r share) int64 { return r.Amount }),
	store.Bool("credited", func(r share) bool { return r.Packet.Funding == packet.FromWallet }),
	store.Bool("contender", func(r share) bool { return r.contender }),
	store.Int("attempt", func(r share) int { return r.Attempt }),
	store.Time("grabbed_us", func(r share) int64 { return r.GrabbedAt.UnixMicro() }))

var updatePackets = store.NewStatement(`
	UPDATE hongbao.packets SET version = r.version, state = r.state, grabbed_count = r.grabbed_count,
		grabbed_amount = r.grabbed_amount, refunded_amount = r.refunded_amount, best_seat = r.best_seat,
		best_amount = r.best_amount, closed_us = r.closed_us, due_us = nullif(r.due_us, 0)
	FROM {rows} WHERE packets.id BETWEEN r.id AND r.id`,
	store.Int("id", func(p *packet.Packet) int64 { return p.Key }),
	store.Int("version", func(p *packet.Packet) int { return p.Version }),
	store.Text("state", func(p *packet.Packet) packet.State { return p.State }),
	store.Int("grabbed_count", func(p *packet.Packet) int { return p.GrabbedCount }),
	store.Int("grabbed_amount", func(p *packet.Packet) int64 { return p.GrabbedAmount }),
	store.Int("refunded_amount", func(p *packet.Packet) int64 { return p.RefundedAmount }),
	store.Int("best_seat", func(p *packet.Packet) int { return p.BestSeat }),
	store.Int("best_amount", func(p *packet.Packet) int64 { return p.BestAmount }),
	store.Time("closed_us", func(p *packet.Packet) int64 { return store.Micros(p.ClosedAt) }),
	store.Int("due_us", func(p *packet.Packet) int64 { return store.Micros(p.DueAt()) }))

const insertEntriesSQL = `
	INSERT INTO hongbao.entries (user_id, currency, kind, amount, packet_key, idempotency_key, reference, counterparty_id, greeting, actor, created_us)
	SELECT user_id, currency, kind, amount, nullif(packet_key, 0), nullif(idempotency_key, ''),
		nullif(reference, ''), nullif(counterparty_id, ''), nullif(greeting, ''), actor, created_us FROM {rows}`

var entryColumns = []store.Column[*ent.Entry]{
	store.Text("user_id", func(e *ent.Entry) string { return e.UserID }),
	store.Text("currency", func(e *ent.Entry) string { return e.Currency }),
	store.Text("kind", func(e *ent.Entry) string { return e.Kind }),
	store.Int("amount", func(e *ent.Entry) int64 { return e.Amount }),
	store.Int("packet_key", func(e *ent.Entry) int64 { return e.PacketKey }),
	store.Text("idempotency_key", func(e *ent.Entry) string { return e.IdempotencyKey }),
	store.Text("reference", func(e *ent.Entry) string { return e.Reference }),
	store.Text("counterparty_id", func(e *ent.Entry) string { return e.CounterpartyID }),
	store.Text("greeting", func(e *ent.Entry) string { return e.Greeting }),
	store.Text("actor", func(e *ent.Entry) string { return e.Actor }),
	store.Int("created_us", func(e *ent.Entry) int64 { return e.CreatedUs }),
}

var insertEntries = store.NewStatement(insertEntriesSQL, entryColumns...)

var insertEvents = store.NewStatement(`
	INSERT INTO hongbao.events (packet_key, kind, first_seat, run_length, nonce, occurred_us, credited_in)
	SELECT packet_key, kind, first_seat, run_length, nonce, occurred_us, nullif(credited_in, '') FROM {rows}`,
	store.Int("packet_key", func(e *ent.Event) int64 { return e.PacketKey }),
	store.Text("kind", func(e *ent.Event) string { return e.Kind }),
	store.Int("first_seat", func(e *ent.Event) int { return e.FirstSeat }),
	store.Int("run_length", func(e *ent.Event) int { return e.RunLength }),
	store.Text("credited_in", func(e *ent.Event) string { return e.CreditedIn }),
	store.Int("nonce", func(e *ent.Event) int64 { return e.Nonce }),
	store.Time("occurred_us", func(e *ent.Event) int64 { return e.OccurredUs }))
