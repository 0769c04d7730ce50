// Package migrations embeds the versioned SQL that builds the tables of
// ent/schema. A released file never changes.
package migrations

import "embed"

// Files has a folder for each of Ent's dialect names.
//
//go:embed postgres/*.sql sqlite3/*.sql
var Files embed.FS
