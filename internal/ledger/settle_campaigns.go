package ledger

import (
	"context"
	"fmt"
	"math/rand/v2"

	"hongbao/internal/campaign"
	"hongbao/internal/money"
	"hongbao/internal/packet"
	"hongbao/internal/staff"
	"hongbao/internal/store"
)

// lockedCampaign is a campaign that this transaction alone may change.
type lockedCampaign struct {
	*campaign.Edit

	claims  []int // their places in the batch
	wins    []win
	actions []*staff.Action
}

// win is a share that has been dealt and is yet to be seated.
type win struct {
	place int
	campaign.Outcome
}

// lockCampaigns locks the campaigns that the batch has claims on, and reads the clock if there are any.
func (s *settling) lockCampaigns(ctx context.Context) error {
	known := map[campaign.ID]*campaign.Campaign{}
	for _, claim := range s.claims {
		if c := claim.Campaign; c != nil && (known[c.ID] == nil || known[c.ID].Version < c.Version) {
			known[c.ID] = c
		}
	}
	if len(known) == 0 {
		return nil
	}
	current, reading, err := s.from.campaigns(ctx, known)
	if err != nil {
		return err
	}
	s.writes.Reading = reading
	random := rand.New(rand.NewPCG(rand.Uint64(), rand.Uint64()))
	s.campaigns = make(map[campaign.ID]*lockedCampaign, len(current))
	for id, c := range current {
		s.campaigns[id] = &lockedCampaign{Edit: c.Edit(reading.Now, random)}
	}
	for place, claim := range s.claims {
		if claim.Campaign == nil {
			continue
		}
		c := s.campaigns[claim.Campaign.ID]
		switch {
		case c == nil:
			s.Verdicts[place].Err = s.from.absent(campaign.ErrNotFound)
		case c.Round(claim.Draw.Round) == nil && (claim.Kind == Draw || claim.Kind == CancelRound):
			s.Verdicts[place].Err = campaign.ErrRoundNotFound // lost in a restore
		default:
			c.claims = append(c.claims, place)
		}
	}
	return nil
}

// decideCampaigns decides the claims on campaigns, in memory. Their packets follow in applyCampaigns.
func (s *settling) decideCampaigns(ctx context.Context) error {
	histories, err := s.histories(ctx)
	if err != nil {
		return err
	}
	busy, err := s.from.busyWallets(ctx, s.campaignPayees)
	if err != nil {
		return err
	}
	for _, c := range s.campaigns {
		c.Advance()
		for _, place := range c.claims {
			claim, verdict := &s.claims[place], &s.Verdicts[place]
			switch restriction := s.restricted[claim.Draw.UserID]; {
			case claim.Kind != Draw:
				c.change(claim)
			case restriction.Erased:
				verdict.Err = staff.ErrErased
			case c.paysAnyOf(busy, c.Rounds[claim.Draw.Round], claim.Draw.UserID):
				verdict.Err = ErrAgain
			default:
				draw := claim.Draw
				draw.Barred = draw.Barred || restriction.Blocked
				verdict.Value.Draw, verdict.Err = c.draw(place, draw, histories[place])
			}
		}
		for _, r := range c.turnedRounds() {
			if r.State == campaign.RoundClosed && c.paysAnyOf(busy, r, c.SenderID) {
				s.drop(c, ErrAgain)
			}
		}
	}
	return nil
}

func (c *lockedCampaign) change(claim *Claim) {
	before, changed := c.State, false
	switch claim.Kind {
	case CancelRound:
		changed = c.Rounds[claim.Draw.Round].State != campaign.RoundClosed
		c.CancelRound(claim.Draw.Round)
	case PauseCampaign:
		c.SetState(campaign.Paused)
	case ResumeCampaign:
		c.SetState(campaign.Active)
	case EndCampaign:
		c.SetState(campaign.Ended)
	default:
	}
	if changed || c.State != before {
		c.actions = append(c.actions, claim.Action)
	}
}

func (c *lockedCampaign) draw(place int, draw campaign.Draw, history *campaign.History) (campaign.DrawResult, error) {
	result, err := c.Draw(draw, *history)
	if result.Status == campaign.Won {
		c.wins = append(c.wins, win{place, c.Outcomes[len(c.Outcomes)-1]})
	}
	return result, err
}

// histories gives each draw its history as it is under the lock. One that came with
// its claim still holds if nothing has been committed since, and the day is the same.
func (s *settling) histories(ctx context.Context) ([]*campaign.History, error) {
	histories := make([]*campaign.History, len(s.claims))
	var places []int
	var entrants []store.Entrant
	for _, c := range s.campaigns {
		stamp := c.StampAt(c.Now)
		for _, place := range c.claims {
			switch claim := &s.claims[place]; {
			case claim.Kind != Draw:
			case claim.History != nil && claim.History.AsOf == stamp:
				histories[place] = claim.History
			default:
				places = append(places, place)
				entrants = append(entrants, store.Entrant{Campaign: c.Before, Attempt: claim.Draw.Attempt, AsOf: stamp})
			}
		}
	}
	read, err := s.from.Histories(ctx, entrants)
	for i := range read {
		histories[places[i]] = &read[i]
	}
	return histories, err
}

// campaignPayees yields every account that the claims on campaigns may credit.
func (s *settling) campaignPayees(yield func(money.Account) bool) {
	for _, c := range s.campaigns {
		if c.Funding != packet.FromWallet {
			continue
		}
		var payees []money.Account
		closesAny := false
		for _, place := range c.claims {
			if claim := &s.claims[place]; claim.Kind == Draw {
				payees = append(payees, accountsIn(c.Rounds[claim.Draw.Round], claim.Draw.UserID)...)
			} else {
				closesAny = true
			}
		}
		for _, r := range c.Rounds {
			if r.State != campaign.RoundClosed && (closesAny || r.Overdue(c.Now)) {
				payees = append(payees, accountsIn(r, c.SenderID)...)
			}
		}
		for _, account := range payees {
			if !yield(account) {
				return
			}
		}
	}
}

func accountsIn(r *campaign.Round, userID string) (accounts []money.Account) {
	for _, currency := range r.Currencies() {
		accounts = append(accounts, money.Account{UserID: userID, Currency: currency})
	}
	return accounts
}

// paysAnyOf reports whether the round may pay the user into one of the wallets.
func (c *lockedCampaign) paysAnyOf(wallets map[money.Account]bool, r *campaign.Round, userID string) bool {
	if len(wallets) == 0 || c.Funding != packet.FromWallet {
		return false
	}
	for _, account := range accountsIn(r, userID) {
		if wallets[account] {
			return true
		}
	}
	return false
}

// turnedRounds lists the rounds that have opened or closed in this transaction.
func (c *lockedCampaign) turnedRounds() (turned []*campaign.Round) {
	for _, r := range c.ChangedRounds() {
		if r.State != c.Before.Rounds[r.Number].State {
			turned = append(turned, r)
		}
	}
	return turned
}

// eachUnsoldLot visits the packets that open or close with their rounds.
func (c *lockedCampaign) eachUnsoldLot(visit func(*packet.Terms, campaign.RoundState)) {
	for _, r := range c.turnedRounds() {
		for _, prize := range r.Prizes {
			for _, lot := range prize.LotsFrom(prize.WonCount) {
				visit(lot.Terms, r.State)
			}
		}
	}
}

// wantPackets adds the packets that the campaign's changes touch.
func (c *lockedCampaign) wantPackets(terms map[packet.ID]*packet.Terms) {
	for _, w := range c.wins {
		terms[w.Share.Packet.ID] = w.Share.Packet
	}
	c.eachUnsoldLot(func(lot *packet.Terms, _ campaign.RoundState) { terms[lot.ID] = lot })
}

// drop undoes all that was decided of a campaign.
func (s *settling) drop(c *lockedCampaign, err error) {
	for _, place := range c.claims {
		s.Verdicts[place] = Verdict[Outcome]{Err: err}
	}
	delete(s.campaigns, c.ID)
}

// applyCampaigns seats the wins in their packets, and opens and closes packets with their rounds.
func (s *settling) applyCampaigns() {
	for _, c := range s.campaigns {
		if err := s.checkStock(c); err != nil {
			s.drop(c, err)
			continue
		}
		for _, w := range c.wins {
			p := s.packets[w.Share.Packet.ID]
			p.Advance(c.Now)
			record := p.Seat(w.UserID, w.Share.Amount, c.Now)
			record.Attempt = w.Number
			s.writes.grabbed(record, false)
			s.Verdicts[w.place].Value.Draw.Record = record
		}
		c.eachUnsoldLot(func(lot *packet.Terms, state campaign.RoundState) {
			p := s.packets[lot.ID]
			p.Advance(c.Now)
			if state == campaign.RoundClosed {
				p.Cancel(c.Now)
			}
		})
		for _, r := range c.turnedRounds() {
			if r.State == campaign.RoundClosed {
				s.ClosedRounds = append(s.ClosedRounds, c.Round(r.Number))
			}
		}
		s.writes.edited(c.Edit)
		for _, action := range c.actions {
			s.writes.acted(action)
		}
		s.Campaigns = append(s.Campaigns, c.Campaign)
		for _, place := range c.claims {
			s.Verdicts[place].Value.Campaign = c.Campaign
		}
	}
}

// checkStock makes sure that the campaign's packets are locked, and are where its tallies say.
func (s *settling) checkStock(c *lockedCampaign) error {
	wanted := map[packet.ID]*packet.Terms{}
	c.wantPackets(wanted)
	for id := range wanted {
		if s.packets[id] == nil {
			return s.from.absent(errStockOff(id))
		}
	}
	for _, w := range c.wins {
		id := w.Share.Packet.ID
		if first := wanted[id] != nil; first && (s.packets[id].Closed() || s.packets[id].GrabbedCount != w.Share.Seat) {
			return errStockOff(id)
		}
		delete(wanted, id)
	}
	return nil
}

func errStockOff(id packet.ID) error {
	return fmt.Errorf("packet %s does not agree with its round's tallies: run `hongbao audit`", id)
}
