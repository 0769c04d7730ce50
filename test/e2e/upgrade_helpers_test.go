package e2e

import (
	"encoding/base64"
	"encoding/binary"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"hongbao/internal/app"
	"hongbao/test/api"
)

// format is what one release stores. Its databases are in a folder of testdata.
type format struct {
	folder string
	// moveTimes adds %[1]d microseconds to every time that is stored.
	moveTimes string
}

var (
	version1 = format{"version1", `
		UPDATE packets SET created_us = created_us + %[1]d, opens_us = opens_us + %[1]d, expires_us = expires_us + %[1]d,
			due_us = due_us + %[1]d, closed_us = coalesce(nullif(closed_us, 0) + %[1]d, 0);
		UPDATE records SET grabbed_us = grabbed_us + %[1]d;
		UPDATE entries SET created_us = created_us + %[1]d;
		UPDATE events SET occurred_us = occurred_us + %[1]d;`}
	version2 = format{"version2", version1.moveTimes + `
		UPDATE idempotency_keys SET created_us = created_us + %[1]d, expires_us = expires_us + %[1]d;
		UPDATE campaigns SET created_us = created_us + %[1]d;
		UPDATE rounds SET opens_us = opens_us + %[1]d, closes_us = closes_us + %[1]d, due_us = due_us + %[1]d;
		UPDATE draws SET drawn_us = drawn_us + %[1]d;
		UPDATE revocations SET revoked_us = revoked_us + %[1]d;
		UPDATE actions SET created_us = created_us + %[1]d;
		UPDATE archives SET before_us = before_us + %[1]d;`}

	formatsSince2 = []format{version2}
	allFormats    = append([]format{version1}, formatsSince2...)
)

// recording is what an earlier release said of the database that it wrote.
type recording struct {
	WrittenAt             time.Time
	Cursor                string
	EventsAfterCursor     []string
	Keyed, Refused, Reads []exchange

	age time.Duration // by which its stored times have been moved on
}

type exchange struct {
	Query     string
	Variables api.Vars
	Data      json.RawMessage
	Code      api.Code // of a refusal
	Change    api.Vars // makes other input for the same key, where another currency would not
}

// afterUpgrade runs a test on each database of the formats, as if it had been written just now.
func afterUpgrade(t *testing.T, formats []format, test func(*testing.T, *server, recording)) {
	t.Parallel()
	for _, f := range formats {
		for name, settings := range map[string]func(*testing.T) app.Settings{"sqlite": embeddedSettings, "postgres": productionSettings} {
			t.Run(f.folder+"/"+name, func(t *testing.T) {
				t.Parallel()
				s, old := f.open(t, name, settings(t))
				s.requireBooksAddUp()
				test(t, s, old)
				s.requireBooksAddUp()
			})
		}
	}
}

func (f format) open(t *testing.T, name string, settings app.Settings) (_ *server, old recording) {
	read := func(extension string) []byte {
		text, err := os.ReadFile(filepath.Join("testdata", f.folder, name+extension))
		require.NoError(t, err)
		return text
	}
	require.NoError(t, json.Unmarshal(read(".json"), &old))
	old.age = time.Since(old.WrittenAt).Truncate(time.Second)
	old.Cursor = moveCursor(t, old.Cursor, old.age)

	stopped := &server{t: t, ctx: t.Context(), settings: settings}
	stopped.tamper(string(read(".sql")))
	stopped.tamper(fmt.Sprintf(f.moveTimes, old.age.Microseconds()))
	return start(t, settings), old
}

// moveCursor moves the event's time that a cursor holds from version 2 on. It spells out
// the encoding, so that a server which changes its own fails.
func moveCursor(t *testing.T, cursor string, by time.Duration) string {
	encoded, err := base64.RawURLEncoding.DecodeString(cursor)
	require.NoError(t, err)
	micros, size := binary.Varint(encoded[1:])
	if micros == 0 {
		return cursor
	}
	moved := binary.AppendVarint([]byte{encoded[0]}, micros+by.Microseconds())
	return base64.RawURLEncoding.EncodeToString(append(moved, encoded[1+size:]...))
}

var wholeSeconds = regexp.MustCompile(`\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d`)

func (old recording) requireSameAnswers(s *server, exchanges []exchange) {
	s.t.Helper()
	require.NotEmpty(s.t, exchanges)
	for _, earlier := range exchanges {
		want := wholeSeconds.ReplaceAllStringFunc(string(earlier.Data), func(text string) string {
			const layout = "2006-01-02T15:04:05"
			at, err := time.Parse(layout, text)
			require.NoError(s.t, err)
			return at.Add(old.age).Format(layout)
		})
		data, err := api.Call[json.RawMessage](s.ctx, s.Client, earlier.Query, earlier.Variables)
		require.NoError(s.t, err, earlier.Variables)
		require.JSONEq(s.t, want, string(data))
	}
}
