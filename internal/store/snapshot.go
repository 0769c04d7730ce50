package store

import (
	"context"
	"database/sql"

	entsql "entgo.io/ent/dialect/sql"

	"hongbao/ent"
	entpacket "hongbao/ent/packet"
	"hongbao/ent/record"
	"hongbao/internal/packet"
)

// snapshotPage keeps a walk over any number of rows within a few megabytes.
const snapshotPage = 2000

// Snapshot is the whole database as of one instant, while servers go on writing.
type Snapshot struct {
	db  *DB
	tx  entsql.ExecQuerier
	Ent *ent.Client
}

// Snapshot lends read a snapshot for as long as it runs.
func (db *DB) Snapshot(ctx context.Context, read func(*Snapshot) error) error {
	return db.inTransaction(ctx, db.chores, func(s Session) error { return read(&Snapshot{db, s.tx, s.Ent()}) })
}

// KeepToIndexes is for queries that join by ranges of keys. Postgres takes each range for a ninth
// of the table, and may then have several workers compare every row with every range.
func (s *Snapshot) KeepToIndexes(ctx context.Context) error {
	if !s.db.isPostgres() {
		return nil
	}
	_, err := s.tx.ExecContext(ctx, `SET LOCAL enable_seqscan = off; SET LOCAL max_parallel_workers_per_gather = 0`)
	return err
}

// Query streams the rows of SQL that both dialects accept.
func (s *Snapshot) Query(ctx context.Context, text string, scan func(*sql.Rows) error, args ...any) error {
	rows, err := s.tx.QueryContext(ctx, s.db.rewrite.Replace(text), args...)
	if err != nil {
		return err
	}
	return scanAll(rows, scan)
}

// Packet finds a packet, or fails with ErrNoSuchPacket.
func (s *Snapshot) Packet(ctx context.Context, id packet.ID) (*packet.Packet, error) {
	row, err := s.Ent.Packet.Query().Where(entpacket.PublicID(string(id))).Only(ctx)
	if ent.IsNotFound(err) {
		return nil, packet.ErrNotFound
	} else if err != nil {
		return nil, err
	}
	return PacketFrom(row), nil
}

// EachPacket visits all packets in the order of their keys.
func (s *Snapshot) EachPacket(ctx context.Context, visit func(*packet.Packet) error) error {
	for after := int64(0); ; {
		rows, err := s.Ent.Packet.Query().Where(entpacket.IDGT(after)).Order(entpacket.ByID()).Limit(snapshotPage).All(ctx)
		if err != nil || len(rows) == 0 {
			return err
		}
		for _, row := range rows {
			if err := visit(PacketFrom(row)); err != nil {
				return err
			}
			after = row.ID
		}
	}
}

// RecordWalk reads the records table from front to back, a page at a time.
type RecordWalk struct {
	snapshot *Snapshot
	page     []*ent.Record
	lastPage bool
}

// WalkRecords starts a walk.
func (s *Snapshot) WalkRecords() *RecordWalk { return &RecordWalk{snapshot: s} }

// Each visits a packet's records by seat. Ask for packets in the order of their keys.
func (w *RecordWalk) Each(ctx context.Context, p *packet.Packet, visit func(*ent.Record) error) (err error) {
	for next, end := RecordKey(p.Key, 0), RecordKey(p.Key+1, 0); ; w.page = w.page[1:] {
		if len(w.page) == 0 && !w.lastPage {
			query := w.snapshot.Ent.Record.Query().Where(record.IDGTE(next)).Order(record.ByID())
			if w.page, err = query.Limit(snapshotPage).All(ctx); err != nil {
				return err
			}
			w.lastPage = len(w.page) < snapshotPage
		}
		if len(w.page) == 0 || w.page[0].ID >= end {
			return nil
		}
		if row := w.page[0]; row.ID >= next {
			next = row.ID + 1
			if err := visit(row); err != nil {
				return err
			}
		}
	}
}

// Row scans the one row of a query.
func (s *Snapshot) Row(ctx context.Context, text string, args []any, into ...any) error {
	return s.Query(ctx, text, func(rows *sql.Rows) error { return rows.Scan(into...) }, args...)
}
