package store

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"hongbao/internal/apierr"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

var insertNotes = NewStatement(`
	INSERT INTO hongbao.notes (at_us, other_us) SELECT * FROM {rows}`,
	Time("at_us", func(micros int64) int64 { return micros }),
	Int("other_us", func(micros int64) int64 { return micros }))

// noting installs a routine, in a database whose commits are not durable by default.
func noting(t *testing.T, settings ...string) (s *site, db *DB, note func(Premises) (time.Time, error)) {
	s = newSite(t, startOwnPostgres(t, append(settings, "synchronous_commit=off")...))
	db = s.migrated("")
	routine := NewRoutine("note", []Bound{insertNotes.With(nil)})
	s.exec(`CREATE TABLE hongbao.notes (at_us bigint, other_us bigint, durability text);
		CREATE FUNCTION at_commit() RETURNS trigger LANGUAGE plpgsql AS
			$$ BEGIN UPDATE hongbao.notes SET durability = current_setting('synchronous_commit'); RETURN NULL; END $$;
		CREATE CONSTRAINT TRIGGER at_commit AFTER INSERT ON hongbao.notes INITIALLY DEFERRED FOR EACH ROW EXECUTE FUNCTION at_commit();
		SET LOCAL search_path = hongbao;` + routine.Definition)
	return s, db, func(premises Premises) (time.Time, error) {
		return db.WriteIf(t.Context(), premises, routine, []Bound{insertNotes.With([]int64{premises.Now.UnixMicro()})})
	}
}

func readClock(t *testing.T, db *DB) Reading {
	reading, err := db.Reader().Clock(t.Context())
	require.NoError(t, err)
	return reading
}

func notesIn(t *testing.T, db *DB) []string {
	all := NewStatement(`SELECT (at_us > other_us) || ' ' || durability FROM hongbao.notes, {rows}`, Int("once", func(n int) int { return n }))
	return answersOf(t, db.Reader(), all.With([]int{1}))
}

func TestARoutineWritesDurablyAndOnlyInItsTimeAndIncarnation(t *testing.T) {
	s, db, note := noting(t)
	for _, off := range []time.Duration{-PremiseLife, time.Minute} {
		reading := readClock(t, db)
		reading.Now = reading.Now.Add(off)
		_, err := note(Premises{Reading: reading})
		require.ErrorIs(t, err, ErrPremiseFailed, off)
	}
	before := readClock(t, db)
	s.exec(`TRUNCATE hongbao.packets`) // another file, as after a restore
	_, err := note(Premises{Reading: Reading{db.Now(), before.Incarnation}})
	require.ErrorIs(t, err, ErrPremiseFailed)
	require.Empty(t, notesIn(t, db))

	reading := readClock(t, db)
	at, err := note(Premises{Reading: reading})
	require.NoError(t, err)
	assert.WithinRange(t, at, reading.Now, readClock(t, db).Now)
	assert.Equal(t, []string{"true on"}, notesIn(t, db))
}

func TestARoutineWritesNothingAtAStricterIsolationLevel(t *testing.T) {
	_, db, note := noting(t, "default_transaction_isolation=serializable")
	_, err := note(Premises{Reading: readClock(t, db)})
	require.ErrorIs(t, err, ErrPremiseFailed)
}

func TestARoleThatMayWriteTheTablesMayCallARoutine(t *testing.T) {
	s := newSite(t, startOwnPostgres(t))
	s.exec(`ALTER DEFAULT PRIVILEGES REVOKE EXECUTE ON FUNCTIONS FROM PUBLIC`)
	s.migrated("")
	routine := NewRoutine("note", nil)
	s.exec(`SET LOCAL search_path = hongbao;` + routine.Definition + routine.Definition) // a restore may have left it
	s.exec(`CREATE ROLE app LOGIN; GRANT USAGE ON SCHEMA hongbao TO app; GRANT ALL ON ALL TABLES IN SCHEMA hongbao TO app`)
	s.url = strings.Replace(s.url, "//postgres", "//app", 1)
	db := s.migrated("")
	_, err := db.WriteIf(t.Context(), Premises{Reading: readClock(t, db)}, routine, nil)
	require.NoError(t, err)
}

func TestARoutineThatTakesTooLongWritesNothing(t *testing.T) {
	s, db, note := noting(t)
	s.exec(fmt.Sprintf(`CREATE FUNCTION slow_disk() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN PERFORM pg_sleep(%f); RETURN NULL; END $$;
		CREATE TRIGGER slow_disk AFTER INSERT ON hongbao.notes EXECUTE FUNCTION slow_disk()`, statementTimeout.Seconds()))
	_, err := note(Premises{Reading: readClock(t, db)})
	require.ErrorIs(t, err, apierr.ErrUnavailable)
	assert.Empty(t, notesIn(t, db))
}
