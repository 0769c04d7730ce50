package graph

import (
	"context"
	"sync/atomic"
	"time"

	"github.com/maypok86/otter/v2"
	"golang.org/x/sync/semaphore"
	"golang.org/x/time/rate"

	"hongbao/internal/packet"
)

const (
	// maxInFlight is a fraction of a second's work. Each holds about 50 KB.
	maxInFlight = 2048

	// Operations dearer than lightCost also wait for their part of maxCostInFlight.
	lightCost       = 100
	maxCostInFlight = 2 * maxCost

	maxTrackedUsers = 20_000
)

// admission sheds load: a user's who asks too often, and everyone's past capacity.
type admission struct {
	userRate int
	users    *otter.Cache[string, *rate.Limiter]
	inFlight atomic.Int64
	heavy    *semaphore.Weighted
}

func newAdmission(userRate int) *admission {
	return &admission{
		userRate: userRate, heavy: semaphore.NewWeighted(maxCostInFlight),
		users: otter.Must(&otter.Options[string, *rate.Limiter]{MaximumSize: maxTrackedUsers}),
	}
}

// charge counts a user's operation. A dear one counts as several.
func (a *admission) charge(caller *packet.Caller, d demand, now time.Time) error {
	const costPerRequest = 1000
	if caller.Service {
		return nil
	}
	limiter, known := a.users.GetIfPresent(caller.Subject)
	if !known {
		limiter, _ = a.users.SetIfAbsent(caller.Subject, rate.NewLimiter(rate.Limit(a.userRate), 2*a.userRate))
	}
	if !limiter.AllowN(now, min(max(1, d.rootFields, d.cost/costPerRequest), a.userRate)) {
		return packet.Errorf(packet.RateLimited, "more than %d requests a second from one user; slow down", a.userRate)
	}
	return nil
}

// enter takes a place for an operation. Unless it fails, call leave.
func (a *admission) enter(ctx context.Context, cost int) error {
	if a.inFlight.Add(1) > maxInFlight || cost > lightCost && a.heavy.Acquire(ctx, int64(cost)) != nil {
		a.inFlight.Add(-1)
		return packet.ErrUnavailable
	}
	return nil
}

func (a *admission) leave(cost int) {
	a.inFlight.Add(-1)
	if cost > lightCost {
		a.heavy.Release(int64(cost))
	}
}
