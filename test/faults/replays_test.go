package faults

import (
	"context"
	"time"

	"github.com/stretchr/testify/assert"

	"hongbao/test/api"
)

const (
	replayed = "replayed"
	// replayPause is also about how far back a replay goes.
	replayPause = 2 * time.Second
)

// keepReplaying has the webhook go back again and again. A delivery must then begin where it went back to,
// which is seldom where one began before.
func (r *trial) keepReplaying(ctx context.Context) {
	cursor := r.past.cursor
	for !r.stopping.Load() {
		time.Sleep(replayPause)
		next, err := fetch(ctx, r.clients, func(client api.Client) (eventEdges, error) {
			return readEventEdges(ctx, client, cursor)
		})
		if err != nil || len(next.Edges) < 2 {
			continue
		}
		cursor = *r.tailCursor.Load()
		after, first := next.Edges[0].Cursor, next.Edges[1].Node.ID
		// It fails while Postgres is down, and while deliveries have not reached the cursor.
		if r.command(ctx, "webhook", "replay", "--after", after).Run() != nil {
			continue
		}
		if assert.Eventually(r.t, func() bool { return r.webhooks.hasLed(first) }, patience, pollInterval, "%s was not replayed", first) {
			r.history.note(replayed)
		}
	}
}

type eventEdges struct {
	Edges []struct {
		Cursor string
		Node   api.Ref
	}
}

func readEventEdges(ctx context.Context, client api.Client, cursor string) (eventEdges, error) {
	vars := api.Vars{}
	if cursor != "" {
		vars["after"] = cursor
	}
	return api.Field[eventEdges](ctx, client, `query($after: String) { result: events(first: 2, after: $after) { edges { cursor node { id } } } }`, vars)
}
