package store

import (
	"context"
	"database/sql"
	"encoding/hex"
	"flag"
	"fmt"
	"math"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

var plannedRows = flag.Int("planned-rows", 100_000, "the size of the large table in TestStatementsRunByIndexAndWithoutJIT")

// inEachSession runs a test in a Reader and in a transaction.
func inEachSession(t *testing.T, db *DB, test func(Session)) {
	t.Helper()
	test(db.Reader())
	require.NoError(t, db.Write(t.Context(), func(_ context.Context, tx Session) error {
		test(tx)
		return nil
	}))
}

func TestStatementsRunByIndexAndWithoutJIT(t *testing.T) {
	s := newSite(t, startOwnPostgres(t, "autovacuum=off", "jit_above_cost=0"))
	db := s.migrated("")
	s.exec(`CREATE TABLE hongbao.things (id bigint PRIMARY KEY, name text COLLATE "C" UNIQUE, amount bigint)`)
	id := Int("id", func(n int) int { return n })
	name := Text("name", func(n int) string { return fmt.Sprint("thing", n) })
	hash := Bytes("hash", func(int) []byte { return nil })
	statements := []*Statement[int]{
		NewStatement(`EXPLAIN SELECT amount FROM {rows} JOIN hongbao.things ON things.id BETWEEN r.id AND r.id + 100`, id),
		NewStatement(`EXPLAIN SELECT amount FROM {rows} JOIN hongbao.things ON things.name BETWEEN r.name AND r.name`, name),
		NewStatement(`EXPLAIN SELECT things.name, r.hash FROM {rows} JOIN hongbao.things ON things.name BETWEEN r.name AND r.name`, name, hash),
		NewStatement(`EXPLAIN SELECT amount FROM hongbao.things WHERE id = ANY(ARRAY(SELECT r.id FROM {rows})) ORDER BY id FOR NO KEY UPDATE`, id),
		NewStatement(`EXPLAIN SELECT amount FROM hongbao.things WHERE name = ANY(ARRAY(SELECT r.name FROM {rows})) ORDER BY id + 0 FOR NO KEY UPDATE`, name),
		NewStatement(`EXPLAIN SELECT FROM {rows} JOIN hongbao.things ON things.id BETWEEN r.id AND r.id ORDER BY r.id FOR NO KEY UPDATE OF things`, id),
		NewStatement(`EXPLAIN SELECT (SELECT amount FROM hongbao.things WHERE name = r.name) FROM {rows}`, name),
		NewStatement(`EXPLAIN UPDATE hongbao.things SET amount = r.id FROM {rows} WHERE things.name BETWEEN r.name AND r.name`, id, name),
	}
	batch := make([]int, 2000)
	for i := range batch {
		batch[i] = i
	}
	fill := func(first, last int) string {
		return fmt.Sprintf(`INSERT INTO hongbao.things SELECT n, 'thing' || n, n FROM generate_series(%d, %d) AS n`, first, last)
	}

	for _, stage := range []struct{ name, change string }{
		{"new", "SELECT"},
		{"empty", "VACUUM ANALYZE hongbao.things"},
		{"small", fill(1, 3) + "; ANALYZE hongbao.things"},
		{"large, with the statistics of a small one", fill(4, *plannedRows)},
		{"large", "VACUUM ANALYZE hongbao.things"},
		{"emptied", fmt.Sprint("DELETE FROM hongbao.things WHERE id < ", *plannedRows)},
		{"large and nearly empty", "VACUUM ANALYZE hongbao.things"},
	} {
		s.exec(stage.change)
		for _, statement := range statements {
			for _, size := range []int{1, 2, len(batch)} {
				inEachSession(t, db, func(session Session) {
					plan := strings.Join(answersOf(t, session, statement.With(batch[:size])), "\n")
					about := fmt.Sprintf("%d rows on a table that is %s: %s", size, stage.name, statement.sql)
					assert.Contains(t, plan, "Index Cond", about)
					assert.NotRegexp(t, "Seq Scan|JIT|Join Filter|Gather", plan, about)
				})
			}
		}
	}
}

func TestValuesReachPostgresAsTheyAre(t *testing.T) {
	s := newSite(t, startOwnPostgres(t, "standard_conforming_strings=off"))
	db := s.migrated("")
	texts := []string{"", "NULL", `it's "q"`, `\`, `\'; --`, "{a,b}", " 红包\n", "hongbao.x now_us() {rows} $1"}
	numbers := []int64{0, -1, math.MinInt64, math.MaxInt64}
	text := Text("t", func(i int) string { return texts[i] })
	number := Int("n", func(i int) int64 { return numbers[i%len(numbers)] })
	even := Bool("b", func(i int) bool { return i%2 == 0 })
	bytes := Bytes("y", func(i int) []byte { return append([]byte(nil), texts[i]...) })
	plain := NewStatement(`SELECT r.t || ' ' || r.n || ' ' || r.b FROM {rows}`, text, number, even)
	binary := NewStatement(`SELECT encode(r.y, 'hex') FROM {rows}`, bytes)

	inEachSession(t, db, func(session Session) {
		var all []int
		for i := range texts {
			all = append(all, i)
			for _, rows := range [][]int{{i}, all} {
				assert.Equal(t, mapped(rows, func(i int) string {
					return fmt.Sprintf("%s %d %t", texts[i], numbers[i%len(numbers)], i%2 == 0)
				}), answersOf(t, session, plain.With(rows)))
				assert.Equal(t, mapped(rows, func(i int) string {
					return hex.EncodeToString([]byte(texts[i]))
				}), answersOf(t, session, binary.With(rows)))
			}
		}
	})

	t.Run("and bytes stay out of its log", func(t *testing.T) {
		const secret = "the-seed"
		failing := NewStatement(`SELECT 1 / (length(r.y) - 8) AS doomed FROM {rows}`, Bytes("y", func(s string) []byte { return []byte(s) }))
		query := func(ctx context.Context, session Session) error {
			return session.Query(ctx, failing.With([]string{secret, secret}), func(*sql.Rows) error { return nil })
		}
		require.ErrorContains(t, query(t.Context(), db.Reader()), "division by zero")
		require.ErrorContains(t, db.Write(t.Context(), query), "division by zero")
		s.server.Crash() // so that all its output is in
		require.Equal(t, 2, strings.Count(s.server.Output(), "doomed"))
		assert.NotRegexp(t, secret+"|"+hex.EncodeToString([]byte(secret)), s.server.Output())
	})
}
