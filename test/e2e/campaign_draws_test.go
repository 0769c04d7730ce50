package e2e

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hongbao/internal/testenv"
	"hongbao/test/api"
)

func TestOfSeveralDrawStatusesTheFirstIsTold(t *testing.T) {
	onEachForm(t, func(t *testing.T, s *server) {
		c := s.launch(api.CampaignInput{Rounds: append(hourOf(cash(1, 5)), hourOf(cash(1, 5))...), Limits: []api.Limit{{Per: "CAMPAIGN", Wins: 1}}})
		round, later := c.Rounds.Nodes[0].ID, c.Rounds.Nodes[1].ID
		status := func(user, roundID string, attempt int) string { return s.draw(s.user(user), roundID, attempt).Status }
		win := s.draw(s.user("ann"), round, 1)
		require.Equal(t, api.Won, win.Status)
		repeat := api.DrawResult{Status: api.AlreadyWon, Record: win.Record}

		assert.Equal(t, api.SoldOut, status("bob", round, 1))
		assert.Equal(t, api.LimitReached, status("ann", round, 2))
		assert.Equal(t, api.NoAttemptsLeft, status("ann", round, 4))
		assert.Equal(t, api.NotARecipient, status("shop", round, 4))
		s.change("pauseCampaign", c.ID)
		assert.Equal(t, api.Paused, status("shop", round, 4))
		assert.Equal(t, api.NotOpenYet, status("shop", later, 4))
		assert.Equal(t, repeat, s.draw(s.user("ann"), round, 1))
		for _, id := range []string{later, round} {
			_, err := s.CancelRound(s.ctx, id)
			require.NoError(t, err)
			assert.Equal(t, api.Closed, status("shop", id, 4))
		}
		assert.Equal(t, repeat, s.draw(s.user("ann"), round, 1))
		assert.EqualValues(t, 11, s.metric("hongbao_draws_total"))

		results, err := s.DrawMany(s.ctx, []api.DrawInput{{RoundID: round, UserID: "ann"}, {RoundID: " " + round, UserID: "ann", Attempt: 1}})
		requireError(t, err, api.BadUserInput, "attempt", "from 1")
		assert.Equal(t, []*api.DrawResult{nil, &repeat}, results)
		for _, id := range []string{"", c.ID, round + "7", "rd_01MBB8XKBSY8KTDNEKM238MWBT_0"} {
			_, err = s.user("ann").Draw(s.ctx, api.DrawInput{RoundID: id, Attempt: 1})
			requireError(t, err, api.NotFound, "", "no such round")
		}
	})
}

func TestOnlyAWinOrAMissUsesAnAttemptUp(t *testing.T) {
	onEachForm(t, func(t *testing.T, s *server) {
		rounds := hourOf(cash(1, 5))
		rounds[0].AttemptsPerUser = 2
		c := s.launch(api.CampaignInput{Rounds: rounds})
		round, ann := c.Rounds.Nodes[0], s.user("ann")
		requireNext := func(user api.Client, roundID, want string) {
			t.Helper()
			requireAnswer(t, `{"node":{"myNextAttempt":`+want+`}}`, user, `{ node(id: %q) { ... on Round { myNextAttempt } } }`, roundID)
		}
		requireNext(ann, round.ID, "1")
		assert.Equal(t, api.Won, s.draw(ann, round.ID, 1).Status)
		assert.Equal(t, api.SoldOut, s.draw(ann, round.ID, 2).Status)
		requireNext(ann, round.ID, "2")
		s.topUp(api.TopUpInput{PrizeID: round.Prizes[0].ID, Count: 1})
		assert.Equal(t, api.Won, s.draw(ann, round.ID, 2).Status)
		assert.Equal(t, api.AlreadyWon, s.draw(ann, round.ID, 1).Status)
		requireNext(ann, round.ID, "null")
		requireNext(s.user("bob"), round.ID, "1")
		s.change("endCampaign", c.ID)
		requireNext(s.user("bob"), round.ID, "null")

		rounds[0].WinChance = 1e-12
		hopeless := s.launch(api.CampaignInput{Rounds: rounds}).Rounds.Nodes[0]
		assert.Equal(t, api.Missed, s.draw(ann, hopeless.ID, 1).Status)
		requireNext(ann, hopeless.ID, "2")
		_, err := s.DrawMany(s.ctx, []api.DrawInput{
			{RoundID: hopeless.ID, UserID: "ann", Attempt: 1}, {RoundID: hopeless.ID, UserID: "bob", Attempt: 2}, {RoundID: hopeless.ID, UserID: "bob", Attempt: 1},
		})
		require.NoError(t, err)
		requireNext(s.user("bob"), hopeless.ID, "null")
	})
}

func TestAGroupsCampaignIsForItsMembers(t *testing.T) {
	onEachForm(t, func(t *testing.T, s *server) {
		c := s.launch(api.CampaignInput{GroupID: "family", Rounds: hourOf(cash(5, 50))})
		round, outsider := c.Rounds.Nodes[0], s.user("eve", "work")
		requireAnswer(t, `{"campaign":null,"nodes":[null,null,null]}`, outsider,
			`{ campaign(id: %[1]q) { id } nodes(ids: [%[1]q, %q, %q]) { id } }`, c.ID, round.ID, round.Prizes[0].ID)
		for _, attempt := range []int{1, 4} {
			_, err := outsider.Draw(s.ctx, api.DrawInput{RoundID: round.ID, Attempt: attempt})
			requireError(t, err, api.NotFound, "", "no such round")
		}
		_, err := s.watch(outsider, campaignUpdated, api.Vars{"id": c.ID}).NextCampaign(s.ctx)
		requireError(t, err, api.NotFound, "", "no such campaign")

		assert.Equal(t, api.Won, s.draw(s.user("ann", "family"), round.ID, 1).Status)
		assert.Equal(t, api.AlreadyWon, s.draw(s.user("ann"), round.ID, 1).Status, "she has left the group")
		results, err := s.DrawMany(s.ctx, []api.DrawInput{
			{RoundID: round.ID, UserID: "bob", Attempt: 1},
			{RoundID: round.ID, UserID: "bob", Attempt: 1, GroupID: "work"},
			{RoundID: round.ID, UserID: "bob", Attempt: 2, GroupID: "family"},
		})
		requireError(t, err, api.BadUserInput, "groupId", "is needed")
		assert.Equal(t, []string{api.NotARecipient, api.Won}, []string{results[1].Status, results[2].Status})
	})
}

func TestACodeIsForItsWinnerAndTheService(t *testing.T) {
	onEachForm(t, func(t *testing.T, s *server) {
		round := s.launch(api.CampaignInput{Rounds: hourOf(coupons(" 新年-1\r\n", "b"))}).Rounds.Nodes[0]
		s.topUp(api.TopUpInput{PrizeID: round.Prizes[0].ID, Count: 1, Codes: []string{"B"}})
		var win *api.Win
		for i, code := range []string{"新年-1", "b", "B"} {
			win = s.draw(s.user("ann"), round.ID, i+1).Record
			assert.Equal(t, code, win.Code)
		}
		for token, want := range map[string]string{
			s.Token: `{"code":"B"}`, testenv.UserToken("ann"): `{"code":"B"}`, testenv.UserToken("bob"): `null`, testenv.UserToken("shop"): `{"code":null}`,
			testenv.ReaderToken("ann"): `{"code":null}`, testenv.OperatorToken("otto"): `{"code":null}`,
		} {
			requireAnswer(t, `{"record":`+want+`}`, s.withToken(token), `{ record(id: %q) { code } }`, win.ID)
		}
		s.requireBooksAddUp()
	})
}

func TestAPlayerLearnsNoRunningAmounts(t *testing.T) {
	onEachForm(t, func(t *testing.T, s *server) {
		ann := s.user("ann", "family")
		sent := s.watch(ann, api.PacketSent, api.Vars{"groupId": "family"})
		eventually(t, "the group is watched", func() bool { return s.metric("hongbao_watchers") == 1 })
		c := s.launch(api.CampaignInput{GroupID: "family", Rounds: hourOf(cash(4, 4000))})
		round := c.Rounds.Nodes[0]
		first, others, second := s.draw(ann, round.ID, 1).Record, s.draw(s.user("bob", "family"), round.ID, 1).Record, s.draw(ann, round.ID, 2).Record
		own, packetID := first.Amount+second.Amount, first.Packet.ID

		requireAnswer(t, `{"campaign":{"totals":null,"currentRound":{"fairness":{"seed":null},
			"prizes":[{"remainingCount":1,"wonAmount":null,"releasedCount":null,"records":null}]},"myRecords":{"nodes":[{"attempt":2},{"attempt":1}]}}}`, ann,
			`{ campaign(id: %q) { totals { wonAmount } myRecords { nodes { attempt } }
				currentRound { fairness { seed } prizes { remainingCount wonAmount releasedCount records { nodes { amount } } } } } }`, c.ID)
		const read = `{ packet(id: %q) { grabbedAmount remainingAmount myStatus idempotencyKey fairness { seed } records { nodes { seat } } }
			record(id: %q) { amount } packets(filter: { groupId: "family" }) { nodes { id } } }`
		requireAnswer(t, fmt.Sprintf(`{"packet":{"grabbedAmount":%d,"remainingAmount":%d,"myStatus":"NOT_A_RECIPIENT","idempotencyKey":null,
			"fairness":{"seed":null},"records":{"nodes":[{"seat":0},{"seat":2}]}},"record":null,"packets":{"nodes":[]}}`, own, 4000-own), ann, read, packetID, others.ID)
		watched, err := s.next(s.watch(ann, api.PacketUpdated, api.Vars{"id": packetID}))
		require.NoError(t, err)
		assert.Equal(t, 4000-own, watched.RemainingAmount)
		assert.Equal(t, own+others.Amount, s.packet(packetID).GrabbedAmount)

		grabbed := s.grab(s.user("cat", "family"), packetID)
		assert.Equal(t, api.NotARecipient, grabbed.Status)
		assert.EqualValues(t, 4000, grabbed.Packet.RemainingAmount)
		_, err = s.Cancel(s.ctx, packetID)
		requireError(t, err, api.BadUserInput, "id", "use cancelRound")

		require.Equal(t, api.Won, s.draw(ann, round.ID, 3).Status)
		requireAnswer(t, `{"packet":{"grabbedAmount":4000,"bestLuck":null},"summary":{"bestLuckCount":0}}`, ann,
			`{ packet(id: %q) { grabbedAmount bestLuck { id } } summary { bestLuckCount } }`, packetID)
		assert.Empty(t, s.campaign(c.ID).Rounds.Nodes[0].Fairness.Seed, "a top-up may still come")
		plain := s.send(api.SendInput{TotalAmount: 1, Count: 1, GroupID: "family"})
		heard, err := s.next(sent)
		require.NoError(t, err)
		assert.Equal(t, plain.ID, heard.ID)
	})
}

func TestADayEndsAtMidnightAcrossAChangeOfTheClocks(t *testing.T) {
	onEachForm(t, func(t *testing.T, s *server) {
		at := func(text string) time.Time {
			moment, err := time.Parse(time.RFC3339, text)
			require.NoError(t, err)
			return moment
		}
		s.setClock(at("2027-03-13T12:00:00-05:00"))
		rounds := []api.RoundInput{{DurationSeconds: 300 * 24 * 3600, AttemptsPerUser: 100, Prizes: []api.PrizeInput{cash(100, 100)}}}
		round := s.launch(api.CampaignInput{TimeZone: "America/New_York", Limits: []api.Limit{{Per: "DAY", Wins: 1}}, Rounds: rounds}).Rounds.Nodes[0]
		for i, step := range []struct{ at, want string }{
			{"2027-03-13T23:58:00-05:00", api.Won},
			{"2027-03-14T00:00:00-05:00", api.Won}, // a day of 23 hours
			{"2027-03-14T23:58:00-04:00", api.LimitReached},
			{"2027-03-15T00:00:01-04:00", api.Won},
			{"2027-11-07T00:00:01-04:00", api.Won}, // and one of 25
			{"2027-11-07T23:58:00-05:00", api.LimitReached},
			{"2027-11-08T00:00:01-05:00", api.Won},
		} {
			s.setClock(at(step.at).Add(time.Second))
			assert.Equal(t, step.want, s.draw(s.user("ann"), round.ID, i+1).Status, step.at)
		}
		s.requireBooksAddUp()
	})
}

func TestAPacedRoundWritesOnlyForItsWins(t *testing.T) {
	onEachForm(t, func(t *testing.T, s *server) {
		// Each of the 9 shares has a slice of an hour.
		rounds := []api.RoundInput{{DurationSeconds: 10 * 3600, WinChance: 0.3, AttemptsPerUser: 20, Paced: true, Prizes: []api.PrizeInput{cash(9, 900)}}}
		c := s.launch(api.CampaignInput{Rounds: rounds})
		round := c.Rounds.Nodes[0]
		s.setClock(round.OpensAt.Add(3 * time.Hour))
		first := tally(s.drawAll(round.ID, 100, 20), drawStatus)
		wins := first[api.Won]
		assert.Contains(t, []int{3, 4}, wins)
		assert.Equal(t, 2000-wins, first[api.Missed])
		if s.metric("hongbao_bypassed_grabs_total") > 0 {
			t.Skip("Redis was too slow to be used")
		}
		assert.Equal(t, wins, s.count(`SELECT count(*) FROM draws`))
		assert.LessOrEqual(t, s.campaign(c.ID).Version, c.Version+wins)

		s.setClock(round.OpensAt.Add(9*time.Hour + time.Minute))
		again := tally(s.drawAll(round.ID, 100, 20), drawStatus)
		assert.Equal(t, map[string]int{api.AlreadyWon: wins, api.Missed: 2000 - wins}, again, "a miss stays one when shares come free")
		assert.Equal(t, 9-wins, tally(s.drawAll(round.ID, 110, 20), drawStatus)[api.Won])
		s.requireBooksAddUp()
	})
}

func TestLimitsAndPausesHoldAcrossServers(t *testing.T) {
	for name, options := range map[string][]option{"with Redis": nil, "without": {withDeadRedis(t)}} {
		t.Run(name, func(t *testing.T) {
			servers := cluster(t, 2, options...)
			s := servers[0]
			rounds := hourOf(cash(50, 5000), api.PrizeInput{Name: "Phone", Currency: "PHONE", Count: 50})
			rounds[0].AttemptsPerUser = 20
			c := s.launch(api.CampaignInput{Rounds: rounds, Limits: []api.Limit{{Per: "ROUND", Wins: 3}, {Per: "CAMPAIGN", Wins: 1, Currency: "PHONE"}}})
			round := c.Rounds.Nodes[0]
			// Each attempt goes to both servers at once.
			results := together(t, 32, func(i int) (*api.DrawResult, error) {
				result, err := servers[i%2].user("ann").Draw(s.ctx, api.DrawInput{RoundID: round.ID, Attempt: 1 + i/2})
				return &result, err
			})
			assert.Equal(t, map[string]int{api.Won: 3, api.AlreadyWon: 3, api.LimitReached: 26}, tally(results, drawStatus))
			assert.GreaterOrEqual(t, s.campaign(c.ID).Rounds.Nodes[0].Prizes[1].RemainingCount, 49)

			for i := range 4 {
				changer, other := servers[i%2], servers[1-i%2]
				changer.change("pauseCampaign", c.ID)
				assert.Equal(t, api.Paused, other.draw(other.user(userName(i)), round.ID, 1).Status)
				changer.change("resumeCampaign", c.ID)
				assert.Equal(t, api.Won, other.draw(other.user(userName(i)), round.ID, 1).Status)
			}
			s.requireBooksAddUp()
		})
	}
}

// The locks are held until the others have their answers, so they cannot have waited for them.
func TestALockedWalletOrCampaignHoldsUpNoOtherDraw(t *testing.T) {
	s := cluster(t, 1)[0]
	s.fund("shop", 200)
	s.fund("ann", 1)
	stuck := s.launch(api.CampaignInput{Funding: "WALLET", Rounds: hourOf(cash(10, 100))})
	free := s.launch(api.CampaignInput{Funding: "WALLET", Rounds: hourOf(cash(10, 100))})
	stuckRound, freeRound := stuck.Rounds.Nodes[0].ID, free.Rounds.Nodes[0].ID
	unlock := s.lock(`SELECT FROM wallets, campaigns WHERE user_id = 'ann' AND public_id = '` + stuck.ID + `' FOR UPDATE`)
	held := []api.DrawInput{{RoundID: stuckRound, UserID: "bob", Attempt: 1}, {RoundID: freeRound, UserID: "ann", Attempt: 1}}
	answered := make(chan struct{})
	go func() {
		defer close(answered)
		_, _ = s.DrawMany(s.ctx, held) // UNAVAILABLE, if the machine is slow
	}()
	for i := range 5 {
		assert.Equal(t, api.Won, s.draw(s.user(userName(i)), freeRound, 1).Status)
		s.grabAll(crowd(s.send(api.SendInput{TotalAmount: 10, Count: 1}).ID, i, 1))
	}
	s.topUp(api.TopUpInput{PrizeID: s.launch(api.CampaignInput{Rounds: hourOf(cash(1, 1))}).Rounds.Nodes[0].Prizes[0].ID, Count: 1})
	assert.Equal(t, 5, s.count(`SELECT count(*) FROM draws`))

	unlock()
	<-answered
	results, err := s.DrawMany(s.ctx, held)
	require.NoError(t, err)
	for _, result := range results {
		assert.NotNil(t, result.Record, "a skipped lock is no miss")
	}
	s.requireBooksAddUp()
}
