package e2e

import (
	"encoding/json"
	"errors"
	"maps"
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hongbao/test/api"
)

func (s *server) packetsByKey() map[string]api.Packet {
	packets, err := s.PacketsSentBy(s.ctx, "sender")
	require.NoError(s.t, err)
	byKey := map[string]api.Packet{}
	for _, p := range packets {
		byKey[p.IdempotencyKey] = p
	}
	return byKey
}

func TestUpgradedDataReadsTheSameAndKeepsItsKeys(t *testing.T) {
	afterUpgrade(t, allFormats, func(t *testing.T, s *server, old recording) {
		old.requireSameAnswers(s, old.Keyed)
		for _, used := range old.Keyed {
			changed := maps.Clone(used.Variables["input"].(map[string]any))
			if used.Change == nil {
				changed["currency"] = "USD"
			}
			maps.Copy(changed, used.Change)
			_, err := api.Call[json.RawMessage](s.ctx, s.Client, used.Query, api.Vars{"input": changed})
			requireError(t, err, api.IdempotencyConflict, "idempotencyKey", "other input")
		}
		old.requireSameAnswers(s, old.Reads)
	})
}

func TestUpgradedPacketsGoOnToTheirEnd(t *testing.T) {
	afterUpgrade(t, allFormats, func(t *testing.T, s *server, _ recording) {
		packets := s.packetsByKey()
		for _, c := range []struct{ key, user, passphrase, status string }{
			{"sold out", "张三", "", api.AlreadyGrabbed},
			{"sold out", "cy", "", api.SoldOut},
			{"cancelled", "cy", "", api.Cancelled},
			{"expired", "cy", "", api.Expired},
			{"scheduled", "cy", "", api.NotOpenYet},
			{"open", "ann", "", api.AlreadyGrabbed},
			{"open", "bob", "", api.Grabbed},
			{"open", "cy", "", api.Grabbed},
			{"open", "di", "", api.SoldOut},
			{"passphrase", "bob", "guess", api.WrongPassphrase},
			{"passphrase", "bob", "新年快乐 Let's go", api.Grabbed},
			{"exclusive", "cy", "", api.NotARecipient},
			{"exclusive", "张三", "", api.Grabbed},
			{"external", "bob", "", api.Grabbed},
		} {
			result, err := s.user(c.user, "family").Grab(s.ctx, api.GrabInput{PacketID: packets[c.key].ID, Passphrase: c.passphrase})
			require.NoError(t, err)
			assert.Equal(t, c.status, result.Status, c)
		}

		// A day later the scheduled one has opened, and the others have been refunded.
		s.setClock(time.Now().Add(25 * time.Hour))
		eventually(t, "the packets have opened and expired", func() bool {
			return s.packet(packets["scheduled"].ID).State == api.Open && s.packet(packets["exclusive"].ID).State == api.Expired
		})
		s.grabAll(crowd(packets["scheduled"].ID, 0, 3))
		for _, p := range packets {
			s.requireVerified(p.ID, p.Fairness)
		}
	})
}

func TestTheUpgradedFeedAndWebhookGoOnFromTheirPlaces(t *testing.T) {
	afterUpgrade(t, allFormats, func(t *testing.T, s *server, old recording) {
		s.grab(s.user("bob"), s.packetsByKey()["open"].ID)
		events, _, err := s.Events(s.ctx, old.Cursor)
		require.NoError(t, err)
		require.Len(t, events, len(old.EventsAfterCursor)+1)
		var ids []string
		for _, event := range events {
			ids = append(ids, event.ID)
		}
		assert.Equal(t, old.EventsAfterCursor, ids[:len(ids)-1])

		_, receiver := s.withPickyReceiver(func(*http.Request, []deliveredEvent) bool { return true })
		receiver.take(t, ids)
	})
}

// The refusals come from an archive, a block, an erasure, a cap, a used reference and a final answer under a key.
func TestUpgradedDataRefusesTheSame(t *testing.T) {
	afterUpgrade(t, formatsSince2, func(t *testing.T, s *server, old recording) {
		require.NotEmpty(t, old.Refused)
		for _, refused := range old.Refused {
			_, err := api.Call[json.RawMessage](s.ctx, s.Client, refused.Query, refused.Variables)
			refusal, isRefusal := errors.AsType[*api.Error](err)
			require.True(t, isRefusal, "%v: %v", refused.Variables, err)
			assert.Equal(t, refused.Code, refusal.Code, refused.Variables)
		}
	})
}

func (s *server) campaignsByName() map[string]api.Campaign {
	refs, err := s.CampaignRefs(s.ctx)
	require.NoError(s.t, err)
	byName := map[string]api.Campaign{}
	for _, ref := range refs {
		c := s.campaign(ref.ID)
		byName[c.Name] = c
	}
	return byName
}

func TestUpgradedCampaignsGoOnToTheirEnd(t *testing.T) {
	afterUpgrade(t, formatsSince2, func(t *testing.T, s *server, _ recording) {
		campaigns := s.campaignsByName()
		for _, c := range []struct {
			campaign, user string
			attempt        int
			status, code   string
		}{
			{"ended", "cy", 1, api.Closed, ""},
			{"rain", "ann", 2, api.AlreadyWon, ""},
			{"rain", "ann", 3, api.LimitReached, ""},
			{"rain", "bob", 2, api.Won, ""},
			{"codes", "ann", 1, api.AlreadyWon, "TEA-1"},
			{"codes", "bob", 1, api.Won, "TEA-2"},
			{"codes", "cy", 1, api.Won, "TEA-3"},
			{"codes", "di", 1, api.SoldOut, ""},
			{"restocked", "mallory", 2, api.NotARecipient, ""},
			{"restocked", "bob", 1, api.Won, ""},
			{"restocked", "cy", 1, api.SoldOut, ""},
			{"paused", "cy", 1, api.Paused, ""},
		} {
			round := campaigns[c.campaign].Rounds.Nodes[0]
			result, err := s.Draw(s.ctx, api.DrawInput{RoundID: round.ID, UserID: c.user, GroupID: "family", Attempt: c.attempt})
			require.NoError(t, err, c)
			require.Equal(t, c.status, result.Status, c)
			if c.code != "" {
				assert.Equal(t, c.code, result.Record.Code)
			}
		}

		rain := campaigns["rain"].Rounds.Nodes
		released, err := api.Field[struct{ ReleasedCount int }](s.ctx, s.Client,
			`query($id: ID!) { result: node(id: $id) { ... on Prize { releasedCount } } }`, api.Vars{"id": rain[0].Prizes[0].ID})
		require.NoError(t, err)
		assert.Less(t, released.ReleasedCount, rain[0].Prizes[0].Count/10, "it is still paced")

		s.setClock(rain[1].OpensAt.Add(time.Minute))
		eventually(t, "the first round has closed", func() bool { return s.campaignsByName()["rain"].Rounds.Nodes[0].Fairness.Seed != "" })
		assert.Equal(t, api.Won, s.draw(s.user("cy"), rain[1].ID, 1).Status)
		for _, c := range campaigns {
			s.change("endCampaign", c.ID)
			for _, round := range c.Rounds.Nodes {
				s.requireVerified(round.ID, round.Fairness)
			}
		}
	})
}

func TestUpgradedDataIsArchived(t *testing.T) {
	afterUpgrade(t, allFormats, func(t *testing.T, s *server, _ recording) {
		const summary = `{ summary(userId: "sender") ` + summaryFields + ` }`
		soldOut, dir := s.packetsByKey()["sold out"], t.TempDir()
		before := s.must(summary)
		// An archive stops at the start of today while there is a daily cap.
		_, err := s.SetSendLimits(s.ctx, api.SendLimits{Currency: "CNY"})
		require.NoError(t, err)
		s.archive(dir, s.cut(), "--give-up-undelivered")

		assert.Contains(t, column(s.archived(dir, "packets.csv"), "packet_id"), soldOut.ID)
		assert.NotContains(t, s.packetsByKey(), "sold out")
		assert.JSONEq(t, before, s.must(summary))
	})
}

func (s *server) requireVerified(id string, seenBefore api.Fairness) {
	s.t.Helper()
	verified := run("verify", id, "--url", s.URL+"/query", "--token", s.Token, "--commitment", seenBefore.Commitment)
	require.Zero(s.t, verified.status, "%s: %+v", id, verified)
}
