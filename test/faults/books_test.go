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
	packets map[string]*packetBook
	wallets map[string]*walletBook
}

type packetBook struct {
	api.Packet
	records []api.Record
}

type walletBook struct {
	balance int64
	entries []api.Entry
}

// readBooks reads the packets of everyone who tried to send, and the wallets of everyone in the log.
func readBooks(ctx context.Context, c *clients) (*books, error) {
	b := &books{packets: map[string]*packetBook{}, wallets: map[string]*walletBook{}}
	for _, send := range c.history.sends {
		b.wallets[send.input.SenderID] = &walletBook{}
	}
	for _, sender := range slices.Collect(maps.Keys(b.wallets)) {
		var sent []api.Packet
		err := c.read(ctx, func(client api.Client) (err error) {
			sent, err = client.PacketsSentBy(ctx, sender)
			return err
		})
		if err != nil {
			return nil, err
		}
		for _, packet := range sent {
			b.packets[packet.ID] = &packetBook{Packet: packet}
		}
	}
	for _, transfer := range slices.Concat(c.history.deposits, c.history.withdrawals) {
		b.wallets[transfer.input.UserID] = &walletBook{}
	}
	for _, grab := range c.history.grabs {
		b.wallets[grab.input.UserID] = &walletBook{}
	}

	var readers errgroup.Group
	readers.SetLimit(concurrentReads)
	read := func(query func(api.Client) error) { readers.Go(func() error { return c.read(ctx, query) }) }
	for id, packet := range b.packets {
		read(func(client api.Client) (err error) {
			packet.records, err = client.Records(ctx, id)
			return err
		})
	}
	for user, wallet := range b.wallets {
		read(func(client api.Client) error {
			var balanceErr, entriesErr error
			wallet.balance, balanceErr = client.Balance(ctx, user, currency)
			wallet.entries, entriesErr = client.Entries(ctx, user, currency)
			return errors.Join(balanceErr, entriesErr)
		})
	}
	return b, readers.Wait()
}

// read repeats a query until it is answered.
func (c *clients) read(ctx context.Context, query func(api.Client) error) error {
	return c.persist(ctx, 0, serviceToken, func(client api.Client, _ int) error { return query(client) })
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
