package release

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// dpkgIn returns a dpkg that works on a folder in place of the system. It tells the package's
// scripts of the folder in DPKG_ROOT.
func dpkgIn(t *testing.T, root string) func(args ...string) {
	need(t, "dpkg", "deb-systemd-helper", "systemd-sysusers")
	require.NoError(t, os.MkdirAll(filepath.Join(root, "var/lib/dpkg"), 0o755))
	path := []string{"PATH=" + os.Getenv("PATH") + ":/usr/sbin:/sbin"} // dpkg insists on finding ldconfig
	return func(args ...string) {
		t.Helper()
		options := []string{"--root", root, "--log", os.DevNull, "--force-script-chrootless,not-root,depends"}
		run(t, path, "dpkg", append(options, args...)...)
	}
}

func TestThePackageKeepsTheDataThroughUpgradeRemovalAndPurge(t *testing.T) {
	deb, root := artifact(t, "*.deb"), t.TempDir()
	dpkg := dpkgIn(t, root)
	settings := filepath.Join(root, settingsPath)
	enabled := filepath.Join(root, "etc/systemd/system/multi-user.target.wants/hongbao.service")

	dpkg("--install", deb)
	assert.Regexp(t, `(?m)^hongbao:.*nologin$`, read(t, root, "etc/passwd"))
	assert.NoFileExists(t, enabled, "the operator chooses the database first")
	info, err := os.Stat(settings)
	require.NoError(t, err)
	assert.Equal(t, os.FileMode(0o600), info.Mode())
	assertDocsAreIn(t, filepath.Join(root, "usr/share/doc/hongbao"))
	assert.Equal(t, read(t, checkout, "LICENSE"), read(t, root, "usr/share/doc/hongbao/copyright"))

	const edited = "HONGBAO_LISTEN=127.0.0.1:9090\n"
	require.NoError(t, os.WriteFile(settings, []byte(edited), 0o600))
	run(t, nil, "systemctl", "--root", root, "enable", "hongbao")
	u := readUnit(t, root)
	run(t, u.env, u.binary, "migrate")
	database := read(t, u.stateDir, "hongbao.db")

	dpkg("--install", deb) // dpkg takes the same version through the steps of an upgrade
	assert.Equal(t, edited, read(t, settings))
	assert.FileExists(t, enabled)

	dpkg("--remove", "hongbao")
	assert.NoFileExists(t, u.binary)
	assert.Equal(t, edited, read(t, settings))

	dpkg("--purge", "hongbao")
	assert.NoFileExists(t, settings)
	assert.NoFileExists(t, enabled)
	assert.Contains(t, read(t, root, "etc/passwd"), "hongbao:")
	assert.True(t, database == read(t, u.stateDir, "hongbao.db"), "the database has changed")
}
