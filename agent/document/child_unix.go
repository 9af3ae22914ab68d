//go:build unix

package document

import "syscall"

// childAttributes keeps the child out of reach of Ctrl+C, which would look like a crash.
func childAttributes() *syscall.SysProcAttr { return &syscall.SysProcAttr{Setpgid: true} }
