// Command draft writes the next migration for both databases: what ent/schema
// has and the existing migrations lack. Run it from the repository's root, and
// read what it wrote.
//
//	go run ./ent/migrations/draft add_theme
package main

import (
	"context"
	"errors"
	"fmt"
	"log"
	"os"
	"path/filepath"

	"entgo.io/ent/dialect"

	"hongbao/internal/store"
	"hongbao/internal/testenv"
)

func main() {
	if len(os.Args) != 2 {
		log.Fatal("usage: go run ./ent/migrations/draft NAME")
	}
	if err := draftBoth(context.Background(), os.Args[1]); err != nil {
		log.Fatal(err)
	}
}

func draftBoth(ctx context.Context, name string) error {
	postgres, err := testenv.StartPostgres()
	if err != nil {
		return err
	}
	defer postgres.Close()
	url, err := postgres.NewDatabase()
	if err != nil {
		return err
	}
	scratch, err := os.MkdirTemp("", "hongbao-draft")
	if err != nil {
		return err
	}
	return errors.Join(
		draft(ctx, dialect.Postgres, name, store.OpenPostgres, url),
		draft(ctx, dialect.SQLite, name, store.OpenSQLite, filepath.Join(scratch, "draft.db")),
		os.RemoveAll(scratch),
	)
}

func draft(ctx context.Context, dialectName, name string, open func(string) (*store.DB, error), address string) error {
	db, err := open(address)
	if err != nil {
		return err
	}
	defer func() { _ = db.Close() }()
	version, err := db.Migrate(ctx)
	if err != nil {
		return err
	}
	drift, err := db.Drift(ctx)
	if err != nil {
		return err
	}
	path := filepath.Join("ent", "migrations", dialectName, fmt.Sprintf("%05d_%s.sql", version+1, name))
	fmt.Println(path)
	return os.WriteFile(path, []byte("-- +goose Up\n"+drift), 0o644)
}
