package api

import (
	"context"
	"time"
)

// TipInput is the schema's TipInput.
type TipInput struct {
	UserID         string `json:"userId"`
	Amount         int64  `json:"amount"`
	Currency       string `json:"currency,omitzero"`
	Greeting       string `json:"greeting,omitzero"`
	SenderID       string `json:"senderId,omitzero"`
	IdempotencyKey string `json:"idempotencyKey"`
}

// RevokeInput is the schema's RevokeRecordInput.
type RevokeInput struct {
	RecordID string `json:"recordId"`
	Reason   string `json:"reason"`
	Restock  bool   `json:"restock,omitzero"`
}

// Revocation is the schema's Revocation.
type Revocation struct {
	Record          RevokedRecord
	RecoveredAmount int64
	Restocked       bool
}

// RevokedRecord is a Record that was taken back.
type RevokedRecord struct {
	Record

	RevokedAt time.Time
	Packet    Ref
}

// User is the schema's User.
type User struct {
	ID          string
	Blocked     bool
	BlockReason string
}

// SendLimits is the schema's SendLimits and SendLimitsInput. Zero is no cap.
type SendLimits struct {
	Currency  string `json:"currency"`
	MaxAtOnce int64  `json:"maxAtOnce,omitzero"`
	MaxPerDay int64  `json:"maxPerDay,omitzero"`
	TimeZone  string `json:"timeZone,omitzero"`
}

// Tip calls tip.
func (c Client) Tip(ctx context.Context, input TipInput) (Entry, error) {
	return Field[Entry](ctx, c, `mutation($input: TipInput!) { result: tip(input: $input) { `+EntryFields+` } }`, Vars{"input": input})
}

// Revoke calls revokeRecord.
func (c Client) Revoke(ctx context.Context, input RevokeInput) (Revocation, error) {
	const query = `mutation($input: RevokeRecordInput!) { result: revokeRecord(input: $input) {
		record { ` + RecordFields + ` revokedAt packet { id } } recoveredAmount restocked } }`
	return Field[Revocation](ctx, c, query, Vars{"input": input})
}

// Block calls blockUser.
func (c Client) Block(ctx context.Context, userID, reason string) (User, error) {
	const query = `mutation($id: ID!, $reason: String!) { result: blockUser(id: $id, reason: $reason) { id blocked blockReason } }`
	return Field[User](ctx, c, query, Vars{"id": userID, "reason": reason})
}

// Unblock calls unblockUser.
func (c Client) Unblock(ctx context.Context, userID string) (User, error) {
	return Field[User](ctx, c, `mutation($id: ID!) { result: unblockUser(id: $id) { id blocked blockReason } }`, Vars{"id": userID})
}

// SetSendLimits calls setSendLimits.
func (c Client) SetSendLimits(ctx context.Context, input SendLimits) (SendLimits, error) {
	const query = `mutation($input: SendLimitsInput!) { result: setSendLimits(input: $input) { currency maxAtOnce maxPerDay timeZone } }`
	return Field[SendLimits](ctx, c, query, Vars{"input": input})
}

// Erase calls eraseUser.
func (c Client) Erase(ctx context.Context, userID string) (bool, error) {
	return Field[bool](ctx, c, `mutation($id: ID!) { result: eraseUser(id: $id) }`, Vars{"id": userID})
}

// Summary is the schema's Summary, without the best luck.
type Summary struct {
	SentCount, GrabbedCount                   int
	SentAmount, RefundedAmount, GrabbedAmount int64
}

// Summary returns a user's totals for all time.
func (c Client) Summary(ctx context.Context, userID, currency string) (Summary, error) {
	const query = `query($user: ID, $currency: String!) {
		result: summary(userId: $user, currency: $currency) { sentCount grabbedCount sentAmount refundedAmount grabbedAmount } }`
	return Field[Summary](ctx, c, query, Vars{"user": userID, "currency": currency})
}
