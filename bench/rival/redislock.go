package main

import (
	"context"
	"errors"
	"log"
	"sync/atomic"
	"time"

	"github.com/cenkalti/backoff/v5"
	"github.com/lib/pq"

	"hongbao/bench/rival/graph"
)

const (
	lockLease     = 10 * time.Second
	lockPatience  = 20 * time.Second
	writeInterval = 50 * time.Millisecond
	unwrittenWins = 100_000

	unlockScript = `if redis.call('GET', KEYS[1]) == ARGV[1] then redis.call('DEL', KEYS[1]) end return 0`

	recordWins = `WITH won AS (` + insertRecords + `
			SELECT * FROM unnest($1::text[], $2::int[], $3::text[], $4::bigint[]) RETURNING user_id, amount)
		INSERT INTO wallets SELECT user_id, sum(amount) FROM won GROUP BY user_id` + addToBalance
)

var errLocked = errors.New("the packet is locked")

// writeBehind takes a share under a Redis lock, answers, and writes the database later in batches.
type writeBehind struct {
	durable
	queue   chan win
	pending atomic.Int64
}

func newWriteBehind(ctx context.Context, db *database, stock *stock) *writeBehind {
	w := &writeBehind{durable: durable{db, stock, stock.popByLock}, queue: make(chan win, unwrittenWins)}
	go func() {
		for range time.Tick(writeInterval) {
			if err := w.flush(ctx); err != nil {
				log.Print(err) // the wins are lost, which the money check will show
			}
		}
	}()
	return w
}

func (w *writeBehind) grab(ctx context.Context, packetID, user string) (outcome, error) {
	result, err := w.pop(ctx, packetID, user)
	if err == nil && result.status == graph.GrabStatusGrabbed {
		w.pending.Add(1)
		w.queue <- win{packetID, user, result.share}
	}
	return result, err
}

// packet lets the database catch up first.
func (w *writeBehind) packet(ctx context.Context, packetID string) (*graph.Packet, error) {
	for deadline := time.Now().Add(lockPatience); w.pending.Load() > 0 && time.Now().Before(deadline); {
		time.Sleep(writeInterval)
	}
	return w.durable.packet(ctx, packetID)
}

func (w *writeBehind) flush(ctx context.Context) error {
	var packetIDs, users pq.StringArray
	var seats, amounts pq.Int64Array
	for range len(w.queue) {
		won := <-w.queue
		packetIDs, users = append(packetIDs, won.packetID), append(users, won.user)
		seats, amounts = append(seats, int64(won.seat)), append(amounts, won.amount)
	}
	if len(users) == 0 {
		return nil
	}
	defer w.pending.Add(-int64(len(users)))
	_, err := w.pool.ExecContext(ctx, recordWins, packetIDs, seats, users, amounts)
	return err
}

// popByLock holds the lock for one round trip: the reads ride with SET NX, the writes with the release.
func (s *stock) popByLock(ctx context.Context, packetID, user string) (outcome, error) {
	lockKey := "lock:" + packetID
	attempt := func() (outcome, error) {
		pipe := s.client.Pipeline()
		locked := pipe.SetNX(ctx, lockKey, user, lockLease)
		result, err := peek(ctx, pipe, packetID, user)
		wins := result.status == graph.GrabStatusGrabbed
		switch {
		case err != nil:
			return result, backoff.Permanent(err)
		case !locked.Val() && wins:
			return result, errLocked
		case !locked.Val():
			return result, nil // the other outcomes are final, lock or no lock
		case wins:
			take(ctx, pipe, win{packetID, user, result.share})
		}
		pipe.Eval(ctx, unlockScript, []string{lockKey}, user)
		_, err = pipe.Exec(ctx)
		return result, backoff.Permanent(err)
	}
	// Long waits keep the losers from starving the lock's holder of CPU.
	waits := &backoff.ExponentialBackOff{
		InitialInterval: 10 * time.Millisecond, MaxInterval: 200 * time.Millisecond, Multiplier: 2, RandomizationFactor: 0.9,
	}
	return backoff.Retry(ctx, attempt, backoff.WithBackOff(waits), backoff.WithMaxElapsedTime(lockPatience))
}
