package e2e

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

var punctuation = regexp.MustCompile(`[^\pL\pN _-]`)

// anchors are the names that GitHub gives to a page's headings.
func anchors(page string) (names []string) {
	for _, heading := range captures(`(?m)^#+ (.+)$`, page) {
		names = append(names, strings.ReplaceAll(punctuation.ReplaceAllString(strings.ToLower(heading), ""), " ", "-"))
	}
	return names
}

func TestTheDocsLinksLeadSomewhere(t *testing.T) {
	for _, pattern := range []string{"../../*.md", "../../docs/*.md"} {
		pages, err := filepath.Glob(pattern)
		require.NoError(t, err)
		require.NotEmpty(t, pages)
		for _, page := range pages {
			text, err := os.ReadFile(page)
			require.NoError(t, err)
			for _, link := range captures(`\]\(([^):]+)\)`, string(text)) { // not those with a scheme
				assertLinkLeadsSomewhere(t, page, link)
			}
		}
	}
}

func assertLinkLeadsSomewhere(t *testing.T, page, link string) {
	file, anchor, hasAnchor := strings.Cut(link, "#")
	target := page
	if file != "" {
		target = filepath.Join(filepath.Dir(page), file)
	}
	if _, err := os.Stat(target); !assert.NoError(t, err, page) || !hasAnchor {
		return
	}
	text, err := os.ReadFile(target)
	require.NoError(t, err)
	assert.Contains(t, anchors(string(text)), anchor, "%s links to %s", page, link)
}
