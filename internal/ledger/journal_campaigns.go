package ledger

import (
	"encoding/json"

	"hongbao/ent"
	"hongbao/internal/campaign"
	"hongbao/internal/store"
)

// edited notes a campaign's progress and its draws.
func (j *journal) edited(edit *campaign.Edit) {
	if !edit.Changed() {
		return
	}
	j.campaigns = append(j.campaigns, edit.Campaign)
	for _, r := range edit.ChangedRounds() {
		tallies := make([]campaign.Tally, len(r.Prizes))
		for i, p := range r.Prizes {
			tallies[i] = p.Tally
		}
		encoded, _ := json.Marshal(tallies) // numbers only
		j.rounds = append(j.rounds, &ent.Round{
			ID: r.ID, Version: edit.Version, State: string(r.State), Tallies: string(encoded), DueUs: store.Micros(r.DueAt()),
		})
	}
	for _, outcome := range edit.Outcomes {
		row := &ent.Draw{ID: store.DrawID(edit.ID, outcome.Attempt), RoundNumber: outcome.Round, DrawnUs: j.Now.UnixMicro()}
		if share := outcome.Share; share != nil {
			row.RecordKey, row.Amount, row.Currency = store.RecordKey(share.Packet.Key, share.Seat), share.Amount, share.Packet.Currency
		}
		j.draws = append(j.draws, row)
	}
}

var updateCampaigns = store.NewStatement(`
	UPDATE hongbao.campaigns SET version = r.version, state = r.state FROM {rows} WHERE campaigns.public_id BETWEEN r.id AND r.id`,
	store.Text("id", func(c *campaign.Campaign) campaign.ID { return c.ID }),
	store.Int("version", func(c *campaign.Campaign) int { return c.Version }),
	store.Text("state", func(c *campaign.Campaign) campaign.State { return c.State }))

var updateRounds = store.NewStatement(`
	UPDATE hongbao.rounds SET version = r.version, state = r.state, tallies = r.tallies, due_us = nullif(r.due_us, 0)
	FROM {rows} WHERE rounds.id BETWEEN r.id AND r.id`,
	store.Text("id", func(r *ent.Round) string { return r.ID }),
	store.Int("version", func(r *ent.Round) int { return r.Version }),
	store.Text("state", func(r *ent.Round) string { return r.State }),
	store.Text("tallies", func(r *ent.Round) string { return r.Tallies }),
	store.Int("due_us", func(r *ent.Round) int64 { return r.DueUs }))

var insertDraws = store.NewStatement(`
	INSERT INTO hongbao.draws (id, record_key, amount, drawn_us, round_number, currency) SELECT * FROM {rows}`,
	store.Text("id", func(d *ent.Draw) string { return d.ID }),
	store.Int("record_key", func(d *ent.Draw) int64 { return d.RecordKey }),
	store.Int("amount", func(d *ent.Draw) int64 { return d.Amount }),
	store.Time("drawn_us", func(d *ent.Draw) int64 { return d.DrawnUs }),
	store.Int("round_number", func(d *ent.Draw) int { return d.RoundNumber }),
	store.Text("currency", func(d *ent.Draw) string { return d.Currency }))
