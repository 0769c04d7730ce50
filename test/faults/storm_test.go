package faults

import (
	"context"
	"flag"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"hongbao/test/api"
)

var (
	seed          = flag.Uint64("seed", 1, "the seed of the clients' choices and of the fault schedule")
	minFaults     = flag.Int("faults", len(allFaults), "TestStorm injects at least this many faults")
	minOperations = flag.Int("operations", 7_000, "TestStorm logs at least this many operations")
	stormHosts    = flag.Int("hosts", shortStormHosts, "the number of packets, campaigns and users that TestStorm keeps in play")
	crowdFactor   = flag.Int("crowd", 1, "multiplies the users, shares and batches of each packet and round; at most 12")
	stormParts    = flag.Int("parts", 2, "TestStorm stops to be checked this many times, and archives each part during the next; at least 2")
	stormLimit    = flag.Duration("limit", 8*time.Minute, "TestStorm fails if it has not reached its goals by then")
)

const (
	stormServers    = 3
	shortStormHosts = 48
	// A pooler has fewer sessions than the servers have connections, so that each passes between them.
	minSessions, maxSessions = 12, 24
	// Faults overlap, as they do in a real outage.
	concurrentFaults = 2
	maxCalm          = 800 * time.Millisecond
)

// A storm that lacks one of these has not put the checker to work.
var requiredOutcomes = []string{
	api.Grabbed, api.AlreadyGrabbed, api.SoldOut, api.Expired, api.Cancelled, string(api.InsufficientFunds), unknown,
	drew(api.Won), drew(api.AlreadyWon), drew(api.Missed), drew(api.Closed), drew(api.Paused), drew(api.LimitReached), drew(api.SoldOut),
	tipped, revoked, restocked, api.NotARecipient, string(api.Forbidden), string(api.LimitExceeded), string(api.IdempotencyConflict),
	api.NotOpenYet, api.WrongPassphrase, erased, replayed, string(api.Archived), overSocket, overEventStream, watchedCampaign, heardOfPacket,
}

// TestStorm runs the whole workload under a seeded schedule of every fault.
func TestStorm(t *testing.T) {
	t.Parallel()
	require.GreaterOrEqual(t, *stormParts, 2, "-parts: one part is archived during the next")
	t.Run("direct", func(t *testing.T) { newStack(t).runStorm(t) })
	sessions := min(max(*stormHosts/4, minSessions), maxSessions)
	t.Run("pgbouncer", func(t *testing.T) { newPooledStack(t, sessions).runStorm(t) })
}

// storm is one run, in parts. Each is checked by itself, and archived during the next.
type storm struct {
	*stack
	webhooks *webhookReceiver
	past     *past
	done     tally
	// Faults are dealt from a deck that is shuffled again when it runs out, so that every kind comes up equally often.
	deck     []int
	random   *rand.Rand
	injected int
}

func (s *stack) runStorm(t *testing.T) {
	run := &storm{stack: s, webhooks: startWebhookReceiver(t), past: &past{}, random: rand.New(rand.NewPCG(*seed, math.MaxUint64))}
	s.startServers(t, stormServers, run.webhooks.env...)
	began := time.Now()
	ctx, cancel := context.WithTimeout(t.Context(), *stormLimit)
	defer cancel()
	for part := 1; part <= *stormParts && !t.Failed(); part++ {
		run.runPart(ctx, t, part)
	}
	t.Logf("seed %d: %d faults, %d operations in %d requests, %s; outcomes %v",
		*seed, run.injected, run.done.operations, run.done.requests, time.Since(began).Round(time.Second), run.done.outcomes)
}

func (s *storm) runPart(ctx context.Context, t *testing.T, part int) {
	r := s.newTrial(t, s.past)
	r.webhooks, r.mixesTransports = s.webhooks, true
	archiveDir := t.TempDir()
	if part == 1 {
		close(r.archived)
	} else {
		r.load.Go(func() { r.archivePast(ctx, archiveDir) })
		r.load.Go(func() { r.keepRepeatingPast(t.Context()) })
	}
	r.load.Go(func() { r.keepReplaying(t.Context()) })
	r.startLoad(*stormHosts)

	err := s.injectFaults(ctx, t, func() bool { return s.hasReachedGoals(part, r.history.count()) })
	require.NoError(t, err, "after %d faults and %+v", s.injected, s.done.plus(r.history.count()))
	r.awaitProgress()
	r.stopLoad()
	s.done = s.done.plus(r.history.count())

	stopped := time.Now()
	final := r.verify()
	if part > 1 {
		r.verifyArchive(archiveDir, final)
	}
	t.Logf("part %d, up to %d faults and %d operations: checked %d packets, %d campaigns, %d wallets, %d events and %d watchers in %s",
		part, s.injected, s.done.operations, len(final.packets), len(final.campaigns), len(final.wallets), len(r.tail.events),
		len(r.history.watches)+len(r.history.campaignWatches), time.Since(stopped).Round(time.Second))
	s.past = r.endPart(final)
}

// hasReachedGoals reports whether a part has its share of the faults and operations, and its archive.
func (s *storm) hasReachedGoals(part int, inPart tally) bool {
	done := s.done.plus(inPart)
	missing := func(outcome string) bool { return done.outcomes[outcome] == 0 }
	return s.injected >= *minFaults*part / *stormParts && done.operations >= *minOperations*part / *stormParts &&
		done.outcomes[archived] == part-1 && (part < *stormParts || !slices.ContainsFunc(requiredOutcomes, missing))
}

// injectFaults returns once there have been enough, and all are mended.
func (s *storm) injectFaults(ctx context.Context, t *testing.T, enough func() bool) error {
	type victim struct {
		target target
		server int
	}
	busy := map[victim]*sync.Mutex{}
	var postgresUp sync.Mutex

	group, running := errgroup.WithContext(ctx)
	group.SetLimit(concurrentFaults)
	for ; !enough() && running.Err() == nil; s.injected++ {
		if len(s.deck) == 0 {
			s.deck = s.random.Perm(len(allFaults))
		}
		next := allFaults[s.deck[0]]
		s.deck = s.deck[1:]
		hit := victim{target: next.target}
		if next.target == aServer {
			hit.server = s.random.IntN(len(s.servers))
		}
		if busy[hit] == nil {
			busy[hit] = &sync.Mutex{}
		}
		turn, number := busy[hit], s.injected
		blow := strike{s.stack, s.servers[hit.server], rand.New(rand.NewPCG(s.random.Uint64(), 0)), &postgresUp}
		group.Go(func() error {
			turn.Lock()
			defer turn.Unlock()
			blow.linger(maxCalm)
			t.Logf("%s fault %d: %s", time.Now().Format("15:04:05.000"), number, next.name)
			if err := next.inject(blow, ctx); err != nil {
				return fmt.Errorf("%s: %w", next.name, err)
			}
			return nil
		})
	}
	if err := group.Wait(); err != nil {
		return err
	}
	return ctx.Err()
}
