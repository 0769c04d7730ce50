//go:build !linux

package testenv

import "syscall"

// Only Linux can tie a child's life to its parent's.
func signalOnParentDeath(syscall.Signal) *syscall.SysProcAttr {
	return &syscall.SysProcAttr{}
}
