package store

import (
	"context"
	"database/sql"
	"time"

	entsql "entgo.io/ent/dialect/sql"

	"hongbao/ent/event"
	"hongbao/internal/packet"
	"hongbao/internal/staff"
)

// One answer reads about this many rows of events, and this many records.
const (
	activityRuns = 5_000
	activityWins = 50_000
)

// Records have no index by time, which every grab would write. Events have, and a run of grabs is a range of records.
var sumActivity = `
	SELECT step, sum(run_length), coalesce(sum(amount), 0) FROM (
		SELECT occurred_us / $1 AS step, run_length,
			CASE WHEN (SELECT currency FROM hongbao.packets WHERE packets.id BETWEEN e.packet_key AND e.packet_key) = $2 THEN (
				SELECT sum(amount) FROM hongbao.records
				WHERE records.id BETWEEN ` + firstOfRun + ` AND ` + firstOfRun + ` + e.run_length - 1
			) END AS amount
		FROM hongbao.events AS e WHERE occurred_us >= $3 AND occurred_us < $4 AND kind = '` + string(packet.GrabbedEvent) + `'
	) AS runs GROUP BY step ORDER BY step`

var firstOfRun = FirstRecordKeySQL("e.packet_key") + " + e.first_seat"

// Activity adds up the wins from since up to until, in steps. If they are too many, it counts only the latest.
func (db *DB) Activity(ctx context.Context, since, until time.Time, step time.Duration, currency string) (*staff.Activity, error) {
	return await(ctx, func(ctx context.Context) (*staff.Activity, error) {
		from, err := db.countableSince(ctx, since.UnixMicro(), until.UnixMicro())
		if err != nil {
			return nil, err
		}
		activity := &staff.Activity{CountedSince: time.UnixMicro(from)}
		// A transaction turns JIT off. Postgres expects long runs, and would spend most of the time compiling.
		return activity, db.inTransaction(ctx, db.queries, func(tx Session) error {
			rows, err := tx.tx.QueryContext(ctx, db.rewrite.Replace(sumActivity), step.Microseconds(), currency, from, until.UnixMicro())
			if err != nil {
				return err
			}
			return scanAll(rows, func(rows *sql.Rows) error {
				var number int64
				var won staff.ActivityStep
				err := rows.Scan(&number, &won.WonCount, &won.WonAmount)
				won.StartsAt = time.UnixMicro(number * step.Microseconds())
				activity.Steps = append(activity.Steps, won)
				return err
			})
		})
	})
}

// countableSince is how far back one answer reaches. Events of the same instant stay together.
func (db *DB) countableSince(ctx context.Context, since, until int64) (int64, error) {
	runs, err := db.client.Event.Query().Where(event.OccurredUsGTE(since), event.OccurredUsLT(until)).
		Order(event.ByOccurredUs(entsql.OrderDesc())).Limit(activityRuns).
		Select(event.FieldOccurredUs, event.FieldRunLength).All(ctx)
	wins := 0
	for i, run := range runs {
		wins += run.RunLength
		if wins >= activityWins || i+1 == activityRuns {
			return run.OccurredUs, nil
		}
	}
	return since, err
}
