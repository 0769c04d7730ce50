package release

import (
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const (
	unitPath     = "usr/lib/systemd/system/hongbao.service"
	settingsPath = "etc/hongbao/hongbao.env"
)

// unpack returns a folder with the package's files.
func unpack(t *testing.T) (root string) {
	deb := artifact(t, "*.deb")
	need(t, "dpkg-deb")
	root = t.TempDir()
	run(t, nil, "dpkg-deb", "--extract", deb, root)
	return root
}

// assignments are the NAME=value lines of a unit or an environment file.
func assignments(text string) (lines []string) {
	for line := range strings.Lines(text) {
		if !strings.HasPrefix(line, "#") && strings.Contains(line, "=") {
			lines = append(lines, strings.TrimSpace(line))
		}
	}
	return lines
}

// unit is the service as systemd would start it, with its paths under another root.
type unit struct {
	binary, stateDir string
	args, env        []string
}

func readUnit(t *testing.T, root string) (u unit) {
	var fromFile []string
	for _, line := range assignments(read(t, root, unitPath)) {
		switch name, value, _ := strings.Cut(line, "="); name {
		case "ExecStart":
			words := strings.Fields(value)
			u.binary, u.args = filepath.Join(root, words[0]), words[1:]
		case "StateDirectory":
			u.stateDir = filepath.Join(root, "var/lib", value)
		case "Environment":
			u.env = append(u.env, strings.Fields(strings.ReplaceAll(value, "=/", "="+root+"/"))...)
		case "EnvironmentFile":
			fromFile = assignments(read(t, root, value))
		}
	}
	u.env = append(u.env, fromFile...) // the file wins
	require.FileExists(t, u.binary)
	return u
}

func TestSystemdAcceptsTheUnitAndFindsItHardened(t *testing.T) {
	root := unpack(t)
	need(t, "systemd-analyze")
	path := filepath.Join(root, unitPath)
	// Its dependencies are not in this root.
	verify := exec.CommandContext(t.Context(), "systemd-analyze", "verify", "--root", root, "--recursive-errors=no", "--man=no", path)
	complaints, err := verify.CombinedOutput()
	require.NoError(t, err, "%s", complaints)
	assert.Empty(t, string(complaints))
	run(t, nil, "systemd-analyze", "security", "--offline=true", "--threshold=20", path) // out of 100, where less is safer
}
