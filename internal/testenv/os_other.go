//go:build !unix

package testenv

import (
	"errors"
	"os"
	"os/exec"
)

func pause(*os.Process) error  { return errors.ErrUnsupported }
func resume(*os.Process) error { return errors.ErrUnsupported }
func dropRoot(*exec.Cmd) error { return nil }
