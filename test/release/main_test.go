// Package release tests what GoReleaser builds for this machine, outside the checkout.
package release

import (
	"errors"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"
	"go.yaml.in/yaml/v3"

	"hongbao/internal/testenv"
)

const (
	checkout = "../.."
	version  = "1.2.3"
)

// workDir holds the one build that all tests share.
var workDir string

func TestMain(m *testing.M) {
	var err error
	if workDir, err = os.MkdirTemp("", "hongbao-release-"); err != nil {
		log.Fatal(err)
	}
	m.Run()
	_ = os.RemoveAll(workDir)
}

// skipIfMissing skips a test that lacks a program, or in CI fails it.
func skipIfMissing(t *testing.T, missing error) {
	t.Helper()
	if missing != nil && os.Getenv("CI") != "true" {
		t.Skip(missing)
	}
	require.NoError(t, missing)
}

func need(t *testing.T, programs ...string) {
	t.Helper()
	for _, program := range programs {
		_, err := exec.LookPath(program)
		skipIfMissing(t, err)
	}
}

// artifact is the path of the one built file that matches a pattern.
func artifact(t *testing.T, pattern string) string {
	t.Helper()
	if runtime.GOOS != "linux" {
		t.Skip("the package is for Linux")
	}
	need(t, "goreleaser")
	require.NoError(t, buildOnce())
	found, err := filepath.Glob(filepath.Join(workDir, "dist", pattern))
	require.NoError(t, err)
	require.Len(t, found, 1, pattern)
	return found[0]
}

var buildOnce = sync.OnceValue(func() error {
	config := filepath.Join(workDir, "goreleaser.yaml")
	if err := writeHostConfig(config); err != nil {
		return err
	}
	build := exec.Command("goreleaser", "release", "--snapshot", "--config", config)
	build.Dir, build.Env = checkout, append(os.Environ(), "VERSION="+version)
	if output, err := build.CombinedOutput(); err != nil {
		return fmt.Errorf("goreleaser: %w\n%s", err, output)
	}
	return nil
})

// writeHostConfig copies the configuration with only this machine's target, since each takes minutes
// to compile and `goreleaser release` has no flag to choose one.
func writeHostConfig(path string) error {
	text, err := os.ReadFile(filepath.Join(checkout, ".goreleaser.yaml"))
	if err != nil {
		return err
	}
	type unchanged = map[string]yaml.Node
	var config struct {
		Dist   string
		Builds [1]struct {
			Targets []string
			Rest    unchanged `yaml:",inline"`
		}
		Rest unchanged `yaml:",inline"`
	}
	if err := yaml.Unmarshal(text, &config); err != nil {
		return err
	}
	config.Dist = filepath.Join(workDir, "dist")
	config.Builds[0].Targets = []string{runtime.GOOS + "_" + runtime.GOARCH}
	text, err = yaml.Marshal(config)
	return errors.Join(err, os.WriteFile(path, text, 0o600))
}

// run runs a program that must succeed, away from the checkout, and returns its standard output.
func run(t *testing.T, env []string, program string, args ...string) string {
	t.Helper()
	cmd := testenv.Command(t.Context(), program, env, args...)
	cmd.Dir = filepath.Join(workDir, "dist")
	output, err := cmd.Output()
	if failure, failed := errors.AsType[*exec.ExitError](err); failed {
		t.Fatalf("%s: %v\n%s%s", cmd, err, output, failure.Stderr)
	}
	require.NoError(t, err)
	return string(output)
}

func read(t *testing.T, path ...string) string {
	t.Helper()
	text, err := os.ReadFile(filepath.Join(path...))
	require.NoError(t, err)
	return string(text)
}
