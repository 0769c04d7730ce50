package main

import (
	"context"
	"database/sql"
	"errors"

	"hongbao/bench/rival/graph"
)

// One statement, so that the packet's row is never locked across a round trip. The share is drawn
// between 1 and twice the remaining mean; the last one takes what is left.
const grabUnderRowLock = `
WITH earlier AS (SELECT seat, amount FROM records WHERE packet_id = $1 AND user_id = $2),
taken AS (
	UPDATE packets SET (grabbed_count, grabbed_amount, last_share) = (
		SELECT grabbed_count + 1, grabbed_amount + share, share FROM (
			SELECT CASE count - grabbed_count WHEN 1 THEN total - grabbed_amount
				ELSE 1 + floor(random() * 2 * ((total - grabbed_amount) / (count - grabbed_count) - 1))::bigint
			END AS share) AS drawn)
	WHERE id = $1 AND grabbed_count < count AND NOT EXISTS (SELECT FROM earlier)
	RETURNING grabbed_count - 1 AS seat, last_share AS amount),
recorded AS (` + insertRecords + `SELECT $1, seat, $2, amount FROM taken),
credited AS (INSERT INTO wallets SELECT $2, amount FROM taken` + addToBalance + `)
SELECT 'GRABBED', seat, amount FROM taken UNION ALL SELECT 'ALREADY_GRABBED', seat, amount FROM earlier`

// rowLock uses Postgres alone: grabs take turns on the packet's row.
type rowLock struct {
	*database
	statement *sql.Stmt
}

func newRowLock(ctx context.Context, db *database) (rowLock, error) {
	statement, err := db.pool.PrepareContext(ctx, grabUnderRowLock)
	return rowLock{db, statement}, err
}

func (r rowLock) grab(ctx context.Context, packetID, user string) (outcome, error) {
	var status string
	var won share
	err := r.statement.QueryRowContext(context.WithoutCancel(ctx), packetID, user).Scan(&status, &won.seat, &won.amount)
	if errors.Is(err, sql.ErrNoRows) {
		return soldOut, nil
	}
	return outcome{graph.GrabStatus(status), won}, err
}
