package store

import (
	"time"

	entsql "entgo.io/ent/dialect/sql"

	"hongbao/internal/packet"
)

// newestFirst selects a window's rows, and one more, by a time column and the id.
func newestFirst(timeColumn string, window packet.Window) func(*entsql.Selector) {
	return func(s *entsql.Selector) {
		if after := window.After; after != nil {
			s.Where(entsql.CompositeLT([]string{timeColumn, "id"}, after.AtMicros, after.Key))
		}
		s.OrderBy(entsql.Desc(timeColumn), entsql.Desc("id")).Limit(window.First + 1)
	}
}

func within(timeColumn string, period *packet.Period) func(*entsql.Selector) {
	// Rounded up, so that a bound finer than the stored times falls between them.
	micros := func(t *time.Time) int64 { return t.Add(time.Microsecond - time.Nanosecond).UnixMicro() }
	return func(s *entsql.Selector) {
		if period != nil && period.Since != nil {
			s.Where(entsql.GTE(s.C(timeColumn), micros(period.Since)))
		}
		if period != nil && period.Until != nil {
			s.Where(entsql.LT(s.C(timeColumn), micros(period.Until)))
		}
	}
}

func equalIfSet(column string, value *string) func(*entsql.Selector) {
	return func(s *entsql.Selector) {
		if value != nil {
			s.Where(entsql.EQ(s.C(column), *value))
		}
	}
}

func edge[T any](listing packet.Listing, atMicros, key int64, node *T) packet.Edge[T] {
	return packet.Edge[T]{Place: packet.Cursor{Listing: listing, AtMicros: atMicros, Key: key}, Node: node}
}
