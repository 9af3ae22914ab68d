//go:build unix

package host

import (
	"syscall"
)

// detached is a session of its own, which no signal to the launcher's group or terminal reaches.
func detached() *syscall.SysProcAttr { return &syscall.SysProcAttr{Setsid: true} }
