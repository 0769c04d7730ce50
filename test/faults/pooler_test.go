package faults

import (
	"database/sql"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"hongbao/internal/testenv"
)

// newPooledStack is a stack whose servers reach Postgres through PgBouncer in transaction mode.
func newPooledStack(t *testing.T, sessions int) *stack {
	t.Helper()
	if err := testenv.MissingPgBouncer(); err != nil && os.Getenv("CI") != "true" {
		t.Skip(err)
	}
	s := newStack(t)
	var err error
	s.pooler, err = s.postgres.StartPgBouncer(sessions)
	require.NoError(t, err)
	t.Cleanup(s.pooler.Close)
	return s
}

// urlAt is the database's URL with other hosts.
func (s *stack) urlAt(hosts ...string) string {
	return strings.Replace(s.databaseURL, s.postgres.Addr(), strings.Join(hosts, ","), 1)
}

// connectTo is a client of Postgres other than Hongbao.
func connectTo(t *testing.T, url string) *sql.DB {
	t.Helper()
	db, err := sql.Open("postgres", url)
	require.NoError(t, err)
	t.Cleanup(func() { _ = db.Close() })
	return db
}

const describeSession = `SELECT concat_ws(E'\n', pg_backend_pid(),
	(SELECT string_agg(name || '=' || setting, E'\n' ORDER BY name) FROM pg_settings),
	(SELECT string_agg(statement, E'\n') FROM pg_prepared_statements),
	(SELECT string_agg(statement, E'\n') FROM pg_cursors),
	(SELECT string_agg('lock ' || objid, E'\n') FROM pg_locks WHERE locktype = 'advisory'),
	(SELECT string_agg(channel, E'\n') FROM pg_listening_channels() AS channel),
	pg_my_temp_schema())`

// The pooler has one session, so the neighbour gets the one that did all our work.
func TestNothingLeaksToAPoolersOtherClients(t *testing.T) {
	s := newPooledStack(t, 1)
	s.databaseURL += "&application_name=shared"
	neighbour := connectTo(t, s.urlAt(s.pooler.Addr()))
	session := func() (state string) {
		require.NoError(t, neighbour.QueryRowContext(t.Context(), describeSession).Scan(&state))
		return state
	}
	_, err := neighbour.ExecContext(t.Context(), `DO $$ BEGIN END $$`) // PL/pgSQL's settings are listed once it is loaded
	require.NoError(t, err)
	before := session()

	r := s.startTrial(t, 2)
	r.startLoad(lightLoad)
	for range 20 {
		require.Equal(t, before, session())
	}
	s.databaseURL = s.urlAt(s.pooler.Addr()) + "&search_path=public"
	r.runCommand(t, "migrate")
	r.verify()
	require.Equal(t, before, session())
}
