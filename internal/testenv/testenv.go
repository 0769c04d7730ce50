// Package testenv starts private Postgres, Redis and Hongbao processes on loopback, for the tests
// and the benchmark. On Linux they die with the process that started them.
package testenv

import (
	"errors"
	"fmt"
	"os/exec"
)

// Missing returns nil when Postgres and redis-server are installed, and otherwise says which is not.
func Missing() error {
	_, postgresErr := postgresBinDir()
	_, redisErr := exec.LookPath(redisProgram)
	if redisErr != nil {
		redisErr = fmt.Errorf("%s is not installed", redisProgram)
	}
	return errors.Join(postgresErr, redisErr)
}
