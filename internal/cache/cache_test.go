package cache

import (
	"strconv"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
)

func TestSetIfAbsentKeepsTheFirstValue(t *testing.T) {
	c := New(Options[string, int]{Max: 10})
	_, found := c.Get("key")
	assert.False(t, found)
	assert.Equal(t, 1, c.SetIfAbsent("key", 1))
	assert.Equal(t, 1, c.SetIfAbsent("key", 2))
}

func TestWeightsBoundWhatIsKept(t *testing.T) {
	for most, weigh := range map[int]func(string, int) int{100: nil, 10: func(string, int) int { return 10 }} {
		synctest.Test(t, func(t *testing.T) {
			const keys = 1000
			c := New(Options[string, int]{Max: 100, Weigh: weigh})
			for i := range keys {
				c.Set(strconv.Itoa(i), i)
				synctest.Wait() // for the eviction
			}
			kept := 0
			for i := range keys {
				if value, found := c.Get(strconv.Itoa(i)); found {
					assert.Equal(t, i, value)
					kept++
				}
			}
			assert.Equal(t, most, kept)
		})
	}
}

func TestALifetimeCountsFromTheFirstSet(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c := New(Options[string, int]{Max: 10, Lifetime: time.Minute})
		defer c.Close()
		c.Set("key", 1)
		time.Sleep(40 * time.Second)
		c.Set("key", 2)
		value, _ := c.Get("key")
		assert.Equal(t, 2, value)
		time.Sleep(40 * time.Second)
		_, found := c.Get("key")
		assert.False(t, found)
	})
}
