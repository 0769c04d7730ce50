package grab_test

import (
	"crypto/rand"
	"fmt"
	"log/slog"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hongbao/internal/apierr"
	"hongbao/internal/batch"
	"hongbao/internal/campaign"
	"hongbao/internal/catalog"
	"hongbao/internal/gate"
	"hongbao/internal/grab"
	"hongbao/internal/ledger"
	"hongbao/internal/metrics"
	"hongbao/internal/packet"
	"hongbao/internal/store"
	"hongbao/internal/testenv"
	"hongbao/internal/testenv/dbtest"
)

func TestMain(m *testing.M) { dbtest.Main(m) }

// fixture is one server's queues, with no sweeper. The audit must pass when its test ends.
type fixture struct {
	*grab.Queues
	dbtest.Form

	t       *testing.T
	gate    *gate.Gate
	ledger  *ledger.Ledger
	catalog *catalog.Catalog
	metrics *metrics.Metrics
}

func newFixture(t *testing.T, form dbtest.Form) *fixture {
	db := form.DB.DB
	f := &fixture{Form: form, t: t, catalog: catalog.New(db), metrics: metrics.New()}
	f.gate = gate.New(form.Redis, f.metrics, slog.New(slog.DiscardHandler))
	f.ledger = ledger.New(db, f.catalog, f)
	f.Queues = grab.New(db, f.gate, f.ledger, f.catalog, f, f.metrics)
	t.Cleanup(func() {
		f.Close()
		f.gate.Close()
		f.ledger.Close()
		f.catalog.Close()
		form.DB.RequireBooksAddUp()
	})
	return f
}

func (f *fixture) Sent(p *packet.Packet)                { f.catalog.Learn(p) }
func (f *fixture) CampaignChanged(c *campaign.Campaign) { f.catalog.LearnCampaign(c) }

func (f *fixture) Changed(packets []*packet.Packet) {
	for _, p := range packets {
		f.catalog.Learn(p)
	}
}

func onEachForm(t *testing.T, test func(*testing.T, *fixture)) {
	dbtest.EachForm(t, func(t *testing.T, form dbtest.Form) { test(t, newFixture(t, form)) })
}

// send makes a packet that opens after a delay, and lasts a day.
func (f *fixture) send(count int, delay time.Duration) *packet.Packet {
	f.t.Helper()
	draft, err := packet.NewDraft("sender", packet.SendInput{
		TotalAmount: 100 * int64(count), Count: count, Kind: packet.Lucky, Currency: "CNY", Funding: packet.External,
		OpensAt: new(f.DB.Now().Add(delay)), IdempotencyKey: rand.Text(),
	})
	require.NoError(f.t, err)
	p, err := f.ledger.Send(f.t.Context(), draft)
	require.NoError(f.t, err)
	return p
}

const opensAtOnce = -time.Hour

// submit hands in grabs. The function returned waits for each one's status, or its error's code.
func (f *fixture) submit(requests ...grab.Request) func() []string {
	ctx, cancel := batch.Bound(f.t.Context())
	all := f.Submit(ctx, requests)
	return func() (outcomes []string) {
		defer cancel()
		for _, pending := range all {
			if result, err := pending.Wait(ctx); err != nil {
				outcomes = append(outcomes, string(apierr.CodeOf(err)))
			} else {
				outcomes = append(outcomes, string(result.Grab.Status))
			}
		}
		return outcomes
	}
}

func (f *fixture) grab(p *packet.Packet, userIDs ...string) []string {
	requests := make([]grab.Request, len(userIDs))
	for i, userID := range userIDs {
		requests[i] = grab.Request{Packet: p, UserID: userID}
	}
	return f.submit(requests...)()
}

// metric is a counter's value, or the sum of a histogram's observations.
func (f *fixture) metric(name string) int {
	families, err := f.metrics.Registry.Gather()
	require.NoError(f.t, err)
	for _, family := range families {
		if m := family.GetMetric()[0]; family.GetName() == name {
			return int(m.GetCounter().GetValue() + m.GetHistogram().GetSampleSum())
		}
	}
	require.Fail(f.t, "no such metric", name)
	return 0
}

func TestOnlyWinnersReachTheLedger(t *testing.T) {
	onEachForm(t, func(t *testing.T, f *fixture) {
		p := f.send(2, opensAtOnce)
		assert.Equal(t, []string{"GRABBED", "ALREADY_GRABBED", "GRABBED", "SOLD_OUT", "SOLD_OUT"}, f.grab(p, "ann", "ann", "bob", "cy", "di"))
		assert.Equal(t, []string{"ALREADY_GRABBED", "SOLD_OUT"}, f.grab(p, "bob", "cy"))
		assert.Equal(t, 2, f.metric("hongbao_commit_batch_size"))
		assert.Zero(t, f.metric("hongbao_bypassed_grabs_total"))
	})
}

func TestSharesAdmittedButNeverCommittedAreStillWon(t *testing.T) {
	onEachForm(t, func(t *testing.T, f *fixture) {
		p := f.send(2, opensAtOnce)
		f.gate.Admit(t.Context(), []gate.Crowd{&gate.PacketCrowd{Packet: p, UserIDs: []string{"returns", "gone"}}}) // by a server that then died
		assert.Equal(t, []string{"GRABBED"}, f.grab(p, "returns"))
		assert.Equal(t, []string{"GRABBED"}, f.grab(p, "ann"))
		assert.Equal(t, []string{"SOLD_OUT"}, f.grab(p, "gone"))
		assert.Equal(t, 1, f.metric("hongbao_bypassed_grabs_total"))
	})
}

func TestGrabsAreRightWithoutRedis(t *testing.T) {
	dbtest.Each(t, func(t *testing.T, db *dbtest.Database) {
		address, err := testenv.FreeAddr()
		require.NoError(t, err)
		f := newFixture(t, dbtest.Form{DB: db, Redis: dbtest.Connect(t, "redis://"+address)})
		assert.Equal(t, []string{"GRABBED", "GRABBED", "ALREADY_GRABBED", "SOLD_OUT"}, f.grab(f.send(2, opensAtOnce), "ann", "bob", "ann", "cy"))
		assert.Equal(t, 4, f.metric("hongbao_bypassed_grabs_total"))
	})
}

func TestARefusalYieldsToAShareAndToTheState(t *testing.T) {
	onEachForm(t, func(t *testing.T, f *fixture) {
		p := f.send(2, opensAtOnce)
		refused := func(userID string) grab.Request {
			return grab.Request{Packet: p, UserID: userID, Refusal: packet.WrongPassphrase}
		}
		f.grab(p, "ann")
		assert.Equal(t, []string{"ALREADY_GRABBED", "WRONG_PASSPHRASE"}, f.submit(refused("ann"), refused("bob"))())
		_, err := f.Cancel(t.Context(), p, nil)
		require.NoError(t, err)
		assert.Equal(t, []string{"ALREADY_GRABBED", "CANCELLED"}, f.submit(refused("ann"), refused("bob"))())
	})
}

// No sweep runs here, so each change is made by the grab that meets it.
func TestGrabsGoByTheDatabasesClock(t *testing.T) {
	onEachForm(t, func(t *testing.T, f *fixture) {
		p := f.send(3, time.Hour)
		assert.Equal(t, []string{"NOT_OPEN_YET"}, f.grab(p, "ann"))
		f.DB.ShiftClock(time.Hour + time.Second)
		assert.Equal(t, []string{"GRABBED"}, f.grab(p, "ann"))
		f.DB.ShiftClock(24 * time.Hour)
		assert.Equal(t, []string{"EXPIRED", "ALREADY_GRABBED"}, f.grab(p, "bob", "ann"))
	})
}

func TestAWinnerIsToldOfTheirShareFromMemoryOfAClosedPacket(t *testing.T) {
	onEachForm(t, func(t *testing.T, f *fixture) {
		p := f.send(1, opensAtOnce)
		f.grab(p, "ann")
		closed := f.catalog.Peek(p.ID)
		require.Eventually(t, func() bool {
			assert.Equal(t, []string{"SOLD_OUT", "SOLD_OUT"}, f.grab(closed, "bob", "cy"))
			return f.catalog.KnownWithoutShare(store.Claimant{Packet: closed, UserID: "di"})
		}, time.Minute, time.Millisecond)
		assert.Equal(t, []string{"ALREADY_GRABBED", "SOLD_OUT"}, f.grab(closed, "ann", "di"))
	})
}

func TestAPacketThatTheDatabaseLostIsNotFoundByAnyRoute(t *testing.T) {
	onEachForm(t, func(t *testing.T, f *fixture) {
		present := f.send(1, opensAtOnce)
		terms := *present.Terms
		terms.ID = packet.NewID()
		lost := &packet.Packet{Terms: &terms, Progress: present.Progress}

		assert.Equal(t, []string{"NOT_FOUND", "NOT_FOUND", "NOT_FOUND"}, f.grab(lost, "admitted", "admitted", "no stock"))
		_, err := f.Cancel(t.Context(), lost, nil)
		assert.ErrorIs(t, err, packet.ErrNotFound)
		assert.Equal(t, []string{"GRABBED"}, f.grab(present, "ann"))
	})
}

func TestClosingAPacketLetsItsKeyGo(t *testing.T) {
	onEachForm(t, func(t *testing.T, f *fixture) {
		soldOut, cancelled, expired := f.send(1, opensAtOnce), f.send(2, opensAtOnce), f.send(2, opensAtOnce)
		packets := []*packet.Packet{soldOut, cancelled, expired}
		for _, p := range packets {
			f.grab(p, "ann")
		}
		_, err := f.Cancel(t.Context(), cancelled, nil)
		require.NoError(t, err)
		f.DB.ShiftClock(25 * time.Hour)
		require.NoError(t, f.Advance(t.Context(), []*packet.Packet{expired}))
		f.Close()
		f.gate.Close()

		for _, p := range packets {
			keys := f.Redis.Keys(t.Context(), "*"+p.PublicID()+"*").Val()
			require.Len(t, keys, 1)
			life := f.Redis.TTL(t.Context(), keys[0]).Val()
			assert.Positive(t, life)
			assert.LessOrEqual(t, life, 2*time.Minute)
		}
	})
}

// The lock is held until the others have their answers, so they cannot have waited for it.
func TestALockedPacketHoldsUpNoOther(t *testing.T) {
	const workers = 4 // at the most, so one of the free packets shares the locked one's
	t.Parallel()
	f := newFixture(t, dbtest.Production(t))
	held := f.send(2, opensAtOnce)
	var free []*packet.Packet
	for range workers {
		free = append(free, f.send(2, opensAtOnce))
	}

	unlock := f.DB.Lock(fmt.Sprintf(`SELECT FROM packets WHERE id = %d FOR UPDATE`, held.Key))
	waiting := f.submit(grab.Request{Packet: held, UserID: "ann"})
	for _, p := range free {
		assert.Equal(t, []string{"GRABBED"}, f.grab(p, "ann"))
	}
	f.DB.ShiftClock(25 * time.Hour)
	require.NoError(t, f.Advance(t.Context(), append(free, held)))
	assert.Equal(t, workers, f.DB.Count(`SELECT count(*) FROM packets WHERE state = 'EXPIRED'`))

	unlock()
	assert.Equal(t, []string{"EXPIRED"}, waiting(), "the grab came back until the lock was gone")
}
