package gate

import (
	"context"
	"errors"
	"time"

	"github.com/cenkalti/backoff/v5"
	"github.com/redis/go-redis/v9"
	"go.opentelemetry.io/otel"
)

// Verdict is what the gate says of one grab or draw.
type Verdict byte

// The verdicts.
const (
	Unknown  Verdict = iota // Redis gave no word
	Admitted                // took one from the stock
	Repeat                  // was admitted before, or is left to the commit
	NoStock                 // what is left has gone to others, whose commits are still to come
	Missed                  // a draw that found nothing free, and never will
)

// A Crowd is a batch's claims on one packet or one round, in arrival order.
type Crowd interface {
	id() string
	watchedKey() string
	// read queues the reads, and admit the writes that follow from them.
	read(context.Context, redis.Pipeliner)
	admit(context.Context, redis.Pipeliner)
	// conclude sets the verdicts, which are all Unknown unless the writes went through.
	conclude(written bool)
}

const maxWatchTries = 10

// Admit gives each claim a verdict. All the crowds of a shard share one
// WATCH/MULTI/EXEC, so only another server can conflict with it.
func (g *Gate) Admit(ctx context.Context, crowds []Crowd) {
	ctx, span := otel.Tracer("hongbao").Start(ctx, "gate.admit")
	defer span.End()
	for _, crowd := range crowds {
		crowd.conclude(false)
	}
	eachShard(ctx, g, crowds, Crowd.id, g.admitWithRetries)
}

func (g *Gate) admitWithRetries(ctx context.Context, crowds []Crowd) error {
	jitter := &backoff.ExponentialBackOff{
		InitialInterval: 200 * time.Microsecond, RandomizationFactor: 1, Multiplier: 2, MaxInterval: 20 * time.Millisecond,
	}
	// EXEC clears the watch even when it aborts, so the retry is around all of Watch.
	_, err := backoff.Retry(ctx, func() (none struct{}, _ error) {
		node, err := g.nodeOf(ctx, crowds[0].watchedKey())
		if err == nil {
			err = node.Watch(ctx, func(tx *redis.Tx) error { return admit(ctx, tx, crowds) })
		}
		if _, moved := redis.IsMovedError(err); moved && g.cluster != nil {
			g.cluster.ReloadState(ctx)
			return none, err
		}
		if errors.Is(err, redis.TxFailedErr) {
			g.metrics.WatchConflicts.Inc()
			return none, err
		}
		return none, backoff.Permanent(err)
	}, backoff.WithBackOff(jitter), backoff.WithMaxTries(maxWatchTries))
	for _, crowd := range crowds {
		crowd.conclude(err == nil)
	}
	return err
}

func (g *Gate) nodeOf(ctx context.Context, key string) (redis.UniversalClient, error) {
	if g.cluster == nil {
		return g.redis, nil
	}
	return g.cluster.MasterForKey(ctx, key)
}

// admit sends WATCH with the reads, where go-redis would give it a round trip of its own.
// So go-redis does not know of the watch, and it is ended here if no EXEC ends it.
func admit(ctx context.Context, tx *redis.Tx, crowds []Crowd) error {
	watch := []any{"watch"} // any is what go-redis takes
	for _, crowd := range crowds {
		watch = append(watch, crowd.watchedKey())
	}
	reads, writes := tx.Pipeline(), tx.TxPipeline()
	reads.Do(ctx, watch...)
	for _, crowd := range crowds {
		crowd.read(ctx, reads)
	}
	_, err := reads.Exec(ctx)
	if err == nil {
		for _, crowd := range crowds {
			crowd.admit(ctx, writes)
		}
	}
	if writes.Len() > 0 {
		if _, err = writes.Exec(ctx); err == nil || errors.Is(err, redis.TxFailedErr) {
			return err
		}
	}
	// Even if the batch's time is up: a watch that stayed could abort the connection's next transaction.
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), patience)
	defer cancel()
	_ = tx.Unwatch(ctx).Err()
	return err
}
