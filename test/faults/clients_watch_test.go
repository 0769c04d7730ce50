package faults

import (
	"context"
	"io"
	"math/rand/v2"

	"hongbao/internal/testenv"
	"hongbao/test/api"
)

// The outcomes of subscriptions.
const (
	watchedCampaign = "watched a campaign"
	heardOfPacket   = "heard of a packet"
	overEventStream = "over server-sent events"
)

func (c *clients) watch(ctx context.Context, first int, userID, packetID string) {
	done := watchToEnd[api.Packet](ctx, c, first, testenv.UserToken(userID), api.PacketUpdated, packetID)
	record(&c.history, &c.history.watches, done, acknowledged)
}

func (c *clients) watchCampaign(ctx context.Context, first int, campaignID string) {
	done := watchToEnd[api.Campaign](ctx, c, first, serviceToken, api.CampaignUpdated, campaignID)
	record(&c.history, &c.history.campaignWatches, done, watchedCampaign)
}

// listen notes the packets that one subscription announces to a group, until it fails or the context ends.
func (c *clients) listen(ctx context.Context, server int, userID, groupID string) {
	client := api.Client{URL: c.urls[server], Token: testenv.UserToken(userID, groupID)}
	heard, err := follow[api.Packet](ctx, c, client, api.PacketSent, api.Vars{"groupId": groupID})
	c.history.recordRequest(err)
	if len(heard) > 0 {
		record(&c.history, &c.history.announcements, announcementCall{input: groupID, answer: heard}, heardOfPacket)
	}
}

// watchToEnd follows a packet or a campaign until a subscription completes. It reconnects only when
// one fails, so a subscription that falls silent is caught.
func watchToEnd[State any](ctx context.Context, c *clients, first int, token, query, id string) call[string, [][]State] {
	const limit = 4 * patience // a stream that has lasted long must still reconnect
	ctx, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	done := call[string, [][]State]{input: id}
	done.err = c.persist(ctx, limit, first, token, func(client api.Client, unknowns int) error {
		states, err := follow[State](ctx, c, client, query, api.Vars{"id": id})
		done.unknowns, done.answer = unknowns, append(done.answer, states)
		return err
	})
	return done
}

func follow[State any](ctx context.Context, c *clients, client api.Client, query string, vars api.Vars) (states []State, _ error) {
	client.OverSocket = !c.mixesTransports || rand.IntN(eventStreamOneIn) > 0
	subscription, err := client.Follow(ctx, query, vars)
	if err != nil {
		return nil, err
	}
	defer subscription.Close()
	for {
		message, err := subscription.Next(ctx)
		if err != nil {
			return states, err
		}
		state, err := api.Result[State](message)
		if err == io.EOF { //nolint:errorlint // A wrapped EOF is a dropped connection, not "complete".
			if !client.OverSocket {
				c.history.note(overEventStream)
			}
			return states, nil
		}
		if err != nil {
			return states, err
		}
		states = append(states, state)
	}
}
