package catalog

import (
	"context"
	"sync"
	"time"

	"hongbao/internal/batch"
	"hongbao/internal/staff"
	"hongbao/internal/store"
)

const (
	// maxSuspects takes about 40 MB. Past it, only the ledger knows of the later ones.
	maxSuspects      = 2_000_000
	restrictionsPage = 10_000
)

// suspects is the hashes of users who have been blocked or erased, as far as this
// server has heard. It spares Redis's stock and the ledger, which checks for itself.
type suspects struct {
	mu     sync.RWMutex
	hasher *store.UserHasher
	hashes map[int64]struct{}
	// forgetters drop what is remembered outside the catalog.
	forgetters []func()

	// Only the worker that follows the table uses these.
	lastID   int64
	forgetAt time.Time
}

func (s *suspects) has(userID string) bool {
	s.mu.RLock()
	defer s.mu.RUnlock()
	if len(s.hashes) == 0 {
		return false
	}
	_, found := s.hashes[s.hasher.Hash(userID)]
	return found
}

// Restrictions tells each user's. One that is very new may be missed, but one that has been lifted never shows.
func (c *Catalog) Restrictions(ctx context.Context, userIDs ...string) ([]staff.Restriction, error) {
	return fill(ctx, c.restrictions, userIDs, func(userID string) (staff.Restriction, bool) {
		return staff.Restriction{}, !c.suspects.has(userID)
	})
}

// CurrentRestriction tells a user's, and misses nothing.
func (c *Catalog) CurrentRestriction(ctx context.Context, userID string) (staff.Restriction, error) {
	return c.restrictions.Do(ctx, userID)
}

// FollowRestrictions hears of the blocks and erasures since its last call. After an
// erasure it forgets all packets and campaigns, which may hold the user's id.
func (c *Catalog) FollowRestrictions(ctx context.Context) error {
	_, err := c.following.Do(ctx, struct{}{})
	return err
}

func (c *Catalog) followRestrictions(ctx context.Context, asks []struct{}) ([]struct{}, error) {
	s := &c.suspects
	hasher, err := c.db.Reader().UserHasher(ctx)
	if err != nil {
		return nil, err
	}
	if hasher != s.hasher { // another incarnation, whose ids may have gone back
		s.mu.Lock()
		s.hasher, s.hashes, s.lastID = hasher, map[int64]struct{}{}, 0
		s.mu.Unlock()
	}
	for more := true; more; {
		rows, err := c.db.RestrictionsAfter(ctx, s.lastID, restrictionsPage)
		if err != nil {
			return nil, err
		}
		erased := false
		s.mu.Lock()
		for _, row := range rows {
			if len(s.hashes) < maxSuspects {
				s.hashes[row.UserHash] = struct{}{}
			}
			s.lastID, erased = row.ID, erased || row.Erased
		}
		s.mu.Unlock()
		if erased {
			c.forgetErased()
			s.forgetAt = time.Now().Add(batch.LongestStay) // requests under way may bring some of it back
		}
		more = len(rows) == restrictionsPage
	}
	if !s.forgetAt.IsZero() && time.Now().After(s.forgetAt) {
		c.forgetErased()
		s.forgetAt = time.Time{}
	}
	return asks, nil
}

// OnErasure has other caches that may hold a user's id emptied along with the catalog's.
func (c *Catalog) OnErasure(forget ...func()) {
	c.suspects.mu.Lock()
	defer c.suspects.mu.Unlock()
	c.suspects.forgetters = append(c.suspects.forgetters, forget...)
}

func (c *Catalog) forgetErased() {
	c.Forget()
	c.suspects.mu.RLock()
	defer c.suspects.mu.RUnlock()
	for _, forget := range c.suspects.forgetters {
		forget()
	}
}

// Forget drops all that is remembered of packets and campaigns.
func (c *Catalog) Forget() {
	c.cache.Clear()
	c.recipients.Clear()
	c.campaignCache.Clear()
}
