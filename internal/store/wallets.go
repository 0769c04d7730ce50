package store

import (
	"cmp"
	"context"
	"math"
	"slices"
	"time"

	"hongbao/ent"
	"hongbao/ent/entry"
	"hongbao/ent/record"
	"hongbao/ent/wallet"
	"hongbao/internal/packet"
)

// Wallets reads each account's wallet. One that never moved is empty.
func (db *DB) Wallets(ctx context.Context, accounts []packet.Account) ([]*packet.Wallet, error) {
	rows, err := db.client.Wallet.Query().Where(wallet.IDIn(mapped(accounts, packet.Account.Key)...)).All(ctx)
	balances := make(map[string]int64, len(rows))
	for _, row := range rows {
		balances[row.ID] = row.Balance
	}
	return mapped(accounts, func(account packet.Account) *packet.Wallet {
		return &packet.Wallet{Account: account, Balance: balances[account.Key()]}
	}), classify(err)
}

// A wallet's history merges two tables. In its cursors a record's key is moved
// below zero, so that the two kinds of key share one order.
const recordKeyShift = math.MinInt64

// Entries lists a wallet's movements, newest first.
func (db *DB) Entries(ctx context.Context, w *packet.Wallet, period *packet.Period, window packet.Window) (*packet.Page[packet.Entry], error) {
	recordWindow := window
	if after := window.After; after != nil {
		recordWindow.After = &packet.Cursor{AtMicros: after.AtMicros, Key: min(after.Key, -1) - recordKeyShift}
	}
	return await(ctx, func(ctx context.Context) (*packet.Page[packet.Entry], error) {
		entries, err := db.client.Entry.Query().
			Where(entry.UserID(w.UserID), entry.Currency(w.Currency), within(entry.FieldCreatedUs, period)).
			Modify(newestFirst(entry.FieldCreatedUs, window)).All(ctx)
		if err != nil {
			return nil, err
		}
		records, err := db.recordsOfUser(w.UserID, &w.Currency, period).Where(record.Credited(true)).
			Modify(newestFirst(record.FieldGrabbedUs, recordWindow)).All(ctx)
		if err != nil {
			return nil, err
		}
		packets, err := db.packetsByKey(ctx, append(
			mapped(entries, func(row *ent.Entry) int64 { return row.PacketKey }),
			mapped(records, func(row *ent.Record) int64 { return row.PacketKey })...))
		if err != nil {
			return nil, err
		}

		edges := mapped(entries, func(row *ent.Entry) packet.Edge[packet.Entry] {
			return edge(packet.EntryListing, row.CreatedUs, row.ID, EntryFrom(row, w, packets[row.PacketKey]))
		})
		for _, row := range records {
			p := packets[row.PacketKey]
			edges = append(edges, edge(packet.EntryListing, row.GrabbedUs, row.ID+recordKeyShift, &packet.Entry{
				ID: packet.GrabEntryID(RecordFrom(row, p)), Wallet: w, Kind: packet.GrabEntry, Amount: row.Amount, Packet: p,
				CreatedAt: time.UnixMicro(row.GrabbedUs),
			}))
		}
		slices.SortFunc(edges, func(a, b packet.Edge[packet.Entry]) int {
			return cmp.Or(cmp.Compare(b.Place.AtMicros, a.Place.AtMicros), cmp.Compare(b.Place.Key, a.Place.Key))
		})
		return packet.NewPage(window, edges), nil
	})
}
