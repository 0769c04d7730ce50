package schema

import (
	"entgo.io/ent"
	"entgo.io/ent/dialect/entsql"
	"entgo.io/ent/schema"
	"entgo.io/ent/schema/field"
)

// Wallet is a user's balance in one currency.
type Wallet struct{ ent.Schema }

// Fields lists the columns. The id joins currency and user, which spares an index.
func (Wallet) Fields() []ent.Field {
	return []ent.Field{
		label("id"),
		label("user_id"),
		label("currency"),
		field.Int64("balance"),
	}
}

// Annotations adds the last guard against overdrafts.
func (Wallet) Annotations() []schema.Annotation {
	return []schema.Annotation{entsql.Checks(map[string]string{"wallet_not_overdrawn": "balance >= 0"})}
}
