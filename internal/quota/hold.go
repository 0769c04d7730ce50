package quota

import (
	"context"
	"time"

	"golang.org/x/sync/semaphore"

	"hongbao/internal/apierr"
)

// holding is how much of a resource a request has, of its caller's share and of the pool.
type holding struct{ share, pool int64 }

// errShareInUse refuses a caller whose other requests hold their whole share.
var errShareInUse = [resources]error{
	transit:      slowDown("this caller has too many bytes in bodies still arriving and answers not yet read"),
	input:        slowDown("this caller has too many large requests at once"),
	subscription: apierr.Errorf(apierr.LimitExceeded, "a user's subscriptions on a server are too many or too large; end some"),
	memory:       slowDown("this caller has too many large operations at once"),
	largeMemory:  slowDown("this caller has too many very large operations at once"),
	pushMemory:   slowDown("this caller has too many large pushes at once"),
	place:        slowDown("this caller has too many operations at once"),
	connection:   slowDown("this caller's listings and summaries take too much of the database's time"),
}

func slowDown(cause string) error { return apierr.Errorf(apierr.RateLimited, "%s; slow down", cause) }

// untilDone is a wait that only the context ends.
const untilDone time.Duration = -1

// acquire waits for an amount in order of arrival. Those who wait are bounded by the connections.
func acquire(ctx context.Context, free *semaphore.Weighted, amount int64, wait time.Duration) bool {
	if free == nil || free.TryAcquire(amount) {
		return true
	}
	if wait != untilDone {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, wait)
		defer cancel()
	}
	return free.Acquire(ctx, amount) == nil
}

// takeShare takes from the caller's share, if their account is open. What is larger than the share takes
// all of it, and so runs alone.
func (u *Usage) takeShare(ctx context.Context, r resource, amount int64, wait time.Duration) error {
	if u.account == nil {
		return nil
	}
	amount = min(amount, u.class.share[r])
	if !acquire(ctx, u.account.shareOf(r, u.class.share[r]), amount, wait) {
		return errShareInUse[r]
	}
	u.held[r].share = amount
	return nil
}

// takePool is takeShare for the class's pool.
func (u *Usage) takePool(ctx context.Context, r resource, amount int64, wait time.Duration) error {
	amount = min(amount, u.class.pool[r])
	if !acquire(ctx, u.class.free[r], amount, wait) {
		return apierr.ErrUnavailable
	}
	u.held[r].pool = amount
	return nil
}

// take takes from the share and then from the pool, so that a caller's own queue holds up nobody else.
func (u *Usage) take(ctx context.Context, r resource, amount int64, wait time.Duration) error {
	if err := u.takeShare(ctx, r, amount, wait); err != nil {
		return err
	}
	return u.takePool(ctx, r, amount, wait)
}

// takeShareForWork is takeShare for work that is metered. It returns once the work ahead is paid for.
func (u *Usage) takeShareForWork(ctx context.Context, r resource, amount int64) error {
	u.openAccount()
	if err := u.checkWork(); err != nil {
		return err
	}
	if err := u.takeShare(ctx, r, amount, patience); err != nil {
		return err
	}
	if err := u.checkWork(); err != nil || u.account == nil {
		return err
	}
	return sleep(ctx, u.account.work.debt())
}

func (u *Usage) takeForWork(ctx context.Context, r resource, amount int64) error {
	if err := u.takeShareForWork(ctx, r, amount); err != nil {
		return err
	}
	return u.takePool(ctx, r, amount, patience)
}

// keepOnly gives the pool back what an estimate took too much, before a wait that is the caller's own.
func (u *Usage) keepOnly(r resource, amount int64) {
	if spare := u.held[r].pool - amount; spare > 0 {
		u.class.free[r].Release(spare)
		u.held[r].pool = amount
	}
}

func (u *Usage) release(r resource) {
	held := u.held[r]
	if held.share > 0 {
		u.account.share[r].Load().Release(held.share)
	}
	if held.pool > 0 {
		u.class.free[r].Release(held.pool)
	}
	u.held[r] = holding{}
}
