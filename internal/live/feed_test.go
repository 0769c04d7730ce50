package live

import (
	"testing"
	"testing/synctest"

	"github.com/stretchr/testify/assert"
)

// follower takes each state only when the test lets it.
type follower struct {
	Feed[int]
	proceed chan bool
	heard   []int
	ends    int
}

func onFeed(t *testing.T, test func(*testing.T, *follower)) {
	synctest.Test(t, func(t *testing.T) { // which fails if a goroutine is left
		f := &follower{proceed: make(chan bool, 10)}
		f.replace(new(1))
		f.Follow(func(state *int) bool {
			f.heard = append(f.heard, *state)
			return <-f.proceed
		}, func() { f.ends++ })
		synctest.Wait()
		test(t, f)
	})
}

func (f *follower) answer(proceed ...bool) {
	for _, answer := range proceed {
		f.proceed <- answer
	}
	synctest.Wait()
}

func TestASlowFollowerSkipsToTheLatestAndAnIdleOneHasNoGoroutine(t *testing.T) {
	onFeed(t, func(t *testing.T, f *follower) {
		f.replace(new(2))
		f.replace(new(3))
		f.answer(true, true)
		f.replace(new(4))
		f.answer(true)
		assert.Equal(t, []int{1, 3, 4}, f.heard)
		assert.Zero(t, f.ends)
	})
}

func TestABacklogIsBoundedAndComesBeforeTheEnd(t *testing.T) {
	onFeed(t, func(t *testing.T, f *follower) {
		for state := 2; state < 10; state++ {
			f.add(new(state), 2)
		}
		f.end()
		f.answer(true, true, true)
		f.end()
		synctest.Wait()
		assert.Equal(t, []int{1, 2, 3}, f.heard)
		assert.Equal(t, 1, f.ends)
	})
}

func TestAFollowerWhoStopsHearsNoMore(t *testing.T) {
	onFeed(t, func(t *testing.T, f *follower) {
		f.replace(new(2))
		f.answer(false)
		f.replace(new(3))
		f.end()
		synctest.Wait()
		assert.Equal(t, []int{1}, f.heard)
		assert.Equal(t, 1, f.ends)
	})
}
