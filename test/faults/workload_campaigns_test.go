package faults

import (
	"context"
	"fmt"
	"slices"
	"sync"
	"time"

	"hongbao/test/api"
)

const (
	// coupon is the currency of the prizes that have codes.
	coupon = "COUPON"

	maxPrizes      = 3
	maxPrizeShares = 20
	maxPlayers     = 60
	maxAttempts    = 6
	maxRevocations = 2
	singleDraws    = 6
	drawsPerBatch  = 40

	// A short round closes by itself. A long one lasts until it is closed, however slow the machine.
	maxShortRoundSeconds = 4
	longRoundSeconds     = 3600
)

// dayZone is where the days of campaigns and of send limits begin.
var dayZone = time.FixedZone("+08:00", 8*60*60)

var limitSets = [][]api.Limit{
	nil,
	{{Per: "ROUND", Wins: 1}},
	{{Per: "CAMPAIGN", Wins: 3}, {Per: "ROUND", Wins: 2}},
	{{Per: "DAY", Wins: 2}, {Per: "CAMPAIGN", Wins: 1, Currency: coupon}},
	{{Per: "CAMPAIGN", Amount: 3 * maxShareAmount / 2, Currency: currency}},
	{{Per: "DAY", Wins: 3}, {Per: "ROUND", Amount: maxShareAmount, Currency: currency}},
}

// campaignRun is a host with the campaign that it is playing.
type campaignRun struct {
	*host
	id    string
	input api.CampaignInput
	// Later rounds have the same players, so that they meet the limits with their earlier wins.
	players []string
	// A campaign is paused once at most: a delayed copy of one resume could lawfully undo the next pause.
	willPause bool
}

// playCampaign creates a campaign and plays one or two rounds, all of which are closed when it returns.
func (h *host) playCampaign(ctx context.Context) {
	run := &campaignRun{host: h, input: h.newCampaign(), willPause: h.oneIn(2)}
	for _, user := range h.random.Perm(scaled(userCount))[:2+h.random.IntN(scaled(maxPlayers))] {
		run.players = append(run.players, userName(user))
	}
	run.fund(ctx, run.input.Rounds...)
	created := h.clients.createCampaign(ctx, h.anyServer(), run.input)
	if created.err != nil {
		return
	}
	run.id = created.answer.ID
	if h.oneIn(3) {
		var watcher sync.WaitGroup
		server := h.anyServer()
		watcher.Go(func() { h.clients.watchCampaign(ctx, server, run.id) })
		defer watcher.Wait()
		defer h.clients.change(ctx, h.anyServer(), endCampaign, run.id)
	}

	rounds := created.answer.Rounds.Nodes
	addsRound := len(rounds) == 1 && h.oneIn(2)
	for i, round := range rounds {
		run.playRound(ctx, round, !addsRound && i == len(rounds)-1)
	}
	if addsRound {
		run.playAddedRound(ctx)
	}
	if h.oneIn(repeatOneIn) {
		h.clients.createCampaign(ctx, h.anyServer(), run.input)
	}
}

func (h *host) newCampaign() api.CampaignInput {
	key := h.newKey()
	input := api.CampaignInput{
		Name: key, IdempotencyKey: key, SenderID: userName(h.random.IntN(senderCount)), TimeZone: dayZone.String(),
		Funding: []string{"WALLET", "WALLET", "EXTERNAL"}[h.random.IntN(3)],
		Limits:  limitSets[h.random.IntN(len(limitSets))],
		Rounds:  []api.RoundInput{h.newRound()},
	}
	if h.oneIn(4) {
		input.Rounds = append(input.Rounds, h.newRound())
	}
	return input
}

func (h *host) newRound() api.RoundInput {
	round := api.RoundInput{
		DurationSeconds: longRoundSeconds, AttemptsPerUser: 1 + h.random.IntN(maxAttempts), Paced: h.oneIn(3),
		WinChance: []float64{1, 1, 0.7, 0.3}[h.random.IntN(4)],
	}
	if round.Paced || h.oneIn(6) {
		round.DurationSeconds = 1 + h.random.IntN(maxShortRoundSeconds)
	}
	for range 1 + h.random.IntN(maxPrizes) {
		prize := api.PrizeInput{Name: h.newKey(), Currency: currency, Count: 1 + h.random.IntN(scaled(maxPrizeShares))}
		if h.oneIn(3) {
			prize.Currency, prize.TotalAmount, prize.Codes = coupon, int64(prize.Count), h.newCodes(prize.Count)
		} else {
			prize.TotalAmount = int64(prize.Count * (1 + h.random.IntN(maxShareAmount/2)))
			prize.Kind = []string{"LUCKY", "LUCKY", "EQUAL"}[h.random.IntN(3)]
		}
		round.Prizes = append(round.Prizes, prize)
	}
	return round
}

func (h *host) newCodes(count int) []string {
	codes, batch := make([]string, count), h.newKey()
	for i := range codes {
		codes[i] = fmt.Sprint(batch, "/", i)
	}
	return codes
}

// fund deposits what the rounds cost. Other hosts may spend it first.
func (c *campaignRun) fund(ctx context.Context, rounds ...api.RoundInput) {
	costs := map[string]int64{}
	for _, round := range rounds {
		for _, prize := range round.Prizes {
			costs[prize.Currency] += prize.TotalAmount
		}
	}
	for _, currency := range []string{currency, coupon} {
		if cost := costs[currency]; cost > 0 && c.input.Funding == "WALLET" {
			input := api.TransferInput{UserID: c.input.SenderID, Currency: currency, Amount: cost, IdempotencyKey: c.newKey()}
			c.clients.deposit(ctx, c.anyServer(), input)
		}
	}
}

func (c *campaignRun) playAddedRound(ctx context.Context) {
	input := api.AddRoundInput{CampaignID: c.id, Round: c.newRound(), IdempotencyKey: c.newKey()}
	c.fund(ctx, input.Round)
	if added := c.clients.addRound(ctx, c.anyServer(), input); added.err == nil {
		c.playRound(ctx, added.answer, true)
	}
	if c.oneIn(repeatOneIn) {
		c.clients.addRound(ctx, c.anyServer(), input)
	}
}

// playRound sends three waves of taps, which race with a pause, a resume, a top-up, revocations and the close.
func (c *campaignRun) playRound(ctx context.Context, round api.Round, isLast bool) {
	taps := c.newTaps(round)
	third := len(taps) / 3
	early, middle, late := taps[:third], taps[third:2*third], taps[2*third:]
	changing := func(mutation string) act {
		return func(server int) { c.clients.change(ctx, server, mutation, c.id) }
	}

	var withMiddle []act
	var wins []*api.Win
	if c.oneIn(2) {
		withMiddle = append(withMiddle, c.newTopUp(ctx, round))
	}
	if c.willPause {
		c.willPause = false
		wins = c.wave(ctx, round, early, c.greedyTaps(ctx, round), changing(pauseCampaign))
		c.clients.drawMany(ctx, c.anyServer(), taps[:min(scaled(drawsPerBatch), len(taps))])
		changing(pauseCampaign)(c.anyServer()) // Its answer shows whether anyone has won since the first.
		withMiddle = append(withMiddle, changing(resumeCampaign))
	} else {
		wins = c.wave(ctx, round, early, c.greedyTaps(ctx, round))
	}
	wins = c.wave(ctx, round, middle, append(withMiddle, c.newRevocations(ctx, wins)...)...)
	withLate := c.newRevocations(ctx, wins)

	switch {
	case time.Until(round.ClosesAt) < maxShortRoundSeconds*time.Second && !c.oneIn(3):
		time.Sleep(time.Until(round.ClosesAt) - crowdSpread/2)
		c.wave(ctx, round, late, withLate...)
		c.awaitClose(ctx, round)
	case isLast && c.oneIn(2):
		c.wave(ctx, round, late, append(withLate, changing(endCampaign))...)
	default:
		c.wave(ctx, round, late, append(withLate, func(server int) { c.clients.cancelRound(ctx, server, round.ID) })...)
	}
	// Asking again once all is over must change no win.
	c.clients.drawMany(ctx, c.anyServer(), taps[:min(2*scaled(drawsPerBatch), len(taps))])
}

// newTaps returns the players' taps in any order. Some come twice, and some are one too many.
func (c *campaignRun) newTaps(round api.Round) []api.DrawInput {
	var taps []api.DrawInput
	for _, player := range c.players {
		for attempt := range 1 + c.random.IntN(round.AttemptsPerUser+1) {
			tap := api.DrawInput{RoundID: round.ID, UserID: player, Attempt: attempt + 1}
			taps = append(taps, tap)
			if c.oneIn(repeatOneIn) {
				taps = append(taps, tap)
			}
		}
	}
	c.random.Shuffle(len(taps), func(i, j int) { taps[i], taps[j] = taps[j], taps[i] })
	return taps
}

// greedyTaps has one player make all their attempts at once, on all servers, against the limits.
func (c *campaignRun) greedyTaps(ctx context.Context, round api.Round) act {
	player := c.players[c.random.IntN(len(c.players))]
	taps := make([]act, round.AttemptsPerUser)
	for i := range taps {
		tap := api.DrawInput{RoundID: round.ID, UserID: player, Attempt: i + 1}
		taps[i] = func(server int) { c.clients.draw(ctx, server, tap) }
	}
	return func(server int) { together(server, taps...) }
}

func (c *campaignRun) newTopUp(ctx context.Context, round api.Round) act {
	prize := round.Prizes[c.random.IntN(len(round.Prizes))]
	input := api.TopUpInput{PrizeID: prize.ID, Count: 1 + c.random.IntN(scaled(maxPrizeShares)/2), IdempotencyKey: c.newKey()}
	share := min(prize.MaxAmount, prize.MinAmount+c.random.Int64N(maxShareAmount/2))
	input.TotalAmount = share * int64(input.Count)
	if prize.Currency == coupon {
		input.Codes = c.newCodes(input.Count)
	}
	c.fund(ctx, api.RoundInput{Prizes: []api.PrizeInput{{Currency: prize.Currency, TotalAmount: input.TotalAmount}}})
	repeats := c.oneIn(repeatOneIn)
	return func(server int) {
		c.clients.topUp(ctx, server, input)
		if repeats {
			c.clients.topUp(ctx, server+1, input)
		}
	}
}

// newRevocations takes back a few of the wins, and restocks most of those that can be.
func (c *campaignRun) newRevocations(ctx context.Context, wins []*api.Win) (revocations []act) {
	for _, win := range wins[:min(len(wins), maxRevocations)] {
		revocations = append(revocations, c.newRevocation(ctx, win.ID, win.Code == "" && !c.oneIn(4)))
	}
	return revocations
}

// wave makes the taps and does the other acts, all at about the same time. Some taps go to two
// servers at once. It returns the wins that the batches were the first to hear of.
func (c *campaignRun) wave(ctx context.Context, round api.Round, taps []api.DrawInput, others ...act) (wins []*api.Win) {
	start := time.Now()
	if left := time.Until(round.ClosesAt); round.Paced && left > 0 && left < maxShortRoundSeconds*time.Second {
		start = start.Add(upTo(c.random, left) / 2) // Some shares are released by then.
	}
	var crowd sync.WaitGroup
	for _, do := range others {
		c.soon(&crowd, start, do)
	}
	singles := min(singleDraws, len(taps))
	for _, tap := range taps[:singles] {
		twice := c.oneIn(2)
		c.soon(&crowd, start, func(server int) {
			if twice {
				crowd.Go(func() { c.clients.draw(ctx, server+1, tap) })
			}
			c.clients.draw(ctx, server, tap)
		})
	}
	batches := slices.Collect(slices.Chunk(taps[singles:], scaled(drawsPerBatch)))
	answers := make([][]drawCall, len(batches))
	for i, batch := range batches {
		c.soon(&crowd, start, func(server int) { answers[i] = c.clients.drawMany(ctx, server, batch) })
	}
	crowd.Wait()
	for _, draw := range slices.Concat(answers...) {
		if draw.answer.Status == api.Won {
			wins = append(wins, draw.answer.Record)
		}
	}
	return wins
}

// awaitClose waits for the servers to close a round whose time is up. If they never do, the checker tells.
func (c *campaignRun) awaitClose(ctx context.Context, round api.Round) {
	isClosed := func(r api.Round) bool { return r.ID == round.ID && r.State == api.Closed }
	for deadline := time.Now().Add(patience); time.Now().Before(deadline); time.Sleep(4 * pollInterval) {
		if now, err := c.clients.campaign(ctx, c.id); err != nil || slices.ContainsFunc(now.Rounds.Nodes, isClosed) {
			return
		}
	}
}
