package httpserver

import (
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestACrowdWaitsInOrderAndOnlyThoseWhoWaitTooLongAreRefused(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const work = 3 * requestPatience / 4
		room, start := newTurns(1, requestPatience), time.Now()
		type result struct {
			served bool
			waited time.Duration
		}
		results := make([]result, 3)
		for i := range results {
			go func() {
				if results[i] = (result{room.take(t.Context(), 1), time.Since(start)}); results[i].served {
					time.Sleep(work)
					room.Release(1)
				}
			}()
			synctest.Wait()
		}
		time.Sleep(2 * work)
		synctest.Wait()
		assert.Equal(t, []result{{true, 0}, {true, work}, {false, requestPatience}}, results)
		require.True(t, room.TryAcquire(1), "a refused request holds no turn")
	})
}
