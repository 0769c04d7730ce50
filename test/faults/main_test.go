// Package faults runs real servers against a Postgres and a Redis that fail, and checks from the
// outside that the promises of docs/reliability.md hold.
package faults

import (
	"context"
	"log"
	"os"
	"sync"
	"testing"
	"time"

	"hongbao/internal/testenv"
)

// patience bounds every wait for something that must happen. It is generous because a slow
// machine is no failure, and a passing test never waits it out.
const (
	patience     = 90 * time.Second
	pollInterval = 50 * time.Millisecond
)

// patiently returns a context for one step of a test.
func patiently(t *testing.T) context.Context {
	ctx, cancel := context.WithTimeout(t.Context(), patience)
	t.Cleanup(cancel)
	return ctx
}

var buildDir string

var serverBinary = sync.OnceValues(func() (string, error) { return testenv.BuildServer(buildDir) })

func TestMain(m *testing.M) {
	var err error
	if buildDir, err = os.MkdirTemp("", "hongbao-faults-"); err != nil {
		log.Fatal(err)
	}
	defer func() { _ = os.RemoveAll(buildDir) }()
	m.Run()
}
