package quota

import (
	"maps"
	"sync"
	"sync/atomic"

	"golang.org/x/sync/semaphore"
)

// semaphores holds what is left of each resource. Nil is no limit.
type semaphores [resources]*semaphore.Weighted

func newSemaphores(of sizes) (s semaphores) {
	for r, size := range of {
		if size > 0 {
			s[r] = semaphore.NewWeighted(size)
		}
	}
	return s
}

// account is what one caller is using. Its meters are apart, so that reading and watching never cost a
// user their grab.
type account struct {
	requests, work, pushes meter
	database               meter // in microseconds
	// share has a semaphore for each resource that has been used. Most callers use one or two.
	share [resources]atomic.Pointer[semaphore.Weighted]

	holders, streams int // under the lock of accounts
}

func newAccount(l *limits) *account {
	return &account{
		requests: newMeter(l.rates.requests, 2),
		work:     newMeter(l.rates.work, 4),
		pushes:   newMeter(l.rates.work, 2),
		database: newMeter(int(l.rates.database.Microseconds()), 4),
	}
}

// shareOf is what is left of a share of that size. It is nil for no limit.
func (a *account) shareOf(r resource, size int64) *semaphore.Weighted {
	if size > 0 && a.share[r].Load() == nil {
		a.share[r].CompareAndSwap(nil, semaphore.NewWeighted(size))
	}
	return a.share[r].Load()
}

// idle reports whether a new account would be the same.
func (a *account) idle() bool {
	return a.holders == 0 && a.requests.full() && a.work.full() && a.pushes.full() && a.database.full()
}

// accounts holds the callers of the last few seconds, and those with a stream. A cache would not do:
// evicting an account would forgive its debts.
type accounts struct {
	mu        sync.Mutex
	bySubject map[string]*account
	sweepAt   int // the size at which idle accounts are dropped
}

const minSweepSize = 1024

// open finds or makes an account, which is kept until close.
func (s *accounts) open(subject string, l *limits) *account {
	s.mu.Lock()
	defer s.mu.Unlock()
	a := s.bySubject[subject]
	if a == nil {
		if len(s.bySubject) >= s.sweepAt {
			s.sweep()
		}
		a = newAccount(l)
		s.bySubject[subject] = a
	}
	a.holders++
	return a
}

// sweep is called under the lock.
func (s *accounts) sweep() {
	maps.DeleteFunc(s.bySubject, func(_ string, a *account) bool { return a.idle() })
	s.sweepAt = max(minSweepSize, 2*len(s.bySubject))
}

func (s *accounts) close(a *account) {
	s.mu.Lock()
	defer s.mu.Unlock()
	a.holders--
}

// addStreams changes the count of an account's streams, unless that would pass the limit.
func (s *accounts) addStreams(a *account, change int) (allowed bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if a.streams+change > maxStreamsPerUser {
		return false
	}
	a.streams += change
	return true
}
