package release

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestTheArchiveHoldsTheReleaseWithItsLicencesAndDocs(t *testing.T) {
	archive, dir := artifact(t, "*.tar.gz"), t.TempDir()
	run(t, nil, "tar", "--extract", "--file", archive, "--directory", dir)
	dir = filepath.Join(dir, strings.TrimSuffix(filepath.Base(archive), ".tar.gz"))

	assert.Contains(t, run(t, nil, filepath.Join(dir, "hongbao"), "version"), "hongbao "+version+" (")
	assert.Equal(t, read(t, checkout, "LICENSE"), read(t, dir, "LICENSE"))
	assertDocsAreIn(t, dir)

	licences := read(t, dir, "THIRD-PARTY-LICENSES.txt")
	linked := 0
	for line := range strings.Lines(run(t, nil, "go", "version", "-m", filepath.Join(dir, "hongbao"))) {
		if fields := strings.Fields(line); len(fields) > 2 && fields[0] == "dep" {
			assert.True(t, strings.Contains(licences, "==== "+fields[1]+"@"+fields[2]), "no licence of %s", fields[1])
			linked++
		}
	}
	assert.Positive(t, linked)
}

func assertDocsAreIn(t *testing.T, dir string) {
	t.Helper()
	for _, name := range []string{
		"README.md", "README.zh-CN.md", "CHANGELOG.md", "THIRD-PARTY-LICENSES.txt", "schema.graphqls",
		"docs/install.md", "docs/images/demo.png", "deploy/alerts.yml",
	} {
		assert.FileExists(t, filepath.Join(dir, name))
	}
}

func TestEachFileHasItsChecksum(t *testing.T) {
	checked := run(t, nil, "sha256sum", "--check", artifact(t, "SHA256SUMS"))
	for _, pattern := range []string{"*.tar.gz", "*.deb"} {
		assert.Contains(t, checked, filepath.Base(artifact(t, pattern)))
	}
}
