// Package e2e tests whole servers through their public interfaces, on the
// embedded form and on real Postgres and Redis.
package e2e

import (
	"fmt"
	"log"
	"os"
	"testing"

	"go.uber.org/goleak"

	"hongbao/internal/testenv"
)

// Shared by all tests, each of which has a database of its own.
var (
	postgres    *testenv.Postgres
	redisServer *testenv.Redis
)

func TestMain(m *testing.M) {
	for _, name := range []string{"DATABASE_URL", "REDIS_URL", "HONGBAO_JWT_SECRET"} {
		_ = os.Unsetenv(name) // the commands under test must never reach a developer's own
	}
	stop, err := startBackends()
	if err != nil {
		log.Fatal(err)
	}
	status := m.Run()
	stop()
	if status == 0 {
		// os/signal keeps its loop for the life of the process.
		if err := goleak.Find(
			goleak.IgnoreAnyFunction("os/signal.loop"),
			goleak.IgnoreAnyFunction("github.com/valyala/fasthttp.updateServerDate.func1"),    // one for the process
			goleak.IgnoreAnyFunction("github.com/valyala/fasthttp.(*workerPool).Start.func2"), // ends after its sleep
		); err != nil {
			log.Fatal(err)
		}
	}
	os.Exit(status)
}

func startBackends() (stop func(), err error) {
	if missing := testenv.Missing(); missing != nil && os.Getenv("CI") == "true" {
		return nil, missing
	} else if missing != nil {
		// go test hides what a passing package prints.
		if terminal, err := os.OpenFile("/dev/tty", os.O_WRONLY, 0); err == nil {
			_, _ = fmt.Fprintf(terminal, "testing the embedded form only: %v\n", missing)
			_ = terminal.Close()
		}
		return func() {}, nil
	}
	if postgres, err = testenv.StartPostgres(); err != nil {
		return nil, err
	}
	if redisServer, err = testenv.StartRedis(); err != nil {
		postgres.Close()
		return nil, err
	}
	return func() {
		redisServer.Close()
		postgres.Close()
	}, nil
}
