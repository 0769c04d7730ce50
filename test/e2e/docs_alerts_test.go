package e2e

import (
	"regexp"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// captures is the first group of each match.
func captures(pattern, text string) (found []string) {
	for _, match := range regexp.MustCompile(pattern).FindAllStringSubmatch(text, -1) {
		found = append(found, match[1])
	}
	return found
}

func TestOperationsSaysWhatToDoForEachAlert(t *testing.T) {
	alerts := captures(`\balert: *"?(\w+)`, readDoc(t, "../deploy/alerts.yml"))
	require.NotEmpty(t, alerts)
	assert.ElementsMatch(t, alerts, captures("(?m)^\\| `(Hongbao\\w+)` \\| [^|]+ \\| [^|]+ \\|$", readDoc(t, "operations.md")))
}
