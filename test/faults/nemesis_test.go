package faults

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"github.com/redis/go-redis/v9"

	"hongbao/test/api"
)

const (
	maxDowntime = time.Second
	// Longer than the 2 s for which Postgres lets a transaction idle.
	maxPause = 3 * time.Second
	// Longer than the 4 s after which a request times out.
	maxBlackHole = 5 * time.Second

	maxStarts      = 3
	droppedReplies = 5
	evictionRounds = 10
	ballastKeys    = 64
	ballastBytes   = 64 << 10
)

// strike is one fault on its way: where it hits, and the source of its choices.
type strike struct {
	*stack
	server *server
	random *rand.Rand
	// postgresUp keeps a crash of Postgres apart from the start of a server, which needs it.
	postgresUp *sync.Mutex
}

type target int

const (
	aServer target = iota
	theRedis
	thePostgres
)

// A fault breaks its target, and returns once it has mended it.
type fault struct {
	name   string
	target target
	inject func(strike, context.Context) error
}

var allFaults = []fault{
	{"kill a server", aServer, strike.killServer},
	{"pause a server", aServer, strike.pauseServer},
	{"kill a server just after EXEC", aServer, func(s strike, _ context.Context) error { return s.killAt(s.server.toRedis, deliver) }},
	{"kill a server just before COMMIT", aServer, func(s strike, _ context.Context) error { return s.killAt(s.server.toPostgres, dropRequest) }},
	{"kill a server just after COMMIT", aServer, func(s strike, _ context.Context) error { return s.killAt(s.server.toPostgres, deliver) }},
	{"pause a server just before COMMIT", aServer, strike.pauseBeforeCommit},
	{"drop the reply to EXEC", aServer, func(s strike, _ context.Context) error { return dropReplies(s.server.toRedis) }},
	{"drop the reply to COMMIT", aServer, func(s strike, _ context.Context) error { return dropReplies(s.server.toPostgres) }},
	{"black-hole Redis", aServer, func(s strike, _ context.Context) error { return s.blackHole(s.server.toRedis) }},
	{"black-hole Postgres", aServer, func(s strike, _ context.Context) error { return s.blackHole(s.server.toPostgres) }},
	{"kill Redis", theRedis, strike.killRedis},
	{"flush Redis", theRedis, func(s strike, ctx context.Context) error { return s.redisClient.FlushAll(ctx).Err() }},
	{"evict keys and fields", theRedis, strike.evict},
	{"fill Redis's memory", theRedis, strike.fillMemory},
	{"roll Redis back", theRedis, strike.rollBack},
	{"crash Postgres", thePostgres, strike.crashPostgres},
	{"hold a wallet's row", thePostgres, func(s strike, ctx context.Context) error {
		return s.holdRow(ctx, `SELECT FROM hongbao.wallets WHERE user_id = $1 FOR UPDATE`, userName(s.random.IntN(senderCount)))
	}},
	{"hold a packet's row", thePostgres, func(s strike, ctx context.Context) error {
		return s.holdRow(ctx, `SELECT FROM hongbao.packets WHERE state = $1 ORDER BY id DESC LIMIT 1 FOR UPDATE`, api.Open)
	}},
	{"hold a campaign's row", thePostgres, func(s strike, ctx context.Context) error {
		return s.holdRow(ctx, `SELECT FROM hongbao.campaigns WHERE state = $1 ORDER BY id DESC LIMIT 1 FOR UPDATE`, api.Active)
	}},
}

func (s strike) linger(limit time.Duration) { time.Sleep(upTo(s.random, limit)) }

func (s strike) killServer(context.Context) error {
	s.server.Kill()
	return s.restartServer()
}

func (s strike) restartServer() error {
	s.linger(maxDowntime)
	s.postgresUp.Lock()
	defer s.postgresUp.Unlock()
	err := s.server.Start()
	// A pooler takes a moment to find Postgres after a crash. A supervisor would start the server again.
	for try := 1; err != nil && s.pooler != nil && try < maxStarts; try++ {
		time.Sleep(maxDowntime)
		err = s.server.Start()
	}
	return err
}

func (s strike) pauseServer(context.Context) error {
	if err := s.server.Pause(); err != nil {
		return err
	}
	s.linger(maxPause)
	return s.server.Resume()
}

// killAt kills the server at the end of its next transaction on behalf of a user.
func (s strike) killAt(p *proxy, request fate) error {
	trap := p.arm(userPrefix)
	if err := trap.wait(); err != nil {
		return err
	}
	s.server.Kill()
	trap.release(request)
	return s.restartServer()
}

func (s strike) pauseBeforeCommit(ctx context.Context) error {
	trap := s.server.toPostgres.armHolding(userPrefix)
	if err := trap.wait(); err != nil {
		return err
	}
	defer trap.release(deliver)
	return s.pauseServer(ctx)
}

// dropReplies drops a few replies in a row, to reach several kinds of transaction and their repeats.
func dropReplies(p *proxy) error {
	for range droppedReplies {
		trap := p.arm(userPrefix)
		if err := trap.wait(); err != nil {
			return err
		}
		trap.release(dropReply)
	}
	return nil
}

func (s strike) blackHole(p *proxy) error {
	defer p.blackHole()()
	s.linger(maxBlackHole)
	return nil
}

func (s strike) crashPostgres(context.Context) error {
	s.postgresUp.Lock()
	defer s.postgresUp.Unlock()
	s.postgres.Crash()
	s.linger(maxDowntime)
	return s.postgres.Start()
}

// holdRow is a session of the host's own that leaves its transaction open.
func (s strike) holdRow(ctx context.Context, query, argument string) error {
	db, err := sql.Open("postgres", s.databaseURL)
	if err != nil {
		return err
	}
	defer func() { _ = db.Close() }()
	tx, err := db.BeginTx(ctx, nil)
	if err != nil {
		return err
	}
	_, err = tx.ExecContext(ctx, query, argument)
	s.linger(maxBlackHole)
	return errors.Join(err, tx.Rollback())
}

func (s strike) killRedis(context.Context) error {
	s.redis.Kill()
	s.linger(maxDowntime)
	return s.redis.Start()
}

func (s strike) rollBack(ctx context.Context) error {
	if err := s.redisClient.Save(ctx).Err(); err != nil {
		return err
	}
	s.linger(maxDowntime / 4) // Short, so that packets of the snapshot are still being grabbed.
	return s.restoreRedis()
}

// restoreRedis restarts Redis from its snapshot, and uses the snapshot up.
func (s *stack) restoreRedis() error {
	s.redis.Kill()
	return errors.Join(s.redis.Start(), os.Remove(filepath.Join(s.redis.Dir(), "dump.rdb")))
}

// evict keeps taking either the whole hash or one field from every packet and round.
func (s strike) evict(ctx context.Context) error {
	for range evictionRounds {
		keys, err := s.redisClient.Keys(ctx, "hongbao:*").Result()
		if err != nil {
			return err
		}
		for _, key := range keys {
			if s.random.IntN(2) == 0 {
				err = errors.Join(err, s.redisClient.Del(ctx, key).Err())
			} else if fields := s.redisClient.HRandField(ctx, key, 1).Val(); len(fields) > 0 {
				err = errors.Join(err, s.redisClient.HDel(ctx, key, fields...).Err())
			}
		}
		if err != nil {
			return err
		}
		s.linger(maxDowntime / evictionRounds)
	}
	return nil
}

// fillMemory leaves Redis over its limit, so that it either refuses writes or evicts what it can.
func (s strike) fillMemory(ctx context.Context) error {
	policy := []string{"noeviction", "volatile-random"}[s.random.IntN(2)]
	ballast := make([]string, ballastKeys)
	_, err := s.redisClient.Pipelined(ctx, func(pipe redis.Pipeliner) error {
		for i := range ballast {
			ballast[i] = fmt.Sprint("ballast:", i)
			pipe.Set(ctx, ballast[i], strings.Repeat("x", ballastBytes), 0)
		}
		pipe.ConfigSet(ctx, "maxmemory-policy", policy)
		pipe.ConfigSet(ctx, "maxmemory", fmt.Sprint(ballastKeys*ballastBytes))
		return nil
	})
	s.linger(2 * maxDowntime)
	return errors.Join(err, s.redisClient.ConfigSet(ctx, "maxmemory", "0").Err(), s.redisClient.Del(ctx, ballast...).Err())
}
