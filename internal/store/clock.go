package store

import (
	"context"
	"database/sql"
	"hash/fnv"
	"sync/atomic"
	"time"

	"golang.org/x/sync/singleflight"
)

// Reading is the database's clock, and which incarnation of the database told it.
//
// An incarnation is one run of one database. A restart, a failover or a restore
// starts another, and a copy has its own. Within one, committed data never goes back.
type Reading struct {
	Now         time.Time
	Incarnation uint64
}

// clock is what a server knows of the database's clock and incarnation.
type clock struct {
	lead        atomic.Int64 // of the database's clock over ours, in nanoseconds
	shift       atomic.Int64
	incarnation atomic.Pointer[incarnation] // nil before the first reading
	syncing     singleflight.Group
}

type incarnation struct {
	text string // as the database tells it
	hash uint64
}

// Now is the time by the database's clock, which all servers go by, without asking it.
func (db *DB) Now() time.Time { return time.Now().Add(time.Duration(db.clock.lead.Load())) }

// Incarnation is that of the last reading. What was read from another may have been undone.
func (db *DB) Incarnation() uint64 {
	if last := db.clock.incarnation.Load(); last != nil {
		return last.hash
	}
	return 0
}

// ShiftClock moves the database's clock as this DB reads it. It is for tests.
func (db *DB) ShiftClock(by time.Duration) {
	db.clock.shift.Add(int64(by))
	db.clock.lead.Add(int64(by))
}

// Sync brings Now, Incarnation and KnownHorizon up to date. Callers share one reading, since
// anyone may ask for it through /readyz.
func (db *DB) Sync(ctx context.Context) error {
	_, err := await(ctx, func(ctx context.Context) (none struct{}, err error) {
		_, err, _ = db.clock.syncing.Do("", func() (any, error) { return nil, db.sync(ctx) })
		return none, err
	})
	return err
}

// sync corrects the lead by as little as the reading demands, so a slow answer leaves it alone.
func (db *DB) sync(ctx context.Context) error {
	asked := time.Now()
	reading, err := db.Reader().Clock(ctx)
	if err != nil {
		return err
	}
	least, most := time.Until(reading.Now), reading.Now.Sub(asked)
	db.clock.lead.Store(min(max(db.clock.lead.Load(), int64(least)), int64(most)))
	_, err = db.syncHorizon(ctx)
	return err
}

// readingColumns are what a rawReading scans.
const readingColumns = `now_us(), (SELECT incarnation('hongbao.packets'))`

type rawReading struct {
	micros      int64
	incarnation string
}

// readings takes the latest reading of a statement's rows, which may have waited for locks in turn.
type readings struct{ latest rawReading }

// scan reads a row that ends in the readingColumns.
func (r *readings) scan(rows *sql.Rows, columns ...any) error {
	var micros int64
	err := rows.Scan(append(columns, &micros, &r.latest.incarnation)...)
	r.latest.micros = max(r.latest.micros, micros)
	return err
}

// note takes in what a statement has read.
func (db *DB) note(raw rawReading) Reading {
	hash := fnv.New64a()
	_, _ = hash.Write([]byte(raw.incarnation))
	db.clock.incarnation.Store(&incarnation{raw.incarnation, hash.Sum64()})
	return Reading{time.UnixMicro(raw.micros).Add(time.Duration(db.clock.shift.Load())), hash.Sum64()}
}

var selectReading = NewStatement(`SELECT `+readingColumns+` FROM {rows}`, Bool("once", func(struct{}) bool { return true }))

// Clock reads the database's clock.
func (s Session) Clock(ctx context.Context) (Reading, error) {
	var clock readings
	err := s.Query(ctx, selectReading.With([]struct{}{{}}), func(rows *sql.Rows) error { return clock.scan(rows) })
	if err != nil {
		return Reading{}, err
	}
	return s.db.note(clock.latest), nil
}
