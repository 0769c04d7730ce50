// Package schema defines Hongbao's tables.
//
// Times are Unix microseconds, which both databases compare alike. There are no
// foreign keys: they cost a sixth of the rate of grabs, the ledger is the only
// writer, and `hongbao audit` looks for orphans.
package schema

import (
	"entgo.io/ent"
	"entgo.io/ent/dialect"
	"entgo.io/ent/dialect/entsql"
	"entgo.io/ent/schema/field"
)

// Labels are compared by their bytes: that is faster than by a locale, and is
// the order in which Go sorts them for locking.
var (
	byBytes  = entsql.Annotation{Collation: "C"}
	textType = map[string]string{dialect.Postgres: "text"}
)

func label(name string) ent.Field {
	return field.String(name).SchemaType(textType).Annotations(byBytes).Immutable()
}

func optionalLabel(name string) ent.Field {
	return field.String(name).SchemaType(textType).Annotations(byBytes).Optional().Immutable()
}
