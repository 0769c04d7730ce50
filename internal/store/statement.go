package store

import (
	"slices"
	"strconv"
	"strings"
)

// Statement is SQL over many rows of input, which it reads from the table
// `{rows}`, known as r. Postgres gets each column as one array and runs it once;
// SQLite, where there is no round trip to save, runs it for each row.
//
// Write it in Postgres's dialect, with tables in the schema `hongbao`. To find a
// table's rows by a column of r, use `BETWEEN r.id AND r.id` or `= ANY(ARRAY(SELECT …))`:
// given a plain join and statistics of a small table, Postgres would read all of an index.
// It would also walk one to get its order, so sort by another indexed column as `id + 0`.
type Statement[T any] struct {
	sql     string
	columns []Column[T]
}

// Column is one column of a Statement's input.
type Column[T any] struct {
	name, postgresType string
	value              func(T) any // any is what database/sql takes
	array              func([]T) []byte
	literal            func([]T) string // nil for bytes
	isTime             bool
}

// NewStatement declares a statement.
func NewStatement[T any](sql string, columns ...Column[T]) *Statement[T] {
	return &Statement[T]{sql, columns}
}

// Int declares a column of integers.
func Int[T any, V ~int | ~int64](name string, get func(T) V) Column[T] {
	return newColumn(name, bigintType, func(row T) int64 { return int64(get(row)) })
}

// Time declares a column of microseconds that may hold the transaction's own time, which a Routine corrects.
func Time[T any](name string, get func(T) int64) Column[T] {
	column := Int(name, get)
	column.isTime = true
	return column
}

// Bool declares a column of booleans.
func Bool[T any](name string, get func(T) bool) Column[T] { return newColumn(name, booleanType, get) }

// Text declares a column of text. A Reader writes it into the SQL, which Postgres may log: secrets are Bytes.
func Text[T any, V ~string](name string, get func(T) V) Column[T] {
	return newColumn(name, textType, func(row T) string { return string(get(row)) })
}

// Bytes declares a column of bytes, in which nil is empty and not NULL.
func Bytes[T any](name string, get func(T) []byte) Column[T] {
	return newColumn(name, byteaType, func(row T) []byte {
		if value := get(row); value != nil {
			return value
		}
		return []byte{}
	})
}

func newColumn[T, V any](name string, element elementType[V], get func(T) V) Column[T] {
	column := Column[T]{
		name: name, postgresType: element.name,
		value: func(row T) any { return get(row) },
		array: func(rows []T) []byte { return binaryArray(element, rows, get) },
	}
	if element.literal != nil {
		column.literal = func(rows []T) string { return element.literal(mapped(rows, get)) }
	}
	return column
}

// Bound is a Statement with its rows.
type Bound interface {
	size() int
	// postgres gives the SQL for parameters that are numbered after the earlier ones.
	postgres(rewrite *strings.Replacer, earlier int) string
	parameters() []any
	// postgresInline gives SQL that holds the rows itself. They must have no bytes.
	postgresInline(rewrite *strings.Replacer) string
	hasBytes() bool
	// inRoutine gives the SQL for a function's arguments that are numbered after the earlier ones, and their types.
	inRoutine(earlier int) (sql string, types []string)
	arrays() []any
	sqlite() string
	row(i int) []any
}

// With binds the rows.
func (s *Statement[T]) With(rows []T) Bound { return bound[T]{s, rows} }

type bound[T any] struct {
	*Statement[T]
	rows []T
}

func (b bound[T]) size() int { return len(b.rows) }

// A lone row goes as plain values, which are much cheaper to plan than arrays.
func (b bound[T]) postgres(rewrite *strings.Replacer, earlier int) string {
	return b.fill(rewrite.Replace(b.sql), func(i int, column Column[T]) string {
		parameter := "$" + strconv.Itoa(earlier+i+1) + "::" + column.postgresType
		if len(b.rows) == 1 {
			return parameter
		}
		return "unnest(" + parameter + "[])"
	})
}

func (b bound[T]) parameters() []any {
	if len(b.rows) == 1 {
		return b.row(0)
	}
	return b.arrays()
}

// arrays are NULL if there are no rows.
func (b bound[T]) arrays() []any {
	if len(b.rows) == 0 {
		return make([]any, len(b.columns))
	}
	return mapped(b.columns, func(column Column[T]) any { return column.array(b.rows) })
}

func (b bound[T]) inRoutine(earlier int) (sql string, types []string) {
	sql = b.fill(withoutSchema.Replace(b.sql), func(i int, column Column[T]) string {
		array := "$" + strconv.Itoa(earlier+i+1)
		if column.isTime {
			array = "array_replace(" + array + ", assumed_us, actual_us)"
		}
		return "unnest(" + array + ")"
	})
	return sql, mapped(b.columns, func(column Column[T]) string { return column.postgresType + "[]" })
}

// The rows go in last, so that nothing in them is rewritten.
func (b bound[T]) postgresInline(rewrite *strings.Replacer) string {
	return b.fill(rewrite.Replace(b.sql), func(_ int, column Column[T]) string {
		return "unnest(" + column.literal(b.rows) + "::" + column.postgresType + "[])"
	})
}

func (b bound[T]) hasBytes() bool {
	return slices.ContainsFunc(b.columns, func(column Column[T]) bool { return column.literal == nil })
}

func (b bound[T]) sqlite() string {
	return b.fill(b.sql, func(i int, _ Column[T]) string { return "?" + strconv.Itoa(i+1) })
}

// fill replaces {rows} by a SELECT of an expression for each column.
func (b bound[T]) fill(sql string, expression func(int, Column[T]) string) string {
	list := make([]string, len(b.columns))
	for i, column := range b.columns {
		list[i] = expression(i, column) + " AS " + column.name
	}
	return strings.ReplaceAll(sql, "{rows}", "(SELECT "+strings.Join(list, ", ")+") AS r")
}

func (b bound[T]) row(i int) []any {
	return mapped(b.columns, func(column Column[T]) any { return column.value(b.rows[i]) })
}
