package main

import (
	"context"
	"errors"
	"math/rand/v2"
	"time"

	"github.com/redis/go-redis/v9"

	"hongbao/bench/rival/graph"
)

const (
	redisConnections = 64
	sharesPerPush    = 10_000
	// A share is stored as one integer: its amount times seatLimit, plus its seat.
	seatLimit = 1_000_000
)

// stock keeps a packet in Redis as a list of the shares left and a hash of the winners' shares.
type stock struct{ client *redis.Client }

func sharesKey(packetID string) string  { return "shares:" + packetID }
func winnersKey(packetID string) string { return "winners:" + packetID }

func unpack(stored int64) share {
	return share{seat: int(stored % seatLimit), amount: stored / seatLimit}
}

func openStock(url string, connections int) (*stock, error) {
	options, err := redis.ParseURL(url)
	if err != nil {
		return nil, err
	}
	options.PoolSize = connections
	options.PoolTimeout = time.Minute
	options.Protocol = 2 // RESP3 costs a check for push messages around every command
	return &stock{redis.NewClient(options)}, nil
}

func (s *stock) send(ctx context.Context, packetID string, total int64, count int) error {
	var batch []any
	for seat := range count {
		amount := total
		if left := int64(count - seat); left > 1 {
			amount = 1 + rand.Int64N(2*(total/left)-1)
		}
		total -= amount
		batch = append(batch, amount*seatLimit+int64(seat))
		if len(batch) == sharesPerPush || seat == count-1 {
			if err := s.client.RPush(ctx, sharesKey(packetID), batch...).Err(); err != nil {
				return err
			}
			batch = batch[:0]
		}
	}
	return nil
}

var popScript = redis.NewScript(`
local earlier = redis.call('HGET', KEYS[2], ARGV[1])
if earlier then return -tonumber(earlier) end
local share = redis.call('LPOP', KEYS[1])
if not share then return 0 end
redis.call('HSET', KEYS[2], ARGV[1], share)
return tonumber(share)`)

func (s *stock) popByScript(ctx context.Context, packetID, user string) (outcome, error) {
	stored, err := popScript.Run(ctx, s.client, []string{sharesKey(packetID), winnersKey(packetID)}, user).Int64()
	switch {
	case stored > 0:
		return outcome{graph.GrabStatusGrabbed, unpack(stored)}, err
	case stored < 0:
		return outcome{graph.GrabStatusAlreadyGrabbed, unpack(-stored)}, err
	}
	return soldOut, err
}

// peek sends pipe with two reads added, and returns what the user would get if nobody came between.
func peek(ctx context.Context, pipe redis.Pipeliner, packetID, user string) (outcome, error) {
	earlier := pipe.HGet(ctx, winnersKey(packetID), user)
	next := pipe.LIndex(ctx, sharesKey(packetID), 0)
	if _, err := pipe.Exec(ctx); err != nil && !errors.Is(err, redis.Nil) {
		return outcome{}, err
	}
	if stored, err := earlier.Int64(); err == nil {
		return outcome{graph.GrabStatusAlreadyGrabbed, unpack(stored)}, nil
	}
	if stored, err := next.Int64(); err == nil {
		return outcome{graph.GrabStatusGrabbed, unpack(stored)}, nil
	}
	return soldOut, nil
}

// take queues the writes that give the user the share that peek saw.
func take(ctx context.Context, pipe redis.Pipeliner, w win) {
	pipe.LPop(ctx, sharesKey(w.packetID))
	pipe.HSet(ctx, winnersKey(w.packetID), w.user, w.amount*seatLimit+int64(w.seat))
}

var sumScript = redis.NewScript(`
local function sum(shares)
	local total = 0
	for _, share in ipairs(shares) do total = total + math.floor(share / ARGV[1]) end
	return total
end
return {redis.call('LLEN', KEYS[1]), sum(redis.call('LRANGE', KEYS[1], 0, -1)), sum(redis.call('HVALS', KEYS[2]))}`)

func (s *stock) packet(ctx context.Context, packetID string) (*graph.Packet, error) {
	sums, err := sumScript.Run(ctx, s.client, []string{sharesKey(packetID), winnersKey(packetID)}, seatLimit).Int64Slice()
	if err != nil {
		return nil, err
	}
	return &graph.Packet{ID: packetID, RemainingCount: int(sums[0]), RemainingAmount: sums[1], GrabbedAmount: sums[2]}, nil
}

func (s *stock) balance(context.Context, string) (int64, error) {
	return 0, errors.New("this design keeps no wallets")
}
