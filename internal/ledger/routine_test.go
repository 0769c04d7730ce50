package ledger

import (
	"io/fs"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"hongbao/ent/migrations"
)

func TestAMigrationDefinesTheRoutine(t *testing.T) {
	names, err := fs.Glob(migrations.Files, "postgres/*.sql")
	require.NoError(t, err)
	for _, name := range names {
		text, err := fs.ReadFile(migrations.Files, name)
		require.NoError(t, err)
		if strings.Contains(string(text), dealRoutine.Definition) {
			return
		}
	}
	t.Fatalf("give the routine a new name, and add a migration that holds:\n%s", "-- +goose StatementBegin\n"+dealRoutine.Definition+"\n-- +goose StatementEnd")
}
