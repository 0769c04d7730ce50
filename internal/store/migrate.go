package store

import (
	"context"
	"fmt"
	"io/fs"
	"strings"
	"sync"

	entsql "entgo.io/ent/dialect/sql"
	"github.com/pressly/goose/v3"
	"github.com/pressly/goose/v3/lock"

	"hongbao/ent"
	"hongbao/ent/migrations"
)

// Migrate brings the tables up to date and returns their version. Servers that
// start together take turns. A database newer than this binary is refused.
func (db *DB) Migrate(ctx context.Context) (int64, error) {
	provider, err := db.migrator()
	if err != nil {
		return 0, err
	}
	if _, err := provider.Up(ctx); err != nil {
		return 0, err
	}
	return checkVersion(ctx, provider)
}

// CheckVersion refuses tables that are not this binary's, and changes none.
func (db *DB) CheckVersion(ctx context.Context) error {
	provider, err := db.migrator()
	if err == nil {
		_, err = checkVersion(ctx, provider)
	}
	return err
}

func checkVersion(ctx context.Context, provider *goose.Provider) (int64, error) {
	stored, known, err := provider.GetVersions(ctx)
	switch {
	case err != nil:
		return 0, err
	case stored > known:
		return 0, fmt.Errorf("the database is at version %d, newer than this binary's %d: run a newer hongbao", stored, known)
	case stored < known:
		return 0, fmt.Errorf("the database is at version %d, older than this binary's %d: run `hongbao migrate`", stored, known)
	default:
		return stored, nil
	}
}

func (db *DB) migrator() (*goose.Provider, error) {
	files, err := fs.Sub(migrations.Files, db.dialect)
	if err != nil {
		return nil, err
	}
	options := []goose.ProviderOption{goose.WithTableName("hongbao_migrations")}
	if db.isPostgres() {
		locker, err := lock.NewPostgresSessionLocker(lock.WithLockTimeout(1, 600)) // each second, for ten minutes
		if err != nil {
			return nil, err
		}
		options = append(options, goose.WithSessionLocker(locker))
	}
	return goose.NewProvider(goose.Dialect(db.dialect), db.chores, files, options...)
}

// planning takes Drift one at a time: Ent writes to its global description of the tables.
var planning sync.Mutex

// Drift is the SQL that would turn the tables into those of ent/schema. It is
// empty when the migrations are complete.
func (db *DB) Drift(ctx context.Context) (string, error) {
	planning.Lock()
	defer planning.Unlock()
	var statements strings.Builder
	client := ent.NewClient(ent.Driver(entsql.OpenDB(db.dialect, db.chores)))
	if err := client.Schema.WriteTo(ctx, &statements); err != nil {
		return "", err
	}
	var drift strings.Builder
	for line := range strings.Lines(statements.String()) {
		if !strings.HasPrefix(line, "PRAGMA") && line != "BEGIN;\n" && line != "COMMIT;\n" {
			drift.WriteString(line)
		}
	}
	return drift.String(), nil
}
