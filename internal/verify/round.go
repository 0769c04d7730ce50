package verify

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"math/big"

	"hongbao/internal/campaign"
	"hongbao/internal/packet"
	"hongbao/internal/paging"
	"hongbao/internal/staff"
)

const (
	roundQuery = `query($id: ID!) { result: node(id: $id) { ... on Round {
		winChance attemptsPerUser fairness { version commitment seed } campaign { id } prizes { id count remainingCount wonAmount } } } }`
	winsPage       = `(first: 500, after: $after) { nodes { id userId attempt amount prize { id } } pageInfo { hasNextPage endCursor } }`
	prizeWinsQuery = `query($id: ID!, $after: String) { result: node(id: $id) { ... on Prize { wins: records` + winsPage + ` } } }`
	ownWinsQuery   = `query($id: ID!, $after: String) { result: campaign(id: $id) { wins: myRecords` + winsPage + ` } }`
	splitQuery     = `query($id: ID!) { result: packet(id: $id) { ` + packetFields + ` } }`
)

type publicRound struct {
	WinChance       float64
	AttemptsPerUser int
	Fairness        packet.Fairness
	Campaign        struct{ ID string }
	Prizes          []publicPrize
}

type publicPrize struct {
	ID                    string
	Count, RemainingCount int
	WonAmount             *int64 // nil for a player
}

// standingWins leaves out the wins whose shares were restocked.
func (p publicPrize) standingWins() int { return p.Count - p.RemainingCount }

type publicWin struct {
	ID, UserID string
	Attempt    int
	Amount     int64
	Prize      struct{ ID string }
}

// Round fails unless the round's seed matches its commitment, and each win that the
// token sees rolls a hit and holds the share that its packet's seed gives.
func (v Verifier) Round(ctx context.Context, id string) (Proof, error) {
	round, err := fetch[publicRound](ctx, v, roundQuery, variables{ID: id}, campaign.ErrRoundNotFound)
	switch {
	case err != nil:
		return Proof{}, err
	case round.Fairness.Seed == nil:
		return Proof{}, errors.New("the round has not closed, so its seed is still secret")
	case round.Fairness.Version != campaign.RollVersion:
		return Proof{}, fmt.Errorf("roll version %d is unknown to this version of Hongbao", round.Fairness.Version)
	}
	seed, err := revealedSeed(round.Fairness, v.Commitment)
	if err != nil {
		return Proof{}, err
	}
	check := roundCheck{
		Verifier: v, round: round, odds: campaign.Odds{Seed: seed, WinChance: round.WinChance},
		attempts: map[attemptHash]struct{}{}, seats: map[packet.ID]*big.Int{},
	}
	standing, seesAll := 0, true
	for _, prize := range round.Prizes {
		standing += prize.standingWins()
		seesAll = seesAll && prize.WonAmount != nil
	}
	v.Progress.Describe("checking wins")
	if seesAll {
		err = check.allWins(ctx)
	} else {
		err = check.ownWins(ctx)
	}
	checked := len(check.attempts)
	return Proof{Commitment: round.Fairness.Commitment, Checked: checked, Won: max(standing, checked), Erased: check.erased}, err
}

// attemptHash stands for an attempt in a fraction of the memory. A collision could only fail a fair round.
type attemptHash [16]byte

func hashAttempt(win publicWin) attemptHash {
	sum := sha256.Sum256(fmt.Appendf(nil, "%d %s", win.Attempt, win.UserID))
	return attemptHash(sum[:])
}

type roundCheck struct {
	Verifier

	round *publicRound
	odds  campaign.Odds
	// Those of the wins so far.
	attempts map[attemptHash]struct{}
	seats    map[packet.ID]*big.Int // a bit for each
	erased   int
	// The packet at hand, since wins come packet by packet.
	packetID packet.ID
	taken    int
	dealer   *packet.Dealer
}

func (c *roundCheck) allWins(ctx context.Context) error {
	for _, prize := range c.round.Prizes {
		var listed campaign.Winnings
		err := c.eachWin(ctx, prizeWinsQuery, prize.ID, func(win publicWin) error {
			listed.Wins++
			listed.Amount += win.Amount
			return c.checkWin(ctx, win)
		})
		if err != nil {
			return err
		}
		if listed.Wins < prize.standingWins() || listed.Amount != *prize.WonAmount {
			return fmt.Errorf("prize %s says that %d was won in %d shares, but its records hold %d in %d",
				prize.ID, *prize.WonAmount, prize.standingWins(), listed.Amount, listed.Wins)
		}
	}
	return nil
}

func (c *roundCheck) ownWins(ctx context.Context) error {
	inRound := map[string]bool{}
	for _, prize := range c.round.Prizes {
		inRound[prize.ID] = true
	}
	return c.eachWin(ctx, ownWinsQuery, c.round.Campaign.ID, func(win publicWin) error {
		if !inRound[win.Prize.ID] {
			return nil
		}
		return c.checkWin(ctx, win)
	})
}

func (c *roundCheck) eachWin(ctx context.Context, query, id string, visit func(publicWin) error) error {
	type owner struct {
		Wins struct {
			Nodes    []publicWin
			PageInfo paging.PageInfo
		}
	}
	for vars := (variables{ID: id}); ; {
		page, err := fetch[owner](ctx, c.Verifier, query, vars, campaign.ErrRoundNotFound)
		if err != nil {
			return err
		}
		for _, win := range page.Wins.Nodes {
			if err := visit(win); err != nil {
				return err
			}
		}
		_ = c.Progress.Add(len(page.Wins.Nodes))
		if !page.Wins.PageInfo.HasNextPage || len(page.Wins.Nodes) == 0 {
			return nil
		}
		vars.After = page.Wins.PageInfo.EndCursor
	}
}

func (c *roundCheck) checkWin(ctx context.Context, win publicWin) error {
	packetID, seat, _ := packet.ParseRecordID(win.ID)
	if err := c.turnTo(ctx, packetID); err != nil {
		return fmt.Errorf("record %s: %w", win.ID, err)
	}
	attempt, seats := hashAttempt(win), c.seats[packetID]
	_, repeated := c.attempts[attempt]
	erased := staff.IsAlias(win.UserID) // the roll was of an id that is gone
	if erased {
		c.erased++
	}
	switch {
	case repeated || seat >= c.taken || seats.Bit(seat) == 1:
		return fmt.Errorf("record %s repeats an attempt or a seat, or is in a seat that nobody took", win.ID)
	case win.Attempt < 1 || win.Attempt > c.round.AttemptsPerUser:
		return fmt.Errorf("record %s is of attempt %d, but each user has %d", win.ID, win.Attempt, c.round.AttemptsPerUser)
	case !erased && !c.odds.Hits(win.UserID, win.Attempt):
		return fmt.Errorf("record %s was won by attempt %d of %s, but the seed rolls a miss", win.ID, win.Attempt, win.UserID)
	case win.Amount != c.dealer.Share(seat):
		return fmt.Errorf("record %s holds %d, but the seed gives %d", win.ID, win.Amount, c.dealer.Share(seat))
	}
	c.attempts[attempt] = struct{}{}
	seats.SetBit(seats, seat, 1)
	return nil
}

func (c *roundCheck) turnTo(ctx context.Context, id packet.ID) error {
	if c.dealer != nil && c.packetID == id {
		return nil
	}
	p, err := c.fetchPacket(ctx, splitQuery, variables{ID: string(id)})
	if err != nil {
		return err
	}
	if c.seats[id] == nil {
		c.seats[id] = new(big.Int)
	}
	c.packetID, c.taken = id, p.Count-p.RemainingCount
	c.dealer, err = p.dealer("")
	return err
}
