package store

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"strings"
	"time"

	"hongbao/ent"
)

// Session runs Statements: in a transaction, or each by itself.
type Session struct {
	db *DB
	tx *sql.Tx // nil outside a transaction
}

// Reader is a session outside any transaction, for reads only: database/sql may
// run such a statement twice.
func (db *DB) Reader() Session { return Session{db: db} }

// Write runs one transaction. Nothing can cancel it, since lib/pq may report a
// cancelled COMMIT as done although the standby lacks it. After an UNAVAILABLE
// error it may or may not have committed.
func (db *DB) Write(ctx context.Context, write func(context.Context, Session) error) error {
	ctx = context.WithoutCancel(ctx)
	options := &sql.TxOptions{Isolation: sql.LevelReadCommitted}
	if !db.isPostgres() {
		options = nil
		db.soleWriter.Lock() // SQLite's own lock is polled for, in sleeps
		defer db.soleWriter.Unlock()
	}
	tx, err := db.batches.BeginTx(ctx, options)
	if err != nil {
		return classify(err)
	}
	if err := write(ctx, Session{db, tx}); err != nil {
		_ = tx.Rollback() // if this fails the connection is dropped, to the same effect
		return classify(err)
	}
	return classify(tx.Commit())
}

// Ent is Ent inside the session's transaction.
func (s Session) Ent() *ent.Client { return s.db.entOn(s.tx) }

// Now reads the database's clock.
func (s Session) Now(ctx context.Context) (time.Time, error) {
	stmt, err := s.prepare(ctx, selectNow)
	if err != nil {
		return time.Time{}, err
	}
	return scanTime(stmt.QueryRowContext(ctx))
}

// Exec runs statements that do not read each other's writes. On Postgres they
// share one round trip.
func (s Session) Exec(ctx context.Context, statements ...Bound) error {
	var parts []string
	var arrays []any
	for _, statement := range statements {
		switch {
		case statement.size() == 0:
		case s.db.isPostgres():
			parts = append(parts, fmt.Sprintf("part%d AS (%s)", len(parts), statement.postgres(len(arrays))))
			arrays = append(arrays, statement.arrays()...)
		default:
			err := s.eachRow(ctx, statement, func(stmt *sql.Stmt, values []any) error {
				_, err := stmt.ExecContext(ctx, values...)
				return err
			})
			if err != nil {
				return err
			}
		}
	}
	if len(parts) == 0 {
		return nil
	}
	stmt, err := s.prepare(ctx, "WITH "+strings.Join(parts, ", ")+" SELECT 1")
	if err == nil {
		_, err = stmt.ExecContext(ctx, arrays...)
	}
	return err
}

// Query runs a statement and calls scan for each row that it returns.
func (s Session) Query(ctx context.Context, statement Bound, scan func(*sql.Rows) error) error {
	query := func(stmt *sql.Stmt, values []any) error {
		rows, err := stmt.QueryContext(ctx, values...)
		if err != nil {
			return err
		}
		return scanAll(rows, scan)
	}
	if statement.size() == 0 {
		return nil
	}
	if !s.db.isPostgres() {
		return classify(s.eachRow(ctx, statement, query))
	}
	stmt, err := s.prepare(ctx, statement.postgres(0))
	if err == nil {
		err = query(stmt, statement.arrays())
	}
	return classify(err)
}

func (s Session) eachRow(ctx context.Context, statement Bound, run func(*sql.Stmt, []any) error) error {
	stmt, err := s.prepare(ctx, statement.sqlite())
	for i := 0; err == nil && i < statement.size(); i++ {
		err = run(stmt, statement.row(i))
	}
	return err
}

func (s Session) prepare(ctx context.Context, text string) (*sql.Stmt, error) {
	cached, known := s.db.prepared.Load(text)
	if !known {
		fresh, err := s.db.batches.PrepareContext(ctx, s.db.rewrite.Replace(text))
		if err != nil {
			return nil, err
		}
		if cached, known = s.db.prepared.LoadOrStore(text, fresh); known {
			_ = fresh.Close()
		}
	}
	stmt := cached.(*sql.Stmt)
	if s.tx != nil {
		stmt = s.tx.StmtContext(ctx, stmt)
	}
	return stmt, nil
}

func scanAll(rows *sql.Rows, scan func(*sql.Rows) error) error {
	for rows.Next() {
		if err := scan(rows); err != nil {
			return errors.Join(err, rows.Close())
		}
	}
	return errors.Join(rows.Err(), rows.Close())
}
