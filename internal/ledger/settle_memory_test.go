package ledger_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hongbao/internal/campaign"
	"hongbao/internal/ledger"
	"hongbao/internal/packet"
	"hongbao/internal/staff"
	"hongbao/internal/testenv/dbtest"
)

func newcomer(p *packet.Packet, userID string) ledger.Claim {
	claim := grab(p, userID)
	claim.Newcomer = true
	return claim
}

// watchingWrites is onPostgres, with each record telling which statement wrote it and how durably.
func watchingWrites(t *testing.T) *fixture {
	f := onPostgres(t)
	f.db.Exec(`ALTER TABLE records ADD statement text DEFAULT current_query(), ADD written_us bigint DEFAULT extract(epoch FROM clock_timestamp()) * 1000000,
		ADD begun_us bigint DEFAULT extract(epoch FROM now()) * 1000000`)
	return f
}

func (f *fixture) dealtFromMemory() int {
	return f.db.Count(`SELECT count(*) FROM records WHERE statement LIKE '%deal_v%'`)
}

func TestSharesDealtFromMemoryHaveTheDatabasesTime(t *testing.T) {
	f := watchingWrites(t)
	p, q := f.send("sender", shares(3)), f.send("sender", shares(2))
	assert.Equal(t, []string{"GRABBED", "GRABBED", "ALREADY_GRABBED"}, f.settle(newcomer(p, "ann"), newcomer(q, "ann"), newcomer(p, "ann")))
	last := f.commit(newcomer(p, "bob"), newcomer(p, "cy")).Verdicts[1].Value.Grab

	assert.Equal(t, 4, f.dealtFromMemory())
	assert.Equal(t, 4, f.db.Count(`SELECT count(*) FROM records WHERE grabbed_us BETWEEN begun_us AND written_us`))
	assert.Equal(t, packet.SoldOut, last.Packet.State)
	assert.Equal(t, last.Record.GrabbedAt, last.Packet.ClosedAt)
	for _, stored := range []string{`max(grabbed_us) FROM records`, `max(closed_us) FROM packets`, `max(occurred_us) FROM events`} {
		assert.EqualValues(t, last.Record.GrabbedAt.UnixMicro(), f.db.Count(`SELECT `+stored), stored)
	}
	assert.Equal(t, []int64{200, 100, 100}, []int64{f.balance("ann"), f.balance("bob"), f.balance("cy")})
}

func TestAWrongMemoryOfAPacketCostsNoMoney(t *testing.T) {
	for name, spoil := range map[string]func(*packet.Packet){
		"version":     func(p *packet.Packet) { p.Version++ },
		"count":       func(p *packet.Packet) { p.GrabbedCount++ },
		"amount":      func(p *packet.Packet) { p.GrabbedAmount-- },
		"refund":      func(p *packet.Packet) { p.RefundedAmount++ },
		"best seat":   func(p *packet.Packet) { p.BestSeat++ },
		"best amount": func(p *packet.Packet) { p.BestAmount++ },
		"closing":     func(p *packet.Packet) { p.ClosedAt = p.CreatedAt },
		"incarnation": func(p *packet.Packet) { p.Incarnation++ },
	} {
		t.Run(name, func(t *testing.T) {
			f := watchingWrites(t)
			p, beside := f.send("sender", shares(5)), f.send("sender", shares(5))
			f.commit(newcomer(p, "ann"))
			spoilt := *f.Peek(p.ID)
			spoil(&spoilt)
			f.known.Store(p.ID, &spoilt)

			won := f.commit(newcomer(beside, "bob"), newcomer(p, "bob")).Verdicts[1].Value.Grab
			assert.Equal(t, 1, f.dealtFromMemory())
			assert.Equal(t, []int{1, 3, 200}, []int{won.Record.Seat, won.Packet.Version, int(won.Packet.GrabbedAmount)})
		})
	}
}

func TestMemoryGivesWayToWhatAnotherServerHasDone(t *testing.T) {
	for want, interfere := range map[string]func(other *fixture, p *packet.Packet){
		"SOLD_OUT":        func(other *fixture, p *packet.Packet) { other.settle(grab(p, "bob"), grab(p, "cy")) },
		"ALREADY_GRABBED": func(other *fixture, p *packet.Packet) { other.settle(grab(p, "ann")) },
		"CANCELLED":       func(other *fixture, p *packet.Packet) { other.settle(cancel(p)) },
		"NOT_A_RECIPIENT": func(other *fixture, _ *packet.Packet) {
			require.NoError(other.t, other.Restrict(other.ctx, "ann", staff.Restriction{Blocked: true}, nil))
		},
	} {
		t.Run(want, func(t *testing.T) {
			f := watchingWrites(t)
			p := f.send("sender", shares(2))
			interfere(newFixture(t, f.db.Again()), p)
			assert.Equal(t, []string{want}, f.settle(newcomer(p, "ann")))
			assert.Zero(t, f.dealtFromMemory())
		})
	}
}

func TestABlockThatCommitsWhileAGrabWaitsForItHolds(t *testing.T) {
	f := watchingWrites(t)
	p := f.send("sender", shares(2))
	hasher, err := f.db.Reader().UserHasher(f.ctx)
	require.NoError(t, err)
	blocked := make(chan struct{})
	go func() {
		defer close(blocked)
		f.db.Exec(fmt.Sprintf(`DO $$ BEGIN
			LOCK TABLE restrictions IN EXCLUSIVE MODE;
			INSERT INTO restrictions (user_hash, erased, reason) VALUES (%d, false, '');
			FOR try IN 1..10000 LOOP
				EXIT WHEN EXISTS (SELECT FROM pg_locks WHERE relation = 'restrictions'::regclass AND NOT granted);
				PERFORM pg_sleep(0.001);
			END LOOP;
		END $$`, hasher.Hash("ann")))
	}()
	require.Eventually(t, func() bool {
		return f.db.Count(`SELECT count(*) FROM pg_locks WHERE relation = 'restrictions'::regclass AND mode = 'ExclusiveLock'
			AND database = (SELECT oid FROM pg_database WHERE datname = current_database())`) > 0
	}, 10*time.Second, time.Millisecond)
	assert.Equal(t, []string{"NOT_A_RECIPIENT"}, f.settle(newcomer(p, "ann")))
	<-blocked
}

func TestNothingIsDealtFromMemoryWhenTheClockIsAboutToChangeIt(t *testing.T) {
	f := watchingWrites(t)
	p := f.send("sender", shares(2))
	f.db.ShiftClock(p.ExpiresAt.Sub(f.db.Now()) - 900*time.Millisecond)
	f.settle(newcomer(p, "ann"))
	f.db.ShiftClock(time.Second)
	assert.Equal(t, []string{"EXPIRED"}, f.settle(newcomer(p, "bob")))
	assert.Zero(t, f.dealtFromMemory())
}

func TestDrawsAreDealtFromMemoryUntilTheCampaignChanges(t *testing.T) {
	f := watchingWrites(t)
	c := f.launch(dbtest.CampaignDraft(t, 5, false))
	c = f.commit(hit(c, "ann", 1)).Campaigns[0] // which reads the prize's packet
	settled := f.commit(hit(c, "bob", 1), hit(c, "cy", 1))
	c = settled.Campaigns[0]
	assert.Equal(t, 2, f.dealtFromMemory())
	assert.EqualValues(t, settled.Verdicts[0].Value.Draw.Record.GrabbedAt.UnixMicro(), f.db.Count(`SELECT max(drawn_us) FROM draws`))

	newFixture(t, f.db.Again()).commit(ledger.Claim{Kind: ledger.PauseCampaign, Campaign: c})
	assert.Equal(t, []campaign.Status{campaign.IsPaused}, f.draw(hit(c, "dan", 1)))
}

// As after a recovery to a time before the migration, under running servers.
func TestGrabsGoOnWithoutTheRoutine(t *testing.T) {
	f := onPostgres(t)
	p := f.send("sender", shares(2))
	f.db.Exec(`DROP FUNCTION deal_v1`)
	assert.Equal(t, []string{"GRABBED"}, f.settle(newcomer(p, "ann")))
}
