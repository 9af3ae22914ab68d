package cli

import (
	"os"

	"golang.org/x/sys/unix"
)

func flushInput(terminal *os.File) {
	_ = unix.IoctlSetInt(int(terminal.Fd()), unix.TCFLSH, unix.TCIFLUSH) // fails only for what is no terminal
}
