package quota

import (
	"context"
	"testing"
	"testing/synctest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hongbao/internal/apierr"
)

func TestAnAnswerThatWaitsForItsCallerKeepsOnlyItsSizeOfThePool(t *testing.T) {
	type step func(*Usage, context.Context, Demand) error
	most, used := Demand{Bytes: 32 << 20}, Demand{Bytes: 100_000}
	for pooled, steps := range map[resource][2]step{
		largeMemory: {(*Usage).Start, (*Usage).Finish}, pushMemory: {(*Usage).StartPush, (*Usage).FinishPush},
	} {
		onFakeClock(t, func(t *testing.T, q *Quota) {
			unread := q.Begin(user("slow"))
			require.NoError(t, unread.holdAnswer(t.Context(), q.people.share[transit]))

			pool, size := q.people.free[pooled], q.people.pool[pooled]
			waiting, refusal := q.Begin(user("slow")), make(chan error)
			require.NoError(t, steps[0](waiting, t.Context(), most))
			require.False(t, pool.TryAcquire(1), "the estimate takes the whole pool")
			go func() { refusal <- steps[1](waiting, t.Context(), used) }()
			synctest.Wait()

			spare := size - 2*used.Bytes
			require.True(t, pool.TryAcquire(spare))
			assert.False(t, pool.TryAcquire(1))
			pool.Release(spare)

			requireCode(t, apierr.RateLimited, <-refusal)
			assert.True(t, pool.TryAcquire(size), "and afterwards none")
		})
	}
}
