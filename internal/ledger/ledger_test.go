package ledger_test

import (
	"context"
	"crypto/rand"
	"errors"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/require"

	"hongbao/internal/apierr"
	"hongbao/internal/campaign"
	"hongbao/internal/ledger"
	"hongbao/internal/money"
	"hongbao/internal/packet"
	"hongbao/internal/testenv/dbtest"
)

func TestMain(m *testing.M) { dbtest.Main(m) }

// fixture is one server's ledger. The audit must pass when its test ends.
type fixture struct {
	*ledger.Ledger

	t         *testing.T
	ctx       context.Context
	db        *dbtest.Database
	announced atomic.Int64
	known     sync.Map // the last state of each packet, by id
}

func newFixture(t *testing.T, db *dbtest.Database) *fixture {
	f := &fixture{t: t, ctx: t.Context(), db: db}
	f.Ledger = ledger.New(db.DB, f, f)
	t.Cleanup(func() {
		f.Close()
		db.RequireBooksAddUp()
	})
	return f
}

func (f *fixture) Sent(p *packet.Packet) {
	f.announced.Add(1)
	f.known.Store(p.ID, p)
}

func (f *fixture) CampaignChanged(*campaign.Campaign) {}

func (f *fixture) Peek(id packet.ID) *packet.Packet {
	held, _ := f.known.Load(id)
	p, _ := held.(*packet.Packet)
	return p
}

// commit settles claims, and remembers the states that they leave.
func (f *fixture) commit(claims ...ledger.Claim) ledger.Settlement {
	f.t.Helper()
	settlement, err := f.Settle(f.ctx, claims)
	require.NoError(f.t, err)
	for _, p := range settlement.Packets {
		f.known.Store(p.ID, p)
	}
	return settlement
}

func onEachDatabase(t *testing.T, test func(*testing.T, *fixture)) {
	dbtest.Each(t, func(t *testing.T, db *dbtest.Database) { test(t, newFixture(t, db)) })
}

// onPostgres is for tests of row locks or of several servers.
func onPostgres(t *testing.T) *fixture {
	t.Parallel()
	return newFixture(t, dbtest.Postgres(t))
}

func account(userID string) money.Account { return money.Account{UserID: userID, Currency: "CNY"} }

func deposit(userID string, amount int64, key string) money.Transfer {
	return money.Transfer{Account: account(userID), Kind: money.DepositEntry, Amount: amount, IdempotencyKey: key, Actor: "backend", ByStaff: true}
}

func withdrawal(userID string, amount int64, key string) money.Transfer {
	return money.Transfer{Account: account(userID), Kind: money.WithdrawalEntry, Amount: -amount, IdempotencyKey: key, Actor: "backend", ByStaff: true}
}

func (f *fixture) transfer(t money.Transfer) *money.Entry {
	f.t.Helper()
	entry, err := f.Transfer(f.ctx, t)
	require.NoError(f.t, err)
	return entry
}

func (f *fixture) balance(userID string) int64 {
	f.t.Helper()
	wallets, err := f.db.Wallets(f.ctx, []money.Account{account(userID)})
	require.NoError(f.t, err)
	return wallets[0].Balance
}

// shares is the input for a packet of equal shares of 100, from a wallet.
func shares(count int) packet.SendInput {
	return packet.SendInput{
		TotalAmount: 100 * int64(count), Count: count, Kind: packet.Equal, Currency: "CNY", Funding: packet.FromWallet, IdempotencyKey: rand.Text(),
	}
}

func (f *fixture) trySend(senderID string, in packet.SendInput) (*packet.Packet, error) {
	draft, err := packet.NewDraft(senderID, in)
	if err != nil {
		return nil, err
	}
	draft.Actor, draft.ByStaff = senderID, true
	return f.Send(f.ctx, draft)
}

// send sends a packet with just the money for it.
func (f *fixture) send(senderID string, in packet.SendInput) *packet.Packet {
	f.t.Helper()
	f.transfer(deposit(senderID, in.TotalAmount, rand.Text()))
	p, err := f.trySend(senderID, in)
	require.NoError(f.t, err)
	return p
}

func grab(p *packet.Packet, userID string) ledger.Claim {
	return ledger.Claim{Kind: ledger.Grab, Packet: p, UserID: userID}
}

func cancel(p *packet.Packet) ledger.Claim { return ledger.Claim{Kind: ledger.CancelPacket, Packet: p} }

func advance(p *packet.Packet) ledger.Claim {
	return ledger.Claim{Kind: ledger.AdvancePacket, Packet: p}
}

const again = "again"

// settle gives each claim's outcome: a grab's status, another claim's state, or its error's code.
func (f *fixture) settle(claims ...ledger.Claim) (outcomes []string) {
	f.t.Helper()
	for i, verdict := range f.commit(claims...).Verdicts {
		switch {
		case errors.Is(verdict.Err, ledger.ErrAgain):
			outcomes = append(outcomes, again)
		case verdict.Err != nil:
			outcomes = append(outcomes, string(apierr.CodeOf(verdict.Err)))
		case claims[i].Kind == ledger.Grab:
			outcomes = append(outcomes, string(verdict.Value.Grab.Status))
		default:
			outcomes = append(outcomes, string(verdict.Value.Grab.Packet.State))
		}
	}
	return outcomes
}

func requireCode(t *testing.T, want apierr.Code, err error) {
	t.Helper()
	require.Error(t, err)
	require.Equal(t, want, apierr.CodeOf(err), err)
}

func failureOf[T any](_ T, err error) error { return err }
