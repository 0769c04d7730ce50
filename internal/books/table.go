package books

import (
	"context"
	"database/sql"
	"encoding/hex"
	"io"
	"strconv"
	"strings"
	"time"

	"hongbao/internal/packet"
	"hongbao/internal/store"
)

// Table is a query's rows as a CSV file.
type Table struct {
	File string
	// CountSQL says how many rows are due, from other columns than the rows' own where it can.
	CountSQL string

	columns []column
	from    string
}

// column makes a cell from the values of some SQL expressions. NULL comes as "".
type column struct {
	name   string
	sql    []string
	format func(s sheet, values []string) string
}

// WriteTable writes a table as CSV.
func (b Books) WriteTable(ctx context.Context, out io.Writer, table Table, zone *time.Location) error {
	if err := b.Snapshot.KeepToIndexes(ctx); err != nil {
		return err
	}
	var header, expressions []string
	for _, c := range table.columns {
		header, expressions = append(header, c.name), append(expressions, c.sql...)
	}
	s, err := newSheet(out, zone, header...)
	if err != nil {
		return err
	}
	scanned, values, cells := make([]sql.NullString, len(expressions)), make([]string, len(expressions)), make([]string, len(header))
	targets := make([]any, len(scanned))
	for i := range scanned {
		targets[i] = &scanned[i]
	}
	err = b.Snapshot.Query(ctx, `SELECT `+strings.Join(expressions, ", ")+` FROM `+table.from, func(rows *sql.Rows) error {
		if err := rows.Scan(targets...); err != nil {
			return err
		}
		for i, value := range scanned {
			values[i] = value.String
		}
		rest := values
		for i, c := range table.columns {
			cells[i], rest = c.format(s, rest[:len(c.sql)]), rest[len(c.sql):]
		}
		_ = b.Progress.Add(1)
		return s.Write(cells)
	})
	if err != nil {
		return err
	}
	return s.close()
}

// plain is a number, or text that Hongbao made.
func plain(name, sql string) column {
	return column{name, []string{sql}, func(_ sheet, values []string) string { return values[0] }}
}

// typed is text that a user gave.
func typed(name, sql string) column {
	return column{name, []string{sql}, func(_ sheet, values []string) string { return text(values[0]) }}
}

func flag(name, sql string) column {
	return plain(name, `CASE WHEN `+sql+` THEN 'true' ELSE 'false' END`)
}

func hexadecimal(name, sql string) column {
	return column{name, []string{sql}, func(_ sheet, values []string) string { return hex.EncodeToString([]byte(values[0])) }}
}

func instant(name, sql string) column {
	return column{name, []string{sql}, func(s sheet, values []string) string {
		if values[0] == "" {
			return ""
		}
		return s.time(integer(values[0]))
	}}
}

// recordID needs the record's packet in the query.
func recordID(keySQL string) column {
	return column{"record_id", []string{"packets.public_id", store.SeatOf(keySQL)}, func(_ sheet, values []string) string {
		if values[1] == "" {
			return ""
		}
		return packet.ID(values[0]).RecordID(int(integer(values[1])))
	}}
}

// integer reads what the database gave for a column of integers; 0 for NULL.
func integer(value string) int64 {
	if value == "" {
		return 0
	}
	n, _ := strconv.ParseInt(value, 10, 64)
	return n
}
