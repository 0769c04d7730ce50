package faults

import (
	"context"
	"errors"
	"strings"
	"time"

	"hongbao/internal/testenv"
	"hongbao/test/api"
)

// The outcomes of tips, revocations and erasures.
const (
	tipped    = "tipped"
	revoked   = "revoked"
	restocked = "restocked"
	erased    = "erased"
)

// tip pays with the sender's own token.
func (c *clients) tip(ctx context.Context, first int, input api.TipInput) {
	record(&c.history, &c.history.tips, perform(ctx, c, first, testenv.UserToken(input.SenderID), api.Client.Tip, input), tipped)
}

func (c *clients) revoke(ctx context.Context, first int, recordID string, restock bool) {
	input := api.RevokeInput{RecordID: recordID, Reason: "fraud", Restock: restock}
	done, outcome := perform(ctx, c, first, serviceToken, api.Client.Revoke, input), revoked
	if done.answer.Restocked {
		outcome = restocked
	}
	record(&c.history, &c.history.revocations, done, outcome)
}

func (c *clients) block(ctx context.Context, first int, userID string) {
	op := func(client api.Client, ctx context.Context, id string) (api.User, error) {
		return client.Block(ctx, id, "fraud")
	}
	record(&c.history, &c.history.blocks, perform(ctx, c, first, operatorToken, op, userID), acknowledged)
}

func (c *clients) unblock(ctx context.Context, first int, userID string) {
	record(&c.history, &c.history.unblocks, perform(ctx, c, first, operatorToken, api.Client.Unblock, userID), acknowledged)
}

func (c *clients) setSendLimits(ctx context.Context, first int, input api.SendLimits) {
	record(&c.history, &c.history.sendLimits, perform(ctx, c, first, serviceToken, api.Client.SetSendLimits, input), acknowledged)
}

// erase waits for the webhook to catch up with the user's events. It reports whether they are gone.
func (c *clients) erase(ctx context.Context, first int, input leaver) bool {
	op := func(client api.Client, ctx context.Context, in leaver) (bool, error) {
		return client.Erase(ctx, in.userID)
	}
	done := perform(ctx, c, first, serviceToken, op, input)
	began := done.began
	for deadline := time.Now().Add(patience); refusalSays(done.err, "webhook") && time.Now().Before(deadline); {
		time.Sleep(4 * pollInterval)
		done = perform(ctx, c, first, serviceToken, op, input)
	}
	done.began = began // An unanswered copy of the first call may be the one that lands.
	record(&c.history, &c.history.erasures, done, erased)
	return done.err == nil
}

func refusalSays(err error, words string) bool {
	refusal, answered := errors.AsType[*api.Error](err)
	return answered && refusal.Code == api.BadUserInput && strings.Contains(refusal.Message, words)
}
