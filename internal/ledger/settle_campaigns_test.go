package ledger_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hongbao/internal/campaign"
	"hongbao/internal/ledger"
	"hongbao/internal/testenv/dbtest"
)

func (f *fixture) launch(draft *campaign.Draft) *campaign.Campaign {
	stocked, err := f.AddStock(f.ctx, draft)
	require.NoError(f.t, err)
	return stocked.Campaign
}

// hit comes with the history that was read in the given state: none.
func hit(c *campaign.Campaign, userID string, attempt int) ledger.Claim {
	return ledger.Claim{Kind: ledger.Draw, Campaign: c, Draw: dbtest.Hit(userID, attempt), History: &campaign.History{AsOf: c.StampAt(c.CreatedAt)}}
}

func (f *fixture) draw(claims ...ledger.Claim) (statuses []campaign.Status) {
	f.t.Helper()
	for i, verdict := range f.commit(claims...).Verdicts {
		if require.NoError(f.t, verdict.Err); claims[i].Kind == ledger.Draw {
			statuses = append(statuses, verdict.Value.Draw.Status)
		}
	}
	return statuses
}

func TestTheCommitTrustsNoHistoryFromBeforeAnotherCommit(t *testing.T) {
	onEachDatabase(t, func(t *testing.T, f *fixture) {
		c := f.launch(dbtest.CampaignDraft(t, 5, false, campaign.Limit{Per: campaign.PerCampaign, Wins: new(2)}))
		assert.Equal(t, []campaign.Status{campaign.Won, campaign.AlreadyWon}, f.draw(hit(c, "ann", 1), hit(c, "ann", 1)))
		assert.Equal(t, []campaign.Status{campaign.Won, campaign.LimitReached, campaign.AlreadyWon, campaign.AlreadyWon},
			f.draw(hit(c, "ann", 2), hit(c, "ann", 3), hit(c, "ann", 2), hit(c, "ann", 1)))
		assert.Equal(t, []campaign.Status{campaign.LimitReached}, f.draw(hit(c, "ann", 3)))
	})
}

func TestAMissThatWasCommittedStaysOne(t *testing.T) {
	onEachDatabase(t, func(t *testing.T, f *fixture) {
		c := f.launch(dbtest.CampaignDraft(t, 2, true))
		assert.Equal(t, []campaign.Status{campaign.Missed, campaign.Missed}, f.draw(hit(c, "ann", 1), hit(c, "ann", 1)))
		f.db.ShiftClock(19 * time.Hour)
		assert.Equal(t, []campaign.Status{campaign.Missed, campaign.Won}, f.draw(hit(c, "ann", 1), hit(c, "ann", 2)))
	})
}

func TestDrawsPausesAndTheEndShareABatchInOrder(t *testing.T) {
	onEachDatabase(t, func(t *testing.T, f *fixture) {
		c := f.launch(dbtest.CampaignDraft(t, 5, false))
		change := func(kind ledger.ClaimKind) ledger.Claim { return ledger.Claim{Kind: kind, Campaign: c} }
		assert.Equal(t, []campaign.Status{campaign.Won, campaign.IsPaused, campaign.Won, campaign.Closed, campaign.AlreadyWon}, f.draw(
			hit(c, "ann", 1), change(ledger.PauseCampaign), hit(c, "bob", 1), change(ledger.ResumeCampaign), hit(c, "bob", 1),
			change(ledger.EndCampaign), hit(c, "cat", 1), hit(c, "ann", 1)))
		assert.Equal(t, 3, f.db.Count(`SELECT refunded_amount FROM packets`))
	})
}

func TestNobodyWinsBeforeTheOpeningWhenTheClockGoesBack(t *testing.T) {
	onEachDatabase(t, func(t *testing.T, f *fixture) {
		c := f.launch(dbtest.CampaignDraft(t, 2, false))
		assert.Equal(t, []campaign.Status{campaign.Won}, f.draw(hit(c, "ann", 1)))
		f.db.ShiftClock(-time.Hour)
		assert.Equal(t, []campaign.Status{campaign.AlreadyWon, campaign.NotOpenYet}, f.draw(hit(c, "ann", 1), hit(c, "ann", 2)))
	})
}
