package schema

import (
	"entgo.io/ent"
	"entgo.io/ent/dialect/entsql"
	"entgo.io/ent/schema/field"
)

// RecipientList is who may grab an exclusive packet. It can be 256 KB, so it stands
// apart from the packet's row, which listings read by the thousand.
type RecipientList struct{ ent.Schema }

// Fields lists the columns.
func (RecipientList) Fields() []ent.Field {
	return []ent.Field{
		field.Int64("id").Annotations(entsql.Annotation{Incremental: new(false)}).Comment("The packet's key."),
		field.Text("user_ids").Immutable().Comment("Sorted, one on each line."),
	}
}
