package scenario

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"

	"hongbao/bench/load"
)

const (
	// winsPerCampaign makes 1,000 other campaigns at the default size.
	winsPerCampaign = 1000
	maxCodes        = 10_000

	prizeFields    = `{ id name currency kind count remainingCount minAmount maxAmount hasCodes releasedCount wonAmount remainingAmount }`
	roundFields    = `{ id state opensAt closesAt winChance attemptsPerUser paced fairness { commitment seed } prizes ` + prizeFields + ` }`
	totalFields    = `totals { currency budget wonAmount wonCount revokedAmount recoveredAmount refundedAmount remainingAmount }`
	campaignFields = `{ id version name state limits { per wins } ` + totalFields + ` currentRound ` + roundFields + ` }`
)

// timeCampaigns takes two campaigns through their lives: one with many winners, and one with many prizes.
func (s *surveyor) timeCampaigns(ctx context.Context, wins int) error {
	played, err := s.openRound(ctx, everyTapWins(1, min(wins, maxShares)))
	if err != nil {
		return err
	}
	stocked, err := s.openRound(ctx, everyTapWins(min(largeRoundPrizes, wins/historyShares), historyShares))
	if err != nil {
		return err
	}
	players := played.newPlay(newUntunedCrowd(s.Signer), wins, 1, 1)
	err = errors.Join(
		s.topUp(ctx, played, 1+wins/maxShares),
		s.topUp(ctx, stocked, max(1, wins/playersPerTopUp)),
		s.complete(ctx, fillConnections, s.creationJob(max(1, wins/winsPerCampaign), everyTapWins(1, historyShares))),
		s.complete(ctx, fillConnections, players.batchJob(s.serviceToken, fillBatch)))
	if err != nil {
		return err
	}

	s.timeProbes(ctx, campaignProbes(played, stocked, players.crowd.name(wins/2)))
	s.timeDraws(ctx, players)
	s.timeCreations(ctx, wins)
	s.time("campaignUpdated, connect to first state")(s.timeWatchingCampaign(ctx, played))
	s.timeChanges(ctx, "many winners", played)
	s.timeChanges(ctx, "many prizes", stocked)
	s.timeCommand(ctx, "export winners of a campaign", "export", "winners", played.campaignID)
	s.timeCommand(ctx, "verify a round", append(s.verifyArgs(), played.id)...)
	return nil
}

func campaignProbes(played, stocked *round, player string) []probe {
	return []probe{
		newProbe("campaigns", `campaigns { nodes { id name state %s } %s`, totalFields, pageInfo),
		newProbe("campaigns, none in the state", `campaigns(state: PAUSED) { nodes { id } }`),
		newProbe("campaign, many winners", `campaign(id: %q) %s`, played.campaignID, campaignFields),
		newProbe("campaign, many prizes", `campaign(id: %q) %s`, stocked.campaignID, campaignFields),
		newProbe("campaign.rounds", `campaign(id: %q) { rounds { nodes %s } }`, stocked.campaignID, roundFields),
		newProbe("myRecords", `campaign(id: %q) { myRecords(userId: %q) %s }`, played.campaignID, player, recordPage),
		newProbe("myNextAttempt", `node(id: %q) { ... on Round { myNextAttempt(userId: %q) } }`, played.id, player),
		newProbe("prize.records", `node(id: %q) { ... on Prize { records %s } }`, played.prizeIDs[0], recordPage),
		newProbe("prize.records, none won", `node(id: %q) { ... on Prize { records %s } }`, stocked.prizeIDs[0], recordPage),
		newProbe("leaderboard of a campaign", `leaderboard(campaignId: %q) %s`, played.campaignID, rankFields),
	}
}

func (s *surveyor) timeDraws(ctx context.Context, earlier *play) {
	r := earlier.round
	newPlay := func(users *crowd, taps int) *play { return r.newPlay(users, taps, 1, 1) }
	s.time("draw")(s.timeAlone(ctx, newPlay(newUntunedCrowd(s.Signer), writeRepeats).job()))
	s.time("draw, repeated")(s.timeAlone(ctx, newPlay(earlier.crowd, writeRepeats).job()))
	const size = 5 // so that the smallest round has enough shares
	s.time("drawMany of 5")(s.timeAlone(ctx, newPlay(newUntunedCrowd(s.Signer), writeRepeats*size).batchJob(s.serviceToken, size)))
}

// creationJob has the first sender pay for some campaigns.
func (t *trial) creationJob(count int, terms roundTerms) load.Job {
	token := t.Signer.OperatorToken(t.senders.name(0))
	return load.Job{Requests: count, Request: func(_ int, buffer []byte) (string, []byte) {
		return token, load.Append(buffer, createOperation, terms.input(time.Now()), "}")
	}}
}

func (s *surveyor) timeCreations(ctx context.Context, shares int) {
	s.time("createCampaign")(s.timeAlone(ctx, s.creationJob(writeRepeats, everyTapWins(1, min(shares, maxShares)))))
	s.time("createCampaign, 100 prizes")(s.timeAlone(ctx, s.creationJob(writeRepeats, everyTapWins(largeRoundPrizes, historyShares))))

	codes := make([]string, min(shares, maxCodes))
	for i := range codes {
		codes[i] = strconv.Quote(nonce() + strconv.Itoa(i))
	}
	prize := fmt.Sprintf(`{"name":"Coupon","currency":"COUPON","count":%d,"codes":[%s]}`, len(codes), strings.Join(codes, ","))
	const query = `mutation($input: CreateCampaignInput!) { createCampaign(input: $input) { id } }`
	s.time("createCampaign, with codes")(s.timeAlone(ctx, s.serviceJob(writeRepeats, query, func(int) string {
		return fmt.Sprintf(`{"input":{"name":"Coupons","senderId":"shop","funding":"EXTERNAL","idempotencyKey":%q,
			"rounds":[{"durationSeconds":3600,"prizes":[%s]}]}}`, nonce(), prize)
	})))
}

// timeChanges leaves the campaign ended.
func (s *surveyor) timeChanges(ctx context.Context, kind string, r *round) {
	change := func(name string, repeats int, field func(i int) string) {
		s.timeMutations(ctx, name+", "+kind, repeats, field)
	}
	ofCampaign := func(mutation string) {
		change(mutation, 1, func(int) string { return fmt.Sprintf(`%s(id: %q) { state }`, mutation, r.campaignID) })
	}
	change("topUpPrize", writeRepeats, func(int) string {
		return fmt.Sprintf(`topUpPrize(input: { prizeId: %q, count: 1, idempotencyKey: %q }) { count }`, r.prizeIDs[0], nonce())
	})
	change("addRound", writeRepeats, func(int) string {
		return fmt.Sprintf(`addRound(input: { campaignId: %q, idempotencyKey: %q, round: { durationSeconds: 3600,
			prizes: [{ name: "Cash", currency: "CNY", count: 10, totalAmount: 1000 }] } }) { id }`, r.campaignID, nonce())
	})
	ofCampaign("pauseCampaign")
	ofCampaign("resumeCampaign")
	change("cancelRound", 1, func(int) string {
		return fmt.Sprintf(`cancelRound(id: %q) { state }`, strings.TrimSuffix(r.id, "0")+"1") // the first that was added
	})
	ofCampaign("endCampaign")
}

var campaignWatchOperation = operation(`subscription($id: ID!) { campaignUpdated(id: $id) { currentRound { prizes { remainingCount } } } }`)

func (t *trial) timeWatchingCampaign(ctx context.Context, r *round) (float64, error) {
	stored, err := t.askForCampaign(ctx, t.serviceToken, fmt.Sprintf(`%s{"id":%q}}`, campaignOperation, r.campaignID))
	if err != nil {
		return 0, err
	}
	return t.timeSubscribing(ctx, campaignWatchOperation, r.campaignID, stored.CurrentRound.Prizes[0].RemainingCount)
}
