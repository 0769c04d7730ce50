package batch

import (
	"context"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hongbao/internal/apierr"
)

// slowDoubler takes a given time for each batch, and notes the batches.
func slowDoubler(pause time.Duration, batches *[][]int) *Queue[int, int] {
	return NewLoader(3, func(_ context.Context, ins []int) (outs []int, _ error) {
		*batches = append(*batches, ins)
		time.Sleep(pause)
		for _, in := range ins {
			outs = append(outs, 2*in)
		}
		return outs, nil
	})
}

func TestALoneJobGoesAtOnceAndTheNextOnesShareABatch(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var batches [][]int
		queue := slowDoubler(time.Millisecond, &batches)
		for n := range 6 {
			go func() {
				out, err := queue.Do(t.Context(), n)
				assert.NoError(t, err)
				assert.Equal(t, 2*n, out)
			}()
			synctest.Wait()
		}
		queue.Close()
		assert.Equal(t, [][]int{{0}, {1, 2, 3}, {4, 5}}, batches)
	})
}

func TestJobsPastTheirDeadlineAreNotWorked(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var batches [][]int
		queue := slowDoubler(2*Patience, &batches)
		start := time.Now()
		_, err := queue.DoAll(t.Context(), []int{1, 2, 3, 4})
		require.ErrorIs(t, err, apierr.ErrUnavailable)
		assert.Equal(t, Patience, time.Since(start))
		queue.Close()
		assert.Equal(t, [][]int{{1, 2, 3}}, batches)
	})
}

func TestAFullOrClosedQueueRefusesAtOnce(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var batches [][]int
		queue := slowDoubler(time.Millisecond, &batches)
		start := time.Now()
		_, err := queue.DoAll(t.Context(), make([]int, Capacity+1))
		require.ErrorIs(t, err, apierr.ErrUnavailable)
		queue.Close()
		_, err = queue.Do(t.Context(), 1)
		require.ErrorIs(t, err, apierr.ErrUnavailable)
		assert.Zero(t, time.Since(start))
		assert.Empty(t, batches)
	})
}

func TestAStuckKeyHoldsUpOnlyItsOwnWorker(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var batches [2][][]int
		parity := func(n int) uint64 { return uint64(n % 2) }
		queue := NewSplitQueue(2, parity, 10, func(_ context.Context, jobs []*Job[int, int]) {
			key := parity(jobs[0].In)
			batches[key] = append(batches[key], Inputs(jobs))
			time.Sleep(time.Duration(key) * time.Second)
			Fail(nil, jobs...)
		})
		start := time.Now()
		go func() {
			_, err := queue.DoAll(t.Context(), []int{3, 4, 1, 2})
			assert.NoError(t, err)
		}()
		synctest.Wait()
		_, err := queue.Do(t.Context(), 6)
		require.NoError(t, err)
		assert.Zero(t, time.Since(start))
		queue.Close()
		assert.Equal(t, [2][][]int{{{4, 2}, {6}}, {{3, 1}}}, batches)
	})
}

func TestJobsThatAreHandedOverAreWorkedHoweverLateAndHoldTheirWorkerBack(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		proceed := make(chan struct{})
		q := NewLoader(1, func(_ context.Context, ins []int) ([]int, error) {
			<-proceed
			return ins, nil
		})
		defer q.Close()
		late, cancel := context.WithTimeout(t.Context(), -time.Second)
		defer cancel()
		var jobs []*Job[int, int]
		for i := range 4 {
			jobs = append(jobs, NewJob[int, int](late, i))
		}
		assert.False(t, q.HandOver(2, jobs[:3]...))
		var behind atomic.Bool
		go func() { behind.Store(q.HandOver(2, jobs[3])) }()
		synctest.Wait()
		assert.False(t, behind.Load(), "it leads by three")

		close(proceed)
		synctest.Wait()
		assert.True(t, behind.Load())
		for i, job := range jobs {
			out, err := job.Wait(t.Context())
			require.NoError(t, err)
			assert.Equal(t, i, out)
		}
	})
}
