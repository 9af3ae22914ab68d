//go:build unix && !linux

package cli

import (
	"os"

	"golang.org/x/sys/unix"
)

func flushInput(terminal *os.File) {
	_ = unix.IoctlSetPointerInt(int(terminal.Fd()), unix.TIOCFLUSH, unix.TCIFLUSH) // fails only for what is no terminal
}
