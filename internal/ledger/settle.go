package ledger

import (
	"context"
	"errors"

	"hongbao/internal/campaign"
	"hongbao/internal/packet"
	"hongbao/internal/staff"
)

// ClaimKind is what a claim asks for. Each first brings its packet or campaign up
// to the clock: opened, or closed and refunded.
type ClaimKind byte

// The kinds of claim on a packet, and then on a campaign.
const (
	Grab ClaimKind = iota
	CancelPacket
	AdvancePacket // asks for nothing more

	Draw
	CancelRound
	PauseCampaign
	ResumeCampaign
	EndCampaign
	AdvanceCampaign
)

// Claim is a demand on a packet or on a campaign, which may be in any committed state.
type Claim struct {
	Kind ClaimKind
	// Action goes into the log if the claim changes anything. It may be nil.
	Action *staff.Action

	Packet *packet.Packet
	UserID string
	// Newcomer is a hint that the user has no share yet. A wrong one costs a second try.
	Newcomer bool

	Campaign *campaign.Campaign
	Draw     campaign.Draw // of a CancelRound, only the round
	// History spares the draw a read if it is still whole under the lock. It may be nil.
	History *campaign.History
}

// Outcome is the answer to a claim.
type Outcome struct {
	Grab     packet.GrabResult // for each kind of claim on a packet, with its state
	Draw     campaign.DrawResult
	Campaign *campaign.Campaign
}

// Settlement is what one transaction decided.
type Settlement struct {
	// Verdicts answers each claim. ErrAgain means that a row that it needs was locked.
	Verdicts []Verdict[Outcome]
	// Packets and Campaigns are the committed states of those that it held.
	Packets   []*packet.Packet
	Campaigns []*campaign.Campaign
	// ClosedRounds is those that it closed.
	ClosedRounds []*campaign.RoundView
}

// Settle decides claims, in order, in one transaction. It first tries to do so from
// memory, in one round trip, and otherwise locks and reads the rows.
func (l *Ledger) Settle(ctx context.Context, claims []Claim) (settlement Settlement, err error) {
	err = l.settler.repeat(ctx, func(ctx context.Context, retry bool) (err error) {
		if !retry && l.mayRecall(claims) {
			if settlement, err = l.settleFromMemory(ctx, claims); !errors.Is(err, errMustRead) {
				return err
			}
		}
		return l.settler.transact(ctx, retry, func(ctx context.Context, tx transaction) error {
			s, err := decide(ctx, lockedRows{tx}, claims)
			if err != nil {
				return err
			}
			settlement = s.Settlement
			return s.writes.write(ctx, tx)
		})
	})
	return settlement, err
}

// settling is one try at a batch of claims.
type settling struct {
	Settlement

	from       source
	claims     []Claim
	writes     *journal
	restricted map[string]staff.Restriction
	campaigns  map[campaign.ID]*lockedCampaign
	packets    map[packet.ID]*lockedPacket
}

// decide gives each claim its verdict, which holds once the writes have committed.
func decide(ctx context.Context, from source, claims []Claim) (*settling, error) {
	s := &settling{from: from, claims: claims, writes: &journal{records: make([]share, 0, len(claims)), credits: make(credits, 0, len(claims))}}
	s.Verdicts = make([]Verdict[Outcome], len(claims))
	return s, s.run(ctx)
}

// claimants lists the users who may win.
func (s *settling) claimants() []string {
	userIDs := make([]string, 0, len(s.claims))
	for i := range s.claims {
		switch claim := &s.claims[i]; claim.Kind {
		case Grab:
			userIDs = append(userIDs, claim.UserID)
		case Draw:
			userIDs = append(userIDs, claim.Draw.UserID)
		default:
		}
	}
	return userIDs
}

func (s *settling) run(ctx context.Context) (err error) {
	if s.restricted, err = s.from.restrictedUsers(ctx, s.claimants()); err != nil {
		return err
	}
	if err := s.lockCampaigns(ctx); err != nil {
		return err
	}
	if len(s.campaigns) > 0 {
		if err := s.decideCampaigns(ctx); err != nil {
			return err
		}
	}
	if err := s.lockPackets(ctx); err != nil {
		return err
	}
	s.applyCampaigns()
	if err := s.decidePackets(ctx); err != nil {
		return err
	}
	for _, p := range s.packets {
		s.writes.settled(p.Packet, p.before)
		s.Packets = append(s.Packets, p.Packet)
	}
	return nil
}
