package store

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/lib/pq"
	"github.com/pressly/goose/v3/lock"
)

// ownSchema is where a new database gets its tables: apart from the host's, and
// from what is granted on public.
const ownSchema = "hongbao"

// Servers take turns under goose's lock id, which earlier releases hold too. One
// that stalls loses its turn.
var beginMigration = fmt.Sprintf(`BEGIN ISOLATION LEVEL READ COMMITTED;
	SET LOCAL statement_timeout = 0;
	SET LOCAL lock_timeout = '10min';
	SET LOCAL idle_in_transaction_session_timeout = '30s';
	SELECT pg_advisory_xact_lock(%d);`, lock.DefaultLockID) + durableCommit

// postgresSetup is what it takes to find and migrate the tables.
type postgresSetup struct {
	migrating, inspecting connector
	searchPath            string // the URL's, if it has one
}

// useSchema points all SQL at the schema. It comes before the DB is shared.
func (db *DB) useSchema(schema string) {
	if db.entSchema.Packet == schema {
		return
	}
	// Ent wants it named for each table. This way a new table cannot be forgotten.
	for _, table := range reflect.ValueOf(&db.entSchema).Elem().Fields() {
		table.SetString(schema)
	}
	db.rewrite = toPostgres(pq.QuoteIdentifier(schema) + ".")
	db.client = db.entOn(timeLimited{db.queries})
}

// inSchema finds the tables, and runs use in one transaction that has their schema as its search_path.
func (db *DB) inSchema(ctx context.Context, intent intent, use func(*sql.DB) error) error {
	source, end := db.setup.inspecting, "ROLLBACK"
	if intent == changing {
		source, end = db.setup.migrating, "COMMIT"
	}
	// goose and Ent take no sql.Tx, so the transaction poses as a database.
	tx := sql.OpenDB(&singleConnector{connector: source})
	tx.SetMaxOpenConns(1)
	defer func() { _ = tx.Close() }()
	if _, err := tx.ExecContext(ctx, source.begin); err != nil {
		return err
	}

	schema, err := findSchema(ctx, tx, db.setup.searchPath)
	if errors.Is(err, errNoTables) && intent == changing {
		schema, err = ownSchema, createOwnSchema(ctx, tx)
	}
	if err != nil {
		return err
	}
	if err := enterSchema(ctx, tx, schema); err != nil {
		return err
	}
	db.useSchema(schema)
	if err := use(tx); err != nil {
		return err
	}
	_, err = tx.ExecContext(ctx, end)
	return err
}

var errNoTables = errors.New("the database has none of Hongbao's tables: check its name, or run `hongbao migrate`")

// findSchema looks in the whole database, so that no change to search_path leads to a
// second ledger. The first release made one for each search_path, which still picks among several.
func findSchema(ctx context.Context, tx *sql.DB, searchPath string) (string, error) {
	if searchPath != "" {
		if err := setSearchPath(ctx, tx, searchPath); err != nil {
			return "", err
		}
	}
	var ledgers, path pq.StringArray
	err := tx.QueryRowContext(ctx, `SELECT current_schemas(false),
		ARRAY(SELECT schemaname FROM pg_catalog.pg_tables WHERE tablename = $1 ORDER BY 1)`, versionTable).Scan(&path, &ledgers)
	switch {
	case err != nil:
		return "", err
	case len(ledgers) == 0:
		return "", errNoTables
	case len(ledgers) == 1:
		return ledgers[0], nil
	}
	for _, schema := range path {
		if slices.Contains(ledgers, schema) {
			return schema, nil
		}
	}
	return "", fmt.Errorf("the schemas %s each hold a ledger: name one with search_path", strings.Join(ledgers, ", "))
}

// createOwnSchema looks first, since IF NOT EXISTS takes the right to create schemas all the same.
func createOwnSchema(ctx context.Context, tx *sql.DB) error {
	var exists bool
	if err := tx.QueryRowContext(ctx, `SELECT to_regnamespace($1) IS NOT NULL`, ownSchema).Scan(&exists); err != nil || exists {
		return err
	}
	if _, err := tx.ExecContext(ctx, "CREATE SCHEMA "+ownSchema); err != nil {
		return fmt.Errorf("%w: have the database's owner run CREATE SCHEMA %s AUTHORIZATION <this role>", err, ownSchema)
	}
	return nil
}

// enterSchema checks the role's right, as search_path silently skips a schema without it.
func enterSchema(ctx context.Context, tx *sql.DB, schema string) error {
	var allowed bool
	if err := tx.QueryRowContext(ctx, `SELECT has_schema_privilege($1, 'USAGE')`, schema).Scan(&allowed); err != nil {
		return err
	}
	if !allowed {
		return fmt.Errorf("this role lacks USAGE on the schema %s, where the tables belong", schema)
	}
	return setSearchPath(ctx, tx, pq.QuoteIdentifier(schema))
}

func setSearchPath(ctx context.Context, tx *sql.DB, path string) error {
	_, err := tx.ExecContext(ctx, `SELECT set_config('search_path', $1, true)`, path)
	return err
}

// singleConnector connects once: a second connection would be outside the transaction.
type singleConnector struct {
	connector
	used bool
}

func (c *singleConnector) Connect(ctx context.Context) (driver.Conn, error) {
	if c.used {
		return nil, unavailable(errors.New("the connection was lost"))
	}
	conn, err := c.connector.Connect(ctx)
	c.used = err == nil
	return conn, err
}
