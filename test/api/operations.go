package api

import (
	"context"
	"errors"
)

// maxPages stops a listing whose cursor does not advance.
const maxPages = 10_000

// Send calls sendPacket.
func (c Client) Send(ctx context.Context, input SendInput) (Packet, error) {
	const query = `mutation($input: SendPacketInput!) { result: sendPacket(input: $input) { ` + PacketFields + ` } }`
	return Field[Packet](ctx, c, query, Vars{"input": input})
}

// Grab calls grabPacket.
func (c Client) Grab(ctx context.Context, input GrabInput) (GrabResult, error) {
	const query = `mutation($input: GrabPacketInput!) { result: grabPacket(input: $input) { ` + GrabFields + ` } }`
	return Field[GrabResult](ctx, c, query, Vars{"input": input})
}

// GrabMany calls grabPackets. A grab that failed is nil, and the others are returned with its error.
func (c Client) GrabMany(ctx context.Context, inputs []GrabInput) ([]*GrabResult, error) {
	const query = `mutation($inputs: [GrabPacketInput!]!) { result: grabPackets(inputs: $inputs) { ` + GrabFields + ` } }`
	return Field[[]*GrabResult](ctx, c, query, Vars{"inputs": inputs})
}

// Cancel calls cancelPacket.
func (c Client) Cancel(ctx context.Context, packetID string) (Packet, error) {
	const query = `mutation($id: ID!) { result: cancelPacket(id: $id) { ` + PacketFields + ` } }`
	return Field[Packet](ctx, c, query, Vars{"id": packetID})
}

// Deposit calls deposit.
func (c Client) Deposit(ctx context.Context, input TransferInput) (Entry, error) {
	const query = `mutation($input: TransferInput!) { result: deposit(input: $input) { ` + EntryFields + ` } }`
	return Field[Entry](ctx, c, query, Vars{"input": input})
}

// Withdraw calls withdraw.
func (c Client) Withdraw(ctx context.Context, input TransferInput) (Entry, error) {
	const query = `mutation($input: TransferInput!) { result: withdraw(input: $input) { ` + EntryFields + ` } }`
	return Field[Entry](ctx, c, query, Vars{"input": input})
}

// Balance returns what a user has in one currency.
func (c Client) Balance(ctx context.Context, userID, currency string) (int64, error) {
	const query = `query($user: ID, $currency: String!) { result: wallet(userId: $user, currency: $currency) { balance } }`
	wallet, err := Field[struct{ Balance int64 }](ctx, c, query, Vars{"user": userID, "currency": currency})
	return wallet.Balance, err
}

// Packet returns a packet, or nil if the caller cannot see one with this id.
func (c Client) Packet(ctx context.Context, id string) (*Packet, error) {
	const query = `query($id: ID!) { result: packet(id: $id) { ` + PacketFields + ` } }`
	return Field[*Packet](ctx, c, query, Vars{"id": id})
}

// PacketsSentBy returns all of a sender's packets, newest first.
func (c Client) PacketsSentBy(ctx context.Context, senderID string) ([]Packet, error) {
	const query = `query($sender: ID, $after: String) {
		result: packets(filter: {senderId: $sender}, first: 500, after: $after) { nodes { ` + PacketFields + ` } ` + pageInfo + ` } }`
	packets, _, err := readPages("", func(after *string) (page[Packet], error) {
		return Field[page[Packet]](ctx, c, query, Vars{"sender": senderID, "after": after})
	})
	return packets, err
}

// Records returns all of a packet's records, in the order grabbed.
func (c Client) Records(ctx context.Context, packetID string) ([]Record, error) {
	const query = `query($id: ID!, $after: String) { result: packet(id: $id) {
		page: records(first: 1000, after: $after) { nodes { ` + RecordFields + ` } ` + pageInfo + ` } } }`
	return readNestedPages[Record](ctx, c, query, Vars{"id": packetID})
}

// Record returns a record, which has no ID if the caller cannot see one with this id.
func (c Client) Record(ctx context.Context, id string) (Record, error) {
	return Field[Record](ctx, c, `query($id: ID!) { result: record(id: $id) { `+RecordFields+` } }`, Vars{"id": id})
}

// Entries returns every movement of a wallet, newest first.
func (c Client) Entries(ctx context.Context, userID, currency string) ([]Entry, error) {
	const query = `query($user: ID, $currency: String!, $after: String) { result: wallet(userId: $user, currency: $currency) {
		page: entries(first: 1000, after: $after) { nodes { ` + EntryFields + ` } ` + pageInfo + ` } } }`
	return readNestedPages[Entry](ctx, c, query, Vars{"user": userID, "currency": currency})
}

// Events returns all events after a cursor, which is empty for the start, and the cursor to go on from.
// With an error it returns what it had read until then.
func (c Client) Events(ctx context.Context, cursor string) ([]Event, string, error) {
	const query = `query($after: String) { result: events(first: 1000, after: $after) { nodes { ` + EventFields + ` } ` + pageInfo + ` } }`
	return readPages(cursor, func(after *string) (page[Event], error) {
		return Field[page[Event]](ctx, c, query, Vars{"after": after})
	})
}

const pageInfo = `pageInfo { hasNextPage endCursor }`

type page[T any] struct {
	Nodes    []T
	PageInfo struct {
		HasNextPage bool
		EndCursor   string
	}
}

// readNestedPages reads a connection that has the alias "page" under the root field.
func readNestedPages[T any](ctx context.Context, c Client, query string, vars Vars) ([]T, error) {
	nodes, _, err := readPages("", func(after *string) (page[T], error) {
		vars["after"] = after
		parent, err := Field[struct{ Page page[T] }](ctx, c, query, vars)
		return parent.Page, err
	})
	return nodes, err
}

func readPages[T any](cursor string, read func(after *string) (page[T], error)) ([]T, string, error) {
	var nodes []T
	for range maxPages {
		var after *string
		if cursor != "" {
			after = &cursor
		}
		next, err := read(after)
		if err != nil {
			return nodes, cursor, err
		}
		nodes, cursor = append(nodes, next.Nodes...), next.PageInfo.EndCursor
		if !next.PageInfo.HasNextPage {
			return nodes, cursor, nil
		}
	}
	return nodes, cursor, errors.New("the pages never end")
}
