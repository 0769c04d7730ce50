package e2e

import (
	"fmt"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hongbao/test/api"
)

func TestAuditNamesEachKindOfCorruptionInACampaign(t *testing.T) {
	onEachForm(t, func(t *testing.T, s *server) {
		rounds := append(hourOf(cash(2, 100), coupons("A", "B")), hourOf(cash(1, 5))...)
		c := s.launch(api.CampaignInput{Rounds: rounds, Limits: []api.Limit{{Per: "ROUND", Wins: 2}}})
		round, later := c.Rounds.Nodes[0], c.Rounds.Nodes[1]
		s.drawAll(round.ID, 2, 2)
		_, err := s.TopUp(s.ctx, api.TopUpInput{PrizeID: round.Prizes[0].ID, Count: 2, IdempotencyKey: "more"})
		require.NoError(t, err)
		theCash, theCoupon, theRound := "prize "+round.Prizes[0].ID, "prize "+round.Prizes[1].ID, "round "+round.ID
		first, second := ` WHERE id = '`+round.ID+`'`, ` WHERE id = '`+later.ID+`'`
		const oneDraw = ` WHERE id LIKE '%user-1%2'`
		limit := func(json string) string { return `UPDATE campaigns SET limits = '[` + json + `]'` }

		s.requireAuditFinds([]corruption{
			{"rounds", `UPDATE rounds SET tallies = replace(tallies, '"won":100', '"won":99')`, theCash, "counts 99 in 2 wins, but its packets gave 100"},
			{"rounds", `UPDATE rounds SET tallies = replace(tallies, '"lots":2', '"lots":1')`, theCash, "counts 1 packets, but it has 2"},
			{"rounds", `UPDATE rounds SET tallies = replace(tallies, '"lots":2', '"lots":3')`, c.ID, "is missing"},
			{"rounds", `UPDATE rounds SET tallies = 'junk'` + first, theRound, "cannot be read"},
			{"rounds", `UPDATE rounds SET state = 'CLOSED'` + first, theCash, "is OPEN, but its round is CLOSED"},
			{"rounds", `UPDATE rounds SET attempts_per_user = 1`, theRound, "attempt 2 of user-0 is not one of the 1"},
			{"rounds", `UPDATE rounds SET win_chance = 1e-12`, theRound, "the seed rolls a miss"},
			{"rounds", `UPDATE rounds SET opens_us = closes_us - 1` + first, theRound, "outside the round's times"},
			{"rounds", `DELETE FROM rounds` + second, later.Prizes[0].ID, "is in no round"},
			{"campaigns", `UPDATE campaigns SET state = 'ENDED'`, theRound, "in a campaign that has ended"},
			{"campaigns", `UPDATE campaigns SET sender_id = 'thief'`, theCash, "another sender"},
			{"campaigns", `DELETE FROM campaigns`, theCash + ": it has 2 packets but its campaign", c.ID + ": it is the result of 1 idempotency keys"},
			{"campaigns", limit(`{"per":"ROUND","wins":1}`), "of user-1", "2 wins in round " + round.ID},
			{"campaigns", limit(`{"per":"CAMPAIGN","amount":49,"currency":"CNY"}`), theRound, "CNY in the campaign, above the limit of 49"},
			{"prizes", `UPDATE prizes SET min_amount = 2`, theCoupon, "outside the prize's bounds"},
			{"draws", `DELETE FROM draws` + oneDraw, "packet pk_", "1 draws won from it, where 2"},
			{"draws", `UPDATE draws SET record_key = 0` + oneDraw, "packet pk_", "1 draws won from it, where 2"},
			{"draws", `UPDATE draws SET record_key = record_key + 50` + oneDraw, theRound, "a record that does not exist"},
			{"draws", `UPDATE draws SET amount = 0` + oneDraw, "attempt 2 of user-1", "differs from its record"},
			{"draws", `UPDATE draws SET round_number = 1` + oneDraw, "attempt 2 of user-1", "under another round"},
			{"records", `UPDATE records SET user_id = 'thief' WHERE user_id = 'user-1'`, theRound, "won the record of attempt 1 of thief"},
			{"coupons", `DELETE FROM coupons WHERE code = 'A'`, "packet pk_", "1 of its shares have codes, where 2"},
			{"coupons", `UPDATE coupons SET id = id + 7 WHERE code = 'A'`, "packet pk_", "1 of its shares have codes, where 2"},
		})
		s.tamper(`DROP INDEX coupon_prize_id_code; UPDATE coupons SET code = 'A'`)
		assert.Contains(t, s.run("audit").stdout, theCoupon+": 2 of its shares have one code")
	})
}

func TestAuditCountsDaysInTheCampaignsZone(t *testing.T) {
	onEachForm(t, func(_ *testing.T, s *server) {
		rounds := hourOf(cash(2, 100))
		rounds[0].OpensAt, rounds[0].DurationSeconds = time.Now().AddDate(0, 0, -5), 6*24*3600
		s.drawAll(s.launch(api.CampaignInput{Rounds: rounds}).Rounds.Nodes[0].ID, 1, 2)
		// The two wins move to either side of a midnight in Shanghai.
		midnight := time.Now().UTC().Truncate(24 * time.Hour).Add(-32 * time.Hour)
		s.tamper(fmt.Sprintf(`UPDATE records SET grabbed_us = %d + attempt - 2;
			UPDATE draws SET drawn_us = (SELECT grabbed_us FROM records WHERE records.id = record_key);
			UPDATE campaigns SET time_zone = 'Asia/Shanghai', limits = '[{"per":"DAY","wins":1}]'`, midnight.UnixMicro()))
		s.requireAuditFinds([]corruption{{"campaigns", `UPDATE campaigns SET time_zone = 'UTC'`, "user-0", "2 wins on " + midnight.Format(time.DateOnly)}})
	})
}

func TestExportsKnowCampaigns(t *testing.T) {
	onEachForm(t, func(t *testing.T, s *server) {
		s.fund("shop", 105)
		paid := s.launch(api.CampaignInput{Funding: "WALLET", Rounds: append(hourOf(cash(2, 100)), hourOf(cash(1, 5))...)})
		s.drawAll(paid.Rounds.Nodes[0].ID, 1, 1)
		s.change("endCampaign", paid.ID)
		kinds := map[string]int{}
		for _, row := range s.export("statement") {
			if row["campaign_id"] == paid.ID && strings.HasPrefix(row["prize_id"], "pz_") {
				kinds[row["kind"]]++
			}
		}
		assert.Equal(t, map[string]int{"SEND": 2, "GRAB": 1, "REFUND": 2}, kinds)

		c := s.launch(api.CampaignInput{Rounds: append(hourOf(cash(2, 100), coupons("007")), hourOf(cash(1, 5))...)})
		round := c.Rounds.Nodes[0]
		prize := round.Prizes[1]
		_, err := s.TopUp(s.ctx, api.TopUpInput{PrizeID: prize.ID, Count: 1, Codes: []string{"SPRING"}, IdempotencyKey: "more"})
		require.NoError(t, err)
		s.drawAll(round.ID, 2, 2)
		wins, err := s.PrizeRecords(s.ctx, prize.ID)
		require.NoError(t, err)
		rows := s.export("winners", prize.ID)
		require.Len(t, rows, 2)
		for i, code := range []string{"'007", "SPRING"} {
			assert.Equal(t, map[string]string{
				"round_id": round.ID, "prize_id": prize.ID, "prize": "Coupon", "user_id": wins[i].UserID, "attempt": strconv.Itoa(wins[i].Attempt),
				"amount": "1", "currency": "COUPON", "code": code, "record_id": wins[i].ID, "revoked_at": "", "recovered_amount": "",
				"grabbed_at": wins[i].GrabbedAt.UTC().Format("2006-01-02T15:04:05.000000Z"),
			}, rows[i])
		}
		ofRound := s.export("winners", round.ID)
		require.Len(t, ofRound, 4)
		assert.Equal(t, rows, ofRound[2:])
		assert.Equal(t, ofRound, s.export("winners", " "+c.ID))
		assert.Empty(t, s.export("winners", c.Rounds.Nodes[1].ID))
		assert.Contains(t, s.run("export", "winners", round.ID[:len(round.ID)-1]+"9").stderr, "no such round")
		assert.Contains(t, s.run("export", "winners", prize.ID+"9").stderr, "no such prize")
	})
}

func TestStaffVerifyAWholeRoundAndAPlayerTheirOwnWins(t *testing.T) {
	s := embedded(t)
	rounds := append(hourOf(cash(600, 60_000), coupons("A", "B")), hourOf(cash(1, 5))...)
	rounds[0].WinChance, rounds[0].AttemptsPerUser = 0.5, 40
	c := s.launch(api.CampaignInput{Rounds: rounds})
	round := c.Rounds.Nodes[0]
	verify := func(caller api.Client, args ...string) outcome {
		return run(append([]string{"verify", round.ID, "--url", s.URL + "/query", "--token", caller.Token}, args...)...)
	}
	_, err := s.TopUp(s.ctx, api.TopUpInput{PrizeID: round.Prizes[0].ID, Count: 8, IdempotencyKey: "more"})
	require.NoError(t, err)
	own := tally(s.drawAll(round.ID, 50, 40)[:40], drawStatus)[api.Won]
	player := s.user("user-0")
	assert.Contains(t, verify(player).stderr, "has not closed")
	_, err = s.CancelRound(s.ctx, round.ID)
	require.NoError(t, err)

	for _, overseer := range []api.Client{s.Client, s.user("shop")} {
		verified := verify(overseer, "--commitment", round.Fairness.Commitment)
		assert.Contains(t, verified.stdout, "610 of the 610 wins", verified.stderr)
	}
	verified := verify(player)
	assert.Contains(t, verified.stdout, fmt.Sprintf("\n%d of the 610 wins", own), verified.stderr)
	assert.Contains(t, verify(player, "--commitment", c.Rounds.Nodes[1].Fairness.Commitment).stderr, "does not match commitment")
	assert.Contains(t, run("verify", c.ID, "--token", "any").stderr, "round by round")

	// The last win is in the top-up's packet, so no unique key stands in the way.
	s.tamper(`UPDATE records SET (user_id, attempt) = (SELECT user_id, attempt FROM records ORDER BY id LIMIT 1) WHERE id = (SELECT max(id) FROM records)`)
	assert.Contains(t, verify(s.Client).stderr, "repeats an attempt")

	odds, miss := s.oddsOf(round), 1
	for odds.Hits("user-0", miss) {
		miss++
	}
	const firstWin = ` WHERE id = (SELECT min(id) FROM records WHERE user_id = 'user-0')`
	for _, cheat := range []struct{ sql, says string }{
		{`UPDATE records SET amount = amount + 1`, "but the seed gives"},
		{fmt.Sprintf(`UPDATE records SET attempt = %d`, miss), "the seed rolls a miss"},
		{`UPDATE records SET attempt = 41`, "but each user has 40"},
	} {
		s.tamper(cheat.sql + firstWin)
		for _, caller := range []api.Client{s.Client, player} {
			cheated := verify(caller)
			assert.Equal(t, 1, cheated.status, cheat.sql)
			assert.Contains(t, cheated.stderr, cheat.says)
		}
	}
}
