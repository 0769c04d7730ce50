package gate

import (
	"context"
	"errors"
	"time"

	"github.com/redis/go-redis/v9"

	"hongbao/internal/campaign"
)

// attemptNote tells of an attempt that is used up, or with number 0 asks for the user's last.
type attemptNote struct {
	round  *campaign.RoundView
	userID string
	number int
	at     time.Time
}

func (n *attemptNote) member() string { return pseudonym(&n.round.Seed, n.userID) }

// NoteAttempt remembers that an attempt is used up. It does not wait for Redis.
func (g *Gate) NoteAttempt(round *campaign.RoundView, attempt campaign.Attempt, now time.Time) {
	g.attempts.Post(attemptNote{round, attempt.UserID, attempt.Number, now})
}

// LastAttempt is the highest attempt that the user has used up, or 0 if Redis
// remembers none. It shares the notes' queue, so it misses none of this server's.
func (g *Gate) LastAttempt(ctx context.Context, round *campaign.RoundView, userID string) (int, error) {
	return g.attempts.Do(ctx, attemptNote{round: round, userID: userID})
}

// roundNotes is a batch's notes of one round.
type roundNotes struct {
	sample attemptNote // one that tells of an attempt, if any does
	// used is each member's highest attempt. Given a member twice in one ZADD, the embedded Redis would take the last.
	used   map[string]int
	asking []int // places in the batch
}

func (r *roundNotes) scores() []redis.Z {
	scores := make([]redis.Z, 0, len(r.used))
	for member, number := range r.used {
		scores = append(scores, redis.Z{Member: member, Score: float64(number)})
	}
	return scores
}

func (g *Gate) noteAttempts(ctx context.Context, notes []attemptNote) ([]int, error) {
	var rounds []*roundNotes
	byID := map[string]*roundNotes{}
	for i, note := range notes {
		round := byID[note.round.ID]
		if round == nil {
			round = &roundNotes{sample: note, used: map[string]int{}}
			byID[note.round.ID], rounds = round, append(rounds, round)
		}
		if note.number == 0 {
			round.asking = append(round.asking, i)
		} else {
			member := note.member()
			round.used[member] = max(round.used[member], note.number)
			round.sample = note
		}
	}

	answers := make([]*redis.FloatCmd, len(notes))
	campaignID := func(r *roundNotes) string { return r.sample.round.Campaign.PublicID() }
	eachShard(ctx, g, rounds, campaignID, func(ctx context.Context, rounds []*roundNotes) error {
		_, err := g.redis.Pipelined(ctx, func(pipe redis.Pipeliner) error {
			for _, round := range rounds {
				key := roundKey(round.sample.round, attemptsKey)
				if len(round.used) > 0 {
					pipe.ZAddGT(ctx, key, round.scores()...)
					pipe.Expire(ctx, key, roundKeyLife(round.sample.round, round.sample.at))
				}
				for _, i := range round.asking {
					answers[i] = pipe.ZScore(ctx, key, notes[i].member())
				}
			}
			return nil
		})
		if errors.Is(err, redis.Nil) {
			return nil
		}
		return err
	})
	last := make([]int, len(notes))
	for i, answer := range answers {
		if answer != nil {
			last[i] = int(answer.Val())
		}
	}
	return last, nil
}
