package store

import (
	"context"
	"database/sql"
	"fmt"
	"math"
	"strings"

	"hongbao/internal/campaign"
	"hongbao/internal/packet"
	"hongbao/internal/paging"
)

// Board is a leaderboard that is asked for: of a campaign's wins, or else of a group's packets.
type Board struct {
	GroupID    string
	CampaignID campaign.ID
	By         packet.Ranking
	Currency   string
	Period     *paging.Period
	// WithPrivate counts the records of packets with privateRecords too.
	WithPrivate bool
	Size        int
}

// In these, $1 is the group or the start of the prizes' ids, $2 the currency, $3 and $4 the period, and $5 the size.
// The currency is inside a CASE, and the states are stated, for the reasons that matchFilter and anyState give.
const (
	ofGroup    = `group_id = $1 AND prize_id IS NULL AND state IN ('SCHEDULED', 'OPEN', 'SOLD_OUT', 'EXPIRED', 'CANCELLED')`
	ofCampaign = `prize_id BETWEEN $1 AND $1 || '` + afterDigits + `'`
	inCurrency = ` AND CASE WHEN currency = $2 THEN true ELSE false END`

	rankSenders = `SELECT sender_id, sum(total_amount) FROM hongbao.packets WHERE ` + ofGroup + inCurrency + `
		AND created_us >= $3 AND created_us < $4 GROUP BY sender_id ORDER BY 2 DESC, 1 LIMIT $5`

	// rankWinners takes the packets' condition, the value, and the first and last seat that count.
	rankWinners = `
		WITH played AS MATERIALIZED (
			SELECT id * %[5]d + %[3]s AS first_id, id * %[5]d + %[4]s AS last_id FROM hongbao.packets
			WHERE %[1]s` + inCurrency + ` AND (closed_us >= $3 OR closed_us = 0) AND created_us < $4 AND grabbed_count > 0
		)
		SELECT user_id, %[2]s FROM played CROSS JOIN hongbao.records
		WHERE records.id BETWEEN first_id AND last_id AND grabbed_us >= $3 AND grabbed_us < $4
			AND NOT EXISTS (SELECT 1 FROM hongbao.revocations WHERE revocations.id = records.id)
		GROUP BY user_id ORDER BY 2 DESC, 1 LIMIT $5`

	leaderboardSettings = `SET LOCAL enable_seqscan = off; SET LOCAL enable_hashagg = off`
)

// groupByHash has Postgres bring each user's records together by sorting integers. For a million winners
// that is faster than a hash table, which takes 240 MB, and does not depend on how alike their ids are.
var groupByHash = strings.NewReplacer("GROUP BY user_id", "GROUP BY hashtext(user_id), user_id")

func (b Board) sql() (text, subject string) {
	packets, subject := ofGroup, b.GroupID
	if b.CampaignID != "" {
		packets, subject = ofCampaign, b.CampaignID.PrizePrefix()
	}
	if !b.WithPrivate {
		packets += ` AND NOT private_records`
	}
	switch b.By {
	case packet.BySentAmount:
		return rankSenders, subject
	case packet.ByBestLuckCount:
		return fmt.Sprintf(rankWinners, packets+` AND kind = 'LUCKY' AND grabbed_count = share_count`, "count(*)", "best_seat", "best_seat", 1<<seatBits), subject
	default:
		return fmt.Sprintf(rankWinners, packets, "sum(amount)", "0", "grabbed_count - 1", 1<<seatBits), subject
	}
}

// bounds starts a group's board at the horizon. A campaign is kept whole, whatever its age.
func (b Board) bounds(horizon Horizon) (since, until int64, err error) {
	if b.CampaignID == "" {
		b.Period, err = horizon.bound(b.Period, paging.Window{})
	}
	since, until = math.MinInt64, math.MaxInt64
	if b.Period != nil && b.Period.Since != nil {
		since = boundMicros(b.Period.Since)
	}
	if b.Period != nil && b.Period.Until != nil {
		until = boundMicros(b.Period.Until)
	}
	return since, until, err
}

// Leaderboard ranks users, highest first, and equals by their ids. Revoked records do not count.
func (db *DB) Leaderboard(ctx context.Context, b Board) ([]packet.Rank, error) {
	text, subject := b.sql()
	if db.isPostgres() {
		text = groupByHash.Replace(text)
	}
	return awaitKept(ctx, db, func(ctx context.Context, horizon Horizon) ([]packet.Rank, error) {
		since, until, err := b.bounds(horizon)
		if err != nil {
			return nil, err
		}
		ranks := []packet.Rank{}
		err = db.inTransaction(ctx, db.queries, func(tx Session) error {
			if db.isPostgres() {
				if _, err := tx.Run(ctx, leaderboardSettings); err != nil {
					return err
				}
			}
			rows, err := tx.tx.QueryContext(ctx, db.rewrite.Replace(text), subject, b.Currency, since, until, b.Size)
			if err != nil {
				return err
			}
			return scanAll(rows, func(rows *sql.Rows) error {
				var rank packet.Rank
				err := rows.Scan(&rank.UserID, &rank.Value)
				ranks = append(ranks, rank)
				return err
			})
		})
		return ranks, err
	})
}
