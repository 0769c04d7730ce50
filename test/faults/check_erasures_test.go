package faults

import (
	"context"
	"slices"
	"strings"

	"hongbao/test/api"
)

const aliasPrefix = "erased-"

// aliases are what stands in the books for each erased user, by their id.
type aliases map[string]string

func readAliases(ctx context.Context, c *clients) (aliases, error) {
	found := aliases{}
	for _, erasure := range c.history.erasures {
		if erasure.err != nil {
			continue
		}
		share, err := fetch(ctx, c, func(client api.Client) (api.Record, error) { return client.Record(ctx, erasure.input.recordID) })
		if err != nil {
			return nil, err
		}
		found[erasure.input.userID] = share.UserID
	}
	return found, nil
}

// shown is the id under which the API shows a user.
func (a aliases) shown(userID string) string {
	if alias, isErased := a[userID]; isErased {
		return alias
	}
	return userID
}

// checkErasures checks what erasures must change, and then undoes that in the books and the log.
// So the other checks see that nothing else has changed.
func (v *verdict) checkErasures(h *history, final *books, d deliveries) {
	erasures := blocks{}
	for _, c := range h.erasures {
		user := c.input.userID
		if c.err == nil {
			erasures[user] = stoppage{made: c.span, lifted: notCalled}
			wallet := final.wallets[account{final.aliases[user], currency}]
			v.expect(c.answer && strings.HasPrefix(final.aliases[user], aliasPrefix) && wallet.balance == 0,
				erasuresHold, "%s became %s, who holds %d", user, final.aliases[user], wallet.balance)
			continue
		}
		holdsMoney := refusalSays(c.err, "withdraw") && final.wallets[account{user, currency}].balance > 0
		v.expect(holdsMoney, refusalsAreTrue, "erase %s: %v", user, c.err)
	}
	v.dropForbidden(h, erasures)
	v.restoreIDs(final, d)
	v.restoreKeys(h, final)
}

// dropForbidden takes out the calls that an erasure refused. Whatever one of them did is then unasked for.
func (v *verdict) dropForbidden(h *history, erasures blocks) {
	isForbidden := func(userID string, during span, err error) bool {
		erasure := erasures.of(userID)
		forbidden := api.CodeOf(err) == api.Forbidden && erasure.mayHold(during)
		v.expect(forbidden || !erasure.mustHold(during), erasuresHold, "a call for %s ended in %v", userID, err)
		return forbidden
	}
	h.deposits = slices.DeleteFunc(h.deposits, func(c transferCall) bool { return isForbidden(c.input.UserID, c.span, c.err) })
	h.tips = slices.DeleteFunc(h.tips, func(c tipCall) bool { return isForbidden(c.input.UserID, c.span, c.err) })
	h.draws = slices.DeleteFunc(h.draws, func(c drawCall) bool { return isForbidden(c.input.UserID, c.span, c.err) })
	for _, log := range h.grabs {
		log.calls = slices.DeleteFunc(log.calls, func(c grabCall) bool { return isForbidden(c.input.UserID, c.span, c.err) })
	}
}

// restoreIDs leaves the webhooks alone: they must have come under the real ids.
func (v *verdict) restoreIDs(final *books, d deliveries) {
	users := map[string]string{}
	for user, alias := range final.aliases {
		users[alias] = user
		final.wallets[account{user, currency}] = final.wallets[account{alias, currency}]
		delete(final.wallets, account{alias, currency})
	}
	restore := func(id *string, where string) {
		_, isErased := final.aliases[*id]
		v.expect(!isErased, erasuresHold, "%s is still in %s", *id, where)
		if user, isAlias := users[*id]; isAlias {
			*id = user
		}
	}
	for _, packet := range final.packets {
		restore(&packet.SenderID, packet.ID)
		for i := range packet.records {
			restore(&packet.records[i].UserID, packet.ID)
		}
	}
	for _, prize := range final.prizes {
		for i := range prize.wins {
			restore(&prize.wins[i].UserID, prize.ID)
		}
	}
	for _, wallet := range final.wallets {
		for i := range wallet.entries {
			restore(&wallet.entries[i].CounterpartyID, wallet.entries[i].ID)
		}
	}
	for i := range d.feed {
		restore(&d.feed[i].UserID, d.feed[i].ID)
	}
	for i := range d.tailed {
		if user, isAlias := users[d.tailed[i].UserID]; isAlias {
			d.tailed[i].UserID = user
		}
	}
}

// restoreKeys gives erased users' packets and entries the idempotency keys under which they were acknowledged.
func (v *verdict) restoreKeys(h *history, final *books) {
	keys := map[string]string{} // By the id of what was made.
	for _, c := range h.sends {
		keys[c.answer.ID] = c.input.IdempotencyKey
	}
	for _, c := range slices.Concat(h.deposits, h.withdrawals) {
		keys[c.answer.ID] = c.input.IdempotencyKey
	}
	for _, c := range h.tips {
		keys[c.answer.ID] = c.input.IdempotencyKey
	}
	restore := func(key *string, id string) {
		v.expect(*key == "", erasuresHold, "%s still has the key %s", id, *key)
		*key = keys[id]
	}
	for _, packet := range final.packets {
		if _, isErased := final.aliases[packet.SenderID]; isErased {
			restore(&packet.IdempotencyKey, packet.ID)
		}
	}
	for user := range final.aliases {
		entries := final.wallets[account{user, currency}].entries
		for i := range entries {
			restore(&entries[i].IdempotencyKey, entries[i].ID)
		}
	}
}
