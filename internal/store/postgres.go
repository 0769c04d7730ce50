package store

import (
	"database/sql"
	"fmt"
	"strings"
	"time"

	"entgo.io/ent/dialect"
	"github.com/lib/pq"

	"hongbao/internal/batch"
)

// Nothing is kept on a Postgres session: no setting, prepared statement or lock
// outlives its transaction. So a pooler may give each transaction another session.

const (
	maxWriters = 4

	queryConnections = 8
	batchConnections = 3*maxWriters + 9 // more than the workers and loops that use them
	choreConnections = 3
)

// statementTimeout is below batch.Patience, so that a slow statement is not taken for a dead host.
const statementTimeout = 3500 * time.Millisecond

var limitStatements = fmt.Sprintf(`SET LOCAL statement_timeout = %d;`, statementTimeout.Milliseconds())

// statementSettings leave Postgres no way to read a whole table or index, whatever its
// statistics say. It estimates a range join at a share of the table, and would compile it.
var statementSettings = `SET LOCAL enable_seqscan = off; SET LOCAL enable_indexonlyscan = off; SET LOCAL jit = off;` + limitStatements

// durableCommit puts the commit on disk and on the synchronous standby. It pins a
// good value too, which a reload could otherwise lower before the COMMIT.
const durableCommit = `SELECT ` + setDurable + `;`

const setDurable = `set_config('synchronous_commit', CASE current_setting('synchronous_commit')
	WHEN 'remote_write' THEN 'remote_write' WHEN 'remote_apply' THEN 'remote_apply' ELSE 'on' END, true)`

// A server that stalls with locks loses them after 2 s, and nobody waits for them
// for longer than 100 ms at a time. A generic plan is the same for any batch.
var beginWrite = `BEGIN ISOLATION LEVEL READ COMMITTED;` + statementSettings + `
	SET LOCAL lock_timeout = '100ms';
	SET LOCAL idle_in_transaction_session_timeout = '2s';
	SET LOCAL plan_cache_mode = force_generic_plan;` + durableCommit

var beginRead = `BEGIN ISOLATION LEVEL READ COMMITTED READ ONLY;` + limitStatements + `
	SET LOCAL jit = off;
	SET LOCAL idle_in_transaction_session_timeout = '2s';`

const beginSnapshot = `BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY; SET LOCAL jit = off;`

// withoutSchema is for a Routine, which is given its search_path.
var withoutSchema = toPostgres("")

// toPostgres rewrites SQL for tables whose names start with the qualifier.
func toPostgres(qualifier string) *strings.Replacer {
	return strings.NewReplacer(
		"hongbao.", qualifier,
		"now_us()", "(extract(epoch FROM clock_timestamp()) * 1000000)::bigint",
		// A table's file changes when it is restored, and is another in each copy of the database.
		"incarnation(", "extract(epoch FROM pg_postmaster_start_time())::text || pg_relation_filepath(",
	)
}

// OpenPostgres prepares to use Postgres. It does not connect yet: call Migrate or
// CheckVersion next, which find the tables.
func OpenPostgres(databaseURL string) (*DB, error) {
	address, err := parsePostgresURL(databaseURL)
	if err != nil {
		return nil, err
	}
	hosts := newHosts(address.config)
	queries := newPool(connector{hosts, pq.TargetSessionAttrsReadWrite, beginRead, batch.Patience}, queryConnections)
	batches := newPool(connector{hosts, pq.TargetSessionAttrsReadWrite, beginWrite, batch.Patience}, batchConnections)
	queries.sibling, batches.sibling = batches, queries

	snapshots := connector{hosts, address.snapshotsFrom, beginSnapshot, 0}
	chores := sql.OpenDB(snapshots)
	chores.SetMaxOpenConns(choreConnections)
	chores.SetMaxIdleConns(0)

	db := newDB(dialect.Postgres, nil, queries.db, batches.db, chores)
	db.setup = postgresSetup{
		migrating:  connector{hosts, pq.TargetSessionAttrsReadWrite, beginMigration, 0},
		inspecting: snapshots,
		searchPath: address.searchPath,
	}
	db.useSchema(ownSchema)
	return db, nil
}
