package cli

import (
	"os"

	"golang.org/x/sys/windows"
)

func flushInput(terminal *os.File) {
	_ = windows.FlushConsoleInputBuffer(windows.Handle(terminal.Fd())) // fails only for what is no console
}
