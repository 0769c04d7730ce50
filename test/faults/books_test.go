package faults

import (
	"context"
	"errors"
	"maps"
	"slices"

	"golang.org/x/sync/errgroup"

	"hongbao/test/api"
)

const concurrentReads = 4

// books are what the public API shows once the clients have stopped.
type books struct {
	packets   map[string]*packetBook
	wallets   map[account]*walletBook
	campaigns map[string]*campaignBook
	rounds    map[string]*roundBook
	prizes    map[string]*prizeBook
	aliases   aliases
	// What is from before the clients began is left out of the above.
	past *past
	// kept is the packets of the past that are still listed.
	kept map[string]bool
}

type packetBook struct {
	api.Packet
	records []api.Record
	prize   *prizeBook // Nil unless the packet is a prize's stock.
	// revocations has the first answer for each record. The API does not list them, so these come from the log.
	revocations map[string]revokeCall
}

// isRestock knows one by its having no request of its own.
func (p *packetBook) isRestock() bool { return p.prize != nil && p.IdempotencyKey == "" }

type account struct{ userID, currency string }

type walletBook struct {
	balance int64
	entries []api.Entry
}

type campaignBook struct {
	api.Campaign
	rounds []*roundBook
}

type roundBook struct {
	api.Round
	campaign *campaignBook
	prizes   []*prizeBook
}

type prizeBook struct {
	api.Prize
	round *roundBook
	wins  []api.Win
	stock []*packetBook // Oldest first.
}

// readBooks reads all campaigns, the packets of everyone who tried to send, and the wallets of everyone in the log.
func readBooks(ctx context.Context, c *clients, past *past) (_ *books, err error) {
	b := &books{
		packets: map[string]*packetBook{}, wallets: map[account]*walletBook{},
		campaigns: map[string]*campaignBook{}, rounds: map[string]*roundBook{}, prizes: map[string]*prizeBook{},
		past: past, kept: map[string]bool{},
	}
	if b.aliases, err = readAliases(ctx, c); err != nil {
		return nil, err
	}
	if err := b.listCampaigns(ctx, c); err != nil {
		return nil, err
	}
	if err := b.listPackets(ctx, c); err != nil {
		return nil, err
	}
	b.listWallets(&c.history)
	b.addRevocations(c.history.revocations)

	var readers errgroup.Group
	readers.SetLimit(concurrentReads)
	read := func(query func(api.Client) error) { readers.Go(func() error { return c.read(ctx, query) }) }
	for id, packet := range b.packets {
		read(func(client api.Client) (err error) {
			packet.records, err = client.Records(ctx, id)
			return err
		})
	}
	for id, prize := range b.prizes {
		read(func(client api.Client) (err error) {
			prize.wins, err = client.PrizeRecords(ctx, id)
			return err
		})
	}
	for owner, wallet := range b.wallets {
		read(func(client api.Client) error {
			var balanceErr, entriesErr error
			wallet.balance, balanceErr = client.Balance(ctx, owner.userID, owner.currency)
			wallet.entries, entriesErr = client.Entries(ctx, owner.userID, owner.currency)
			wallet.entries = slices.DeleteFunc(wallet.entries, func(e api.Entry) bool { return e.CreatedAt.Before(past.until) })
			return errors.Join(balanceErr, entriesErr)
		})
	}
	return b, readers.Wait()
}

func (b *books) listCampaigns(ctx context.Context, c *clients) error {
	listed, err := fetch(ctx, c, func(client api.Client) ([]api.Ref, error) { return client.CampaignRefs(ctx) })
	if err != nil {
		return err
	}
	for _, ref := range listed {
		if b.past.campaigns[ref.ID] {
			continue
		}
		whole, err := c.campaign(ctx, ref.ID)
		if err != nil {
			return err
		}
		campaign := &campaignBook{Campaign: whole}
		b.campaigns[campaign.ID] = campaign
		for _, r := range whole.Rounds.Nodes {
			round := &roundBook{Round: r, campaign: campaign}
			b.rounds[r.ID], campaign.rounds = round, append(campaign.rounds, round)
			for _, p := range r.Prizes {
				prize := &prizeBook{Prize: p, round: round}
				b.prizes[p.ID], round.prizes = prize, append(round.prizes, prize)
			}
		}
	}
	return nil
}

// listPackets knows a prize's packets by their greeting, which is the prize's name. No two prizes share one.
func (b *books) listPackets(ctx context.Context, c *clients) error {
	senders, prizes := map[string]bool{}, map[string]*prizeBook{}
	maps.Copy(senders, b.past.senders)
	for _, send := range c.history.sends {
		senders[b.aliases.shown(send.input.SenderID)] = true
	}
	for _, creation := range c.history.creations {
		senders[creation.input.SenderID] = true
	}
	for _, prize := range b.prizes {
		prizes[prize.Name] = prize
	}
	for sender := range senders {
		sent, err := fetch(ctx, c, func(client api.Client) ([]api.Packet, error) { return client.PacketsSentBy(ctx, sender) })
		if err != nil {
			return err
		}
		for _, p := range slices.Backward(sent) {
			if p.CreatedAt.Before(b.past.until) {
				b.kept[p.ID] = true
				continue
			}
			packet := &packetBook{Packet: p, prize: prizes[p.Greeting]}
			b.packets[p.ID] = packet
			if packet.prize != nil {
				packet.prize.stock = append(packet.prize.stock, packet)
			}
		}
	}
	return nil
}

func (b *books) listWallets(h *history) {
	accounts := map[account]bool{}
	for _, packet := range b.packets {
		accounts[account{packet.SenderID, packet.Currency}] = true
	}
	for _, transfer := range slices.Concat(h.deposits, h.withdrawals) {
		accounts[account{transfer.input.UserID, transfer.input.Currency}] = true
	}
	for _, tip := range h.tips {
		accounts[account{tip.input.SenderID, tip.input.Currency}] = true
		accounts[account{tip.input.UserID, tip.input.Currency}] = true
	}
	for packetID := range h.grabs {
		for _, grab := range h.grabsOf(packetID) {
			accounts[account{grab.input.UserID, currency}] = true
		}
	}
	for _, draw := range h.draws {
		accounts[account{draw.input.UserID, currency}] = true
		accounts[account{draw.input.UserID, coupon}] = true
	}
	for owner := range accounts {
		b.wallets[account{b.aliases.shown(owner.userID), owner.currency}] = &walletBook{}
	}
}

func (b *books) addRevocations(revocations []revokeCall) {
	for _, c := range slices.Backward(revocations) {
		if packet := b.packets[c.answer.Record.Packet.ID]; packet != nil && c.err == nil {
			if packet.revocations == nil {
				packet.revocations = map[string]revokeCall{}
			}
			packet.revocations[c.input.RecordID] = c
		}
	}
}

// fetch is read for a query with one result.
func fetch[T any](ctx context.Context, c *clients, query func(api.Client) (T, error)) (result T, err error) {
	err = c.read(ctx, func(client api.Client) (err error) {
		result, err = query(client)
		return err
	})
	return result, err
}

// read repeats a query until it is answered.
func (c *clients) read(ctx context.Context, query func(api.Client) error) error {
	return c.persist(ctx, patience, 0, serviceToken, func(client api.Client, _ int) error { return query(client) })
}

func (p *packetBook) recordOf(userID string) *api.Record {
	i := slices.IndexFunc(p.records, func(r api.Record) bool { return r.UserID == userID })
	if i < 0 {
		return nil
	}
	return &p.records[i]
}

func progressOf(p api.Packet) api.Progress {
	return api.Progress{ID: p.ID, Version: p.Version, State: p.State, RemainingCount: p.RemainingCount, RemainingAmount: p.RemainingAmount}
}

func sumOf(records []api.Record) (sum int64) {
	for _, record := range records {
		sum += record.Amount
	}
	return sum
}
