package store

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/lib/pq"
	"github.com/lib/pq/pqerror"

	"hongbao/internal/campaign"
	"hongbao/internal/packet"
)

// PremiseLife is how long after their time Premises may be acted on. It is well below
// batch.Patience, so a call that the network held back does nothing once we have given up on it.
const PremiseLife = time.Second

// ErrPremiseFailed means that a Routine wrote nothing, as the database is not in the state that was assumed.
var ErrPremiseFailed = errors.New("the database is not as it was assumed to be")

// Premises is the state that a Routine's writes were decided on.
type Premises struct {
	Reading
	Unrestricted []string // users who are neither blocked nor erased
	Campaigns    []*campaign.Campaign
	Packets      []*packet.Packet
}

// Routine is a whole transaction as one Postgres function: it takes the locks, checks Premises
// and runs its statements. That is one round trip, and Postgres keeps a function's plans behind any pooler.
type Routine struct {
	// Definition is the SQL that a migration must hold.
	Definition string
	call       string
}

var lockCampaignsAsAssumed = NewStatement(`
	SELECT FROM {rows} JOIN hongbao.campaigns ON campaigns.public_id BETWEEN r.id AND r.id WHERE campaigns.version = r.version
	ORDER BY r.id COLLATE "C" FOR NO KEY UPDATE OF campaigns`,
	Text("id", func(c *campaign.Campaign) campaign.ID { return c.ID }),
	Int("version", func(c *campaign.Campaign) int { return c.Version }))

// A packet's progress may have come through Redis, on which no money depends. So all of it is checked.
var lockPacketsAsAssumed = NewStatement(`
	SELECT FROM {rows} JOIN hongbao.packets AS p ON p.id BETWEEN r.id AND r.id
	WHERE (p.public_id, p.version, p.state, p.grabbed_count, p.grabbed_amount, p.refunded_amount, p.best_seat, p.best_amount, p.closed_us)
		IS NOT DISTINCT FROM (r.public_id, r.version, r.state, r.grabbed_count, r.grabbed_amount, r.refunded_amount, r.best_seat, r.best_amount, r.closed_us)
	ORDER BY r.id FOR NO KEY UPDATE OF p`,
	Int("id", func(p *packet.Packet) int64 { return p.Key }),
	Text("public_id", func(p *packet.Packet) packet.ID { return p.ID }),
	Int("version", func(p *packet.Packet) int { return p.Version }),
	Text("state", func(p *packet.Packet) packet.State { return p.State }),
	Int("grabbed_count", func(p *packet.Packet) int { return p.GrabbedCount }),
	Int("grabbed_amount", func(p *packet.Packet) int64 { return p.GrabbedAmount }),
	Int("refunded_amount", func(p *packet.Packet) int64 { return p.RefundedAmount }),
	Int("best_seat", func(p *packet.Packet) int { return p.BestSeat }),
	Int("best_amount", func(p *packet.Packet) int64 { return p.BestAmount }),
	Int("closed_us", func(p *packet.Packet) int64 { return Micros(p.ClosedAt) }))

// The settings are beginWrite's. A function cannot set its own statement_timeout, so it looks at the clock before it ends.
// At a stricter isolation level, a statement would not see what was committed while it waited for a lock.
// It runs with its caller's rights, so anyone may call it.
const routineTemplate = `CREATE OR REPLACE FUNCTION {name}({types})
RETURNS bigint LANGUAGE plpgsql
SET enable_seqscan = off SET enable_indexonlyscan = off SET jit = off SET plan_cache_mode = force_generic_plan SET lock_timeout = '100ms'
AS $routine$
DECLARE
	schemas ALIAS FOR $1;
	assumed_incarnation ALIAS FOR $2;
	assumed_us ALIAS FOR $3;
	shift_us ALIAS FOR $4;
	actual_us bigint;
BEGIN
	PERFORM set_config('search_path', schemas, true), ` + setDurable + `;
	IF current_setting('transaction_isolation') <> 'read committed' THEN
		RETURN NULL;
	END IF;
{checks}
	actual_us := now_us() + shift_us;
	IF actual_us < assumed_us OR actual_us >= assumed_us + {life} OR incarnation('hongbao.packets') <> assumed_incarnation THEN
		RETURN NULL;
	END IF;
{writes}
	IF clock_timestamp() > statement_timestamp() + interval '{timeout} ms' THEN
		RAISE query_canceled USING MESSAGE = 'the writes took too long';
	END IF;
	RETURN actual_us;
END
$routine$;
GRANT EXECUTE ON FUNCTION {name} TO PUBLIC;`

// NewRoutine declares a routine for statements, whose rows do not count.
func NewRoutine(name string, writes []Bound) *Routine {
	types := []string{"text", "text", "bigint", "bigint"}
	// In a step's template, {first} is the statement's first argument.
	step := func(template string, statement Bound) string {
		first := "$" + strconv.Itoa(len(types)+1)
		text, more := statement.inRoutine(len(types))
		types = append(types, more...)
		text = strings.ReplaceAll(strings.TrimSpace(text), "\n", "\n\t")
		return strings.NewReplacer("{sql}", text, "{first}", first).Replace("\tIF {first} IS NOT NULL THEN\n\t\t" + template + "\n\tEND IF;\n")
	}
	const findsNone = "IF EXISTS ({sql}) THEN\n\t\t\tRETURN NULL;\n\t\tEND IF;"
	const findsAll = "IF (SELECT count(*) FROM ({sql}) AS locked) <> cardinality({first}) THEN\n\t\t\tRETURN NULL;\n\t\tEND IF;"
	checks := step(findsNone, holdRestrictions.With(nil)) + step(findsAll, lockCampaignsAsAssumed.With(nil)) + step(findsAll, lockPacketsAsAssumed.With(nil))
	var body strings.Builder
	for _, write := range writes {
		body.WriteString(step("{sql};", write))
	}

	placeholders := make([]string, len(types))
	for i := range types {
		placeholders[i] = "$" + strconv.Itoa(i+1)
	}
	definition := strings.NewReplacer(
		"{name}", name, "{types}", strings.Join(types, ", "), "{checks}", checks, "{writes}", body.String(),
		"{life}", fmt.Sprint(PremiseLife.Microseconds()), "{timeout}", fmt.Sprint(statementTimeout.Milliseconds()),
	).Replace(withoutSchema.Replace(routineTemplate))
	return &Routine{Definition: definition, call: name + "(" + strings.Join(placeholders, ",") + ")"}
}

// HasRoutines is false on SQLite, which has no round trip to save.
func (db *DB) HasRoutines() bool { return db.isPostgres() }

// WriteIf runs a routine's statements in one transaction, if the premises hold under their locks. It
// returns the database's time at that moment, which has taken the place of the premises' in each Time column.
//
// As with Write, nothing can cancel it, and after an UNAVAILABLE error it may or may not have committed.
// So may it after ErrPremiseFailed, if database/sql has run it again on another connection.
func (db *DB) WriteIf(ctx context.Context, premises Premises, routine *Routine, writes []Bound) (time.Time, error) {
	ctx = context.WithoutCancel(ctx)
	known := db.clock.incarnation.Load()
	if known == nil || known.hash != premises.Incarnation {
		return time.Time{}, ErrPremiseFailed
	}
	hasher, err := db.Reader().UserHasher(ctx)
	if err != nil {
		return time.Time{}, err
	}
	schema := pq.QuoteIdentifier(db.entSchema.Packet)
	arguments := []any{schema + ", pg_temp", known.text, premises.Now.UnixMicro(), time.Duration(db.clock.shift.Load()).Microseconds()}
	for _, statement := range slices.Concat([]Bound{
		holdRestrictions.With(mapped(premises.Unrestricted, hasher.Hash)),
		lockCampaignsAsAssumed.With(premises.Campaigns),
		lockPacketsAsAssumed.With(premises.Packets),
	}, writes) {
		arguments = append(arguments, statement.arrays()...)
	}

	// The row comes before the commit, so the answer must be read to its end.
	var micros sql.NullInt64
	rows, err := db.batches.QueryContext(ctx, "SELECT "+schema+"."+routine.call, arguments...)
	if err == nil {
		err = scanAll(rows, func(rows *sql.Rows) error { return rows.Scan(&micros) })
	}
	recoveredToBeforeIt := pq.As(err, pqerror.UndefinedFunction) != nil
	if err == nil && !micros.Valid || recoveredToBeforeIt {
		return time.Time{}, ErrPremiseFailed
	}
	err = classify(err)
	db.Writes.count(err)
	return time.UnixMicro(micros.Int64), err
}
