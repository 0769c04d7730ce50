package main

import (
	"context"
	"errors"

	"github.com/redis/go-redis/v9"

	"hongbao/bench/rival/graph"
)

const (
	// WATCH has one winner per round, so every further connection is mostly wasted work on a hot
	// packet. Requests wait their turn for one of these few.
	watchConnections = 3
	watchAttempts    = 1000
)

// popByWatch runs one optimistic transaction per request.
func (s *stock) popByWatch(ctx context.Context, packetID, user string) (outcome, error) {
	var result outcome
	attempt := func(tx *redis.Tx) (err error) {
		result, err = peek(ctx, tx.Pipeline(), packetID, user)
		if err != nil || result.status != graph.GrabStatusGrabbed {
			return err
		}
		transaction := tx.TxPipeline()
		take(ctx, transaction, win{packetID, user, result.share})
		_, err = transaction.Exec(ctx)
		return err
	}
	for range watchAttempts {
		if err := s.client.Watch(ctx, attempt, sharesKey(packetID)); !errors.Is(err, redis.TxFailedErr) {
			return result, err
		}
	}
	return outcome{}, redis.TxFailedErr
}
