package e2e

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hongbao/test/api"
)

// firstPush subscribes, and gives the data that comes first.
func (s *server) firstPush(c api.Client, subscription string) string {
	s.t.Helper()
	message, err := s.watch(c, subscription, nil).Next(s.ctx)
	require.NoError(s.t, err)
	return string(message.Payload)
}

func TestWatchersOfOneStateEachSeeWhatAQueryShowsThem(t *testing.T) {
	s := embedded(t)
	private := s.send(api.SendInput{TotalAmount: 900, Count: 3, PrivateRecords: true})
	s.grabAll(crowd(private.ID, 0, 2))
	c := s.launch(api.CampaignInput{Rounds: hourOf(coupons("A", "B", "C"))})
	s.draw(s.user("user-0"), c.Rounds.Nodes[0].ID, 1)
	stock, err := api.Field[struct{ Record struct{ Packet api.Ref } }](s.ctx, s.user("user-0"),
		`mutation($id: ID!) { result: draw(input: {roundId: $id, attempt: 1}) { record { packet { id } } } }`, api.Vars{"id": c.Rounds.Nodes[0].ID})
	require.NoError(t, err)

	for _, watched := range []struct{ noun, id, selection string }{
		{"packet", private.ID, `idempotencyKey`},
		{"packet", private.ID, `myStatus`},
		{"packet", private.ID, `myRecord { seat }`},
		{"packet", private.ID, `records { nodes { userId } }`},
		{"packet", stock.Record.Packet.ID, `remainingAmount`},
		{"packet", stock.Record.Packet.ID, `records { nodes { code } }`},
		{"packet", stock.Record.Packet.ID, `prize { wonAmount }`},
		{"campaign", c.ID, `totals { wonAmount }`},
		{"campaign", c.ID, `myRecords { nodes { id } }`},
		{"campaign", c.ID, `currentRound { prizes { releasedCount } }`},
	} {
		rest, views := fmt.Sprintf(`(id: %q) { %s } }`, watched.id, watched.selection), map[string]bool{}
		for _, name := range []string{"sender", "shop", "user-0", "stranger"} {
			queried, err := ask(t, s.user(name), `{ result: `+watched.noun+`%s`, rest)
			require.NoError(t, err)
			assert.JSONEq(t, `{"data":`+queried+`}`, s.firstPush(s.user(name), `subscription { result: `+watched.noun+`Updated`+rest), name)
			views[queried] = true
		}
		assert.Greater(t, len(views), 1, "%s depends on the caller", watched.selection)
	}
}

func TestPlayersWhoAskAtOnceEachGetTheirOwnSharesOfAPrize(t *testing.T) {
	const players, attempts = 6, 3
	type listing struct {
		Records struct{ Nodes []struct{ ID string } }
	}
	onEachForm(t, func(t *testing.T, s *server) {
		round := s.launch(api.CampaignInput{Rounds: hourOf(evenCash(100))}).Rounds.Nodes[0]
		wins := s.drawAll(round.ID, players, attempts)
		won, err := api.Field[struct{ Packet api.Ref }](s.ctx, s.Client, `query($id: ID!) { result: record(id: $id) { packet { id } } }`, api.Vars{"id": wins[0].Record.ID})
		require.NoError(t, err)

		// The second list of each is cut from the same read as the first.
		const query = `query($id: ID!) { result: nodes(ids: [$id, $id]) { ... on Packet { records { nodes { id } } } } }`
		answers := together(t, players, func(i int) ([]listing, error) {
			return api.Field[[]listing](s.ctx, s.user(userName(i)), query, api.Vars{"id": won.Packet.ID})
		})
		for i, listings := range answers {
			require.Len(t, listings, 2)
			for _, listed := range listings {
				require.Len(t, listed.Records.Nodes, attempts)
				for n, record := range listed.Records.Nodes {
					assert.Equal(t, wins[i*attempts+n].Record.ID, record.ID)
				}
			}
		}
	})
}

func TestADrawAtARememberedCampaignHearsThatItIsArchived(t *testing.T) {
	onEachForm(t, func(t *testing.T, s *server) {
		c := s.launch(api.CampaignInput{Rounds: hourOf(cash(3, 300))})
		input := api.DrawInput{RoundID: c.Rounds.Nodes[0].ID, Attempt: 4} // past the last, so that it needs no read
		s.change("endCampaign", c.ID)
		s.draw(s.user("late"), input.RoundID, input.Attempt)
		s.archive(t.TempDir(), s.cut())

		_, err := s.user("late").Draw(s.ctx, input)
		requireError(t, err, api.Archived, "roundId", "archived")
	})
}
