package ledger

import (
	"context"
	"fmt"
	"sync/atomic"
	"time"

	"github.com/cenkalti/backoff/v5"
	"go.opentelemetry.io/otel"

	"hongbao/internal/apierr"
	"hongbao/internal/store"
)

const (
	maxTries     = 12
	maxRetryTime = 3 * time.Second // outlasts the locks of a stalled server

	// skipFor is how long batches go on without locked rows once a wait for one has
	// run out. They do not always, as servers that share a hot packet should queue for it.
	skipFor = time.Second
)

// transaction is one try at a batch.
type transaction struct {
	store.Session

	// locking is SkipWhereLocked while some row is known to be stuck. Whoever needs
	// a locked row then gets ErrAgain, and the rest of the batch goes on.
	locking store.Locking
	retry   bool // an earlier try failed
}

// writer runs the transactions of one kind.
type writer struct {
	db        *store.DB
	name      string
	skipUntil atomic.Int64 // in Unix nanoseconds
}

// write runs a transaction, again if its connection, a lock or a unique key fails it.
func (w *writer) write(ctx context.Context, run func(context.Context, transaction) error) error {
	return w.repeat(ctx, func(ctx context.Context, retry bool) error { return w.transact(ctx, retry, run) })
}

func (w *writer) transact(ctx context.Context, retry bool, run func(context.Context, transaction) error) error {
	return w.db.Write(ctx, func(ctx context.Context, session store.Session) error {
		return run(ctx, transaction{session, w.locking(), retry})
	})
}

// repeat tries until a commit succeeds. After one without a verdict, the repeat waits
// on the first one's locks or keys, and then finds what it wrote.
func (w *writer) repeat(ctx context.Context, try func(ctx context.Context, retry bool) error) error {
	ctx, span := otel.Tracer("hongbao").Start(ctx, "ledger."+w.name)
	defer span.End()
	pauses := backoff.NewExponentialBackOff()
	pauses.InitialInterval = 10 * time.Millisecond
	tries, duplicates := 0, 0
	_, err := backoff.Retry(ctx, func() (none struct{}, _ error) {
		err := try(ctx, tries > 0)
		tries++
		if store.IsDuplicate(err) {
			duplicates++
		}
		if store.IsLockTimeout(err) {
			w.skipUntil.Store(time.Now().Add(skipFor).UnixNano())
		}
		if err != nil && apierr.CodeOf(err) != apierr.Unavailable && !store.IsDuplicate(err) {
			return none, backoff.Permanent(err)
		}
		return none, err
	}, backoff.WithBackOff(pauses), backoff.WithMaxTries(maxTries), backoff.WithMaxElapsedTime(maxRetryTime))
	if store.IsDuplicate(err) && duplicates < maxTries { // only one that fails every try is a defect
		return fmt.Errorf("%w: %w", apierr.ErrUnavailable, err)
	}
	return err
}

func (w *writer) locking() store.Locking {
	if time.Now().UnixNano() < w.skipUntil.Load() {
		return store.SkipWhereLocked
	}
	return store.WaitForLock
}

// absent is the verdict on a row that a locking read did not return.
func (tx transaction) absent(notFound error) error {
	if tx.locking == store.SkipWhereLocked {
		return ErrAgain
	}
	return notFound
}
