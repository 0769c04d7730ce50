package e2e

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/redis/go-redis/v9"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hongbao/test/api"
)

func (s *server) rush(packetID string, requests, users int) []api.GrabResult {
	return together(s.t, requests, func(i int) (api.GrabResult, error) {
		return s.user(userName(i%users)).Grab(s.ctx, api.GrabInput{PacketID: packetID})
	})
}

func TestRepeatedRequestsWinOnceEach(t *testing.T) {
	onEachForm(t, func(t *testing.T, s *server) {
		sale := s.send(api.SendInput{TotalAmount: 110, Count: 110, Kind: "EQUAL", Funding: "EXTERNAL", Currency: "SKU-1"})
		assert.Equal(t, map[string]int{api.Grabbed: 50, api.AlreadyGrabbed: 150}, tally(s.rush(sale.ID, 200, 50), statusOf))
		assert.Equal(t, 60, s.packet(sale.ID).RemainingCount)
		requireAnswer(t, `{"wallet":{"balance":0,"entries":{"nodes":[]}}}`, s.user("user-1"), `{ wallet(currency: "SKU-1") { balance entries { nodes { id } } } }`)
		s.requireBooksAddUp()
	})
}

func TestACrowdSharesTheExactTotal(t *testing.T) {
	onEachForm(t, func(t *testing.T, s *server) {
		p := s.send(api.SendInput{TotalAmount: 8888, Count: 20})
		results := s.rush(p.ID, 200, 200)
		assert.Equal(t, map[string]int{api.Grabbed: 20, api.SoldOut: 180}, tally(results, statusOf))
		var total int64
		for _, result := range results {
			if result.Record != nil {
				total += result.Record.Amount
				assert.Equal(t, result.Record.Amount, s.balance(result.Record.UserID))
			}
		}
		assert.Equal(t, p.TotalAmount, total)
		assert.Zero(t, s.balance("sender"))
		s.requireBooksAddUp()
	})
}

func TestOneUserAtOnceGetsOneRecord(t *testing.T) {
	onEachForm(t, func(t *testing.T, s *server) {
		results := s.rush(s.send(api.SendInput{TotalAmount: 7, Count: 1}).ID, 64, 1)
		require.Equal(t, map[string]int{api.Grabbed: 1, api.AlreadyGrabbed: 63}, tally(results, statusOf))
		assert.Len(t, tally(results, func(r api.GrabResult) string { return fmt.Sprint(*r.Record) }), 1)
		assert.Equal(t, int64(7), s.balance("user-0"))
	})
}

func TestARepeatUsesNoStockAndOutlastsThePacket(t *testing.T) {
	onEachForm(t, func(t *testing.T, s *server) {
		p := s.send(api.SendInput{TotalAmount: 100, Count: 2})
		first := s.grab(s.user("a"), p.ID)
		assert.Equal(t, api.AlreadyGrabbed, s.grab(s.user("a"), p.ID).Status)
		assert.Equal(t, api.Grabbed, s.grab(s.user("b"), p.ID).Status)

		// Enough latecomers that the server comes to answer them from memory.
		for _, s := range []func() *server{func() *server { return s }, s.restarted} {
			s := s()
			for range 3 {
				assert.Equal(t, map[string]int{api.SoldOut: 50}, tally(s.rush(p.ID, 50, 50), statusOf))
				again := s.grab(s.user("a"), p.ID)
				assert.Equal(t, api.AlreadyGrabbed, again.Status)
				assert.Equal(t, first.Record, again.Record)
			}
		}
	})
}

func TestAWinnerWhomRedisHasForgottenKeepsOneShare(t *testing.T) {
	onEachForm(t, func(t *testing.T, s *server) {
		p := s.send(api.SendInput{TotalAmount: 100, Count: 5})
		first := s.grab(s.user("a"), p.ID)
		s = s.restarted() // which empties the embedded Redis
		if s.settings.RedisURL != "" {
			client := redis.NewClient(&redis.Options{Addr: redisServer.Addr()})
			defer func() { _ = client.Close() }()
			for _, key := range client.Keys(s.ctx, "*"+p.ID).Val() {
				require.NoError(t, client.Del(s.ctx, key).Err())
			}
		}

		results := s.grabAll([]api.GrabInput{{PacketID: p.ID, UserID: "b"}, {PacketID: p.ID, UserID: "a"}, {PacketID: p.ID, UserID: "c"}})
		assert.Equal(t, api.AlreadyGrabbed, results[1].Status)
		assert.Equal(t, first.Record, results[1].Record)
		assert.Equal(t, []int{1, 2}, []int{results[0].Record.Seat, results[2].Record.Seat})
		assert.Equal(t, first.Record.Amount, s.balance("a"))
		s.requireBooksAddUp()
	})
}

func TestOneBalancePaysForOneSend(t *testing.T) {
	onEachForm(t, func(t *testing.T, s *server) {
		s.fund("ann", 100)
		codes := together(t, 20, func(i int) (string, error) {
			_, err := s.user("ann").Send(s.ctx, api.SendInput{TotalAmount: 100, Count: 1, IdempotencyKey: fmt.Sprint(i)})
			return string(api.CodeOf(err)), nil
		})
		assert.Equal(t, map[string]int{"": 1, "INSUFFICIENT_FUNDS": 19}, tally(codes, func(code string) string { return code }))
		sent, err := s.PacketsSentBy(s.ctx, "ann")
		require.NoError(t, err)
		assert.Len(t, sent, 1)
		s.requireBooksAddUp()
	})
}

func requireOneKeyActsOnce(t *testing.T, servers ...*server) {
	s := servers[0]
	deposits := together(t, 20, func(i int) (api.Entry, error) {
		return servers[i%len(servers)].Deposit(s.ctx, api.TransferInput{UserID: "ann", Amount: 1000, Currency: "CNY", IdempotencyKey: "once"})
	})
	packets := together(t, 20, func(i int) (api.Packet, error) {
		return servers[i%len(servers)].user("ann").Send(s.ctx, api.SendInput{TotalAmount: 100, Count: 3, IdempotencyKey: "once"})
	})
	assert.Len(t, slices.Compact(deposits), 1)
	assert.Len(t, slices.Compact(packets), 1)
	assert.Equal(t, int64(900), s.balance("ann"))

	together(t, 20, func(i int) (none api.Packet, _ error) {
		_, err := servers[i%len(servers)].user("ann").Send(s.ctx, api.SendInput{TotalAmount: 901, Count: 3, IdempotencyKey: "too dear"})
		assert.Equal(t, api.InsufficientFunds, api.CodeOf(err))
		return none, nil
	})
	s.requireBooksAddUp()
}

func TestOneKeyActsOnce(t *testing.T) {
	onEachForm(t, func(t *testing.T, s *server) { requireOneKeyActsOnce(t, s) })
}

func TestOneKeyActsOnceAcrossServers(t *testing.T) { requireOneKeyActsOnce(t, cluster(t, 2)...) }

func requireOneRefundUnderACrowd(t *testing.T, servers ...*server) {
	s := servers[0]
	p := s.send(api.SendInput{TotalAmount: 10_000_000, Count: 1_000_000, ExpiresAt: time.Now().Add(time.Second)})
	won := together(t, 16, func(client int) (won int64, _ error) {
		for i := client; s.ctx.Err() == nil; i += 16 {
			result, err := servers[client%len(servers)].user(userName(i)).Grab(s.ctx, api.GrabInput{PacketID: p.ID})
			if err != nil || result.Status == api.Expired {
				return won, err
			}
			assert.True(t, result.Record.GrabbedAt.Before(p.ExpiresAt))
			won += result.Record.Amount
		}
		return won, s.ctx.Err()
	})
	refund := p.TotalAmount
	for _, amount := range won {
		refund -= amount
	}
	assert.Equal(t, refund, s.packet(p.ID).RefundedAmount)
	assert.Equal(t, refund, s.balance("sender"))
	entries, err := s.Entries(s.ctx, "sender", "CNY")
	require.NoError(t, err)
	assert.Equal(t, map[string]int{"DEPOSIT": 1, "SEND": 1, "REFUND": 1}, tally(entries, func(e api.Entry) string { return e.Kind }))
	s.requireBooksAddUp()
}

func TestACrowdAtTheExpiry(t *testing.T) { requireOneRefundUnderACrowd(t, embedded(t)) }

func TestTwoSweepersAndACrowdAtTheExpiry(t *testing.T) {
	requireOneRefundUnderACrowd(t, cluster(t, 2)...)
}

func requireCancelRacesAddUp(t *testing.T, grabber, canceller *server) {
	for range 20 {
		p := grabber.send(api.SendInput{TotalAmount: 100, Count: 5})
		together(t, 4, func(i int) (none api.Packet, err error) {
			if i%2 == 0 {
				return canceller.Cancel(grabber.ctx, p.ID)
			}
			_, err = grabber.user("sender").Grab(grabber.ctx, api.GrabInput{PacketID: p.ID})
			return none, err
		})
		require.Equal(t, api.Cancelled, grabber.packet(p.ID).State)
	}
	assert.Equal(t, int64(20*100), grabber.balance("sender"))
	grabber.requireBooksAddUp()
}

func TestTheSenderGrabsWhileItIsCancelled(t *testing.T) {
	s := embedded(t)
	requireCancelRacesAddUp(t, s, s)
}

func TestTheSenderGrabsWhileAnotherServerCancels(t *testing.T) {
	servers := cluster(t, 2)
	requireCancelRacesAddUp(t, servers[0], servers[1])
}

// Not parallel: a Redis or a server that is starved for long enough counts as broken.
func TestTwoServersConflictAndOnlyWinnersWrite(t *testing.T) {
	const shares, users, clients = 300, 400, 8
	settings := productionSettings(t)
	a, b := start(t, settings), start(t, settings)
	both := func(metric string) int { return int(a.metric(metric) + b.metric(metric)) }
	for round := 1; round <= 2 || both("hongbao_watch_conflicts_total") == 0; round++ {
		require.Less(t, round, 50, "the servers never conflicted")
		p := a.send(api.SendInput{TotalAmount: 100_000, Count: shares})
		results := together(t, clients, func(client int) (results []api.GrabResult, _ error) {
			for i := client; i < users; i += clients {
				result, err := []*server{a, b}[client%2].user(userName(i)).Grab(a.ctx, api.GrabInput{PacketID: p.ID})
				if results = append(results, result); err != nil {
					return nil, err
				}
			}
			return results, nil
		})
		require.Equal(t, map[string]int{api.Grabbed: shares, api.SoldOut: users - shares}, tally(slices.Concat(results...), statusOf))
		eventually(t, "the last batch is counted", func() bool { return both("hongbao_commit_batch_size") >= round*shares })
		require.Equal(t, round*shares, both("hongbao_commit_batch_size"), "grabs that reached the write path")
	}
	assert.Zero(t, both("hongbao_bypassed_grabs_total"), "every conflict was retried until it passed")
	a.requireBooksAddUp()
}

func TestAFailedReadIsNotAnsweredFromAnOlderState(t *testing.T) {
	servers := cluster(t, 2, withDeadRedis(t))
	unaware, other := servers[0], servers[1]
	p := unaware.send(api.SendInput{TotalAmount: 100, Count: 1})
	won := other.grab(other.user("ann"), p.ID).Record

	defer unaware.lock("LOCK TABLE packets IN ACCESS EXCLUSIVE MODE")()
	queries := []string{`{ packet(id: %q) { myRecord { id } } }`, `{ record(id: %q) { id } }`}
	refusals := together(t, len(queries), func(i int) (refusal, _ error) {
		_, refusal = ask(t, unaware.user("ann"), queries[i], []string{p.ID, won.ID}[i])
		return refusal, nil
	})
	for _, refusal := range refusals {
		requireError(t, refusal, api.Unavailable, "", "")
	}
}
