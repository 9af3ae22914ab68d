package workspace

import (
	"io/fs"
	"syscall"

	"golang.org/x/sys/windows"
)

// changeTime is when a file last changed. A listing on Windows has no better time than that of its content.
func changeTime(info fs.FileInfo) int64 { return info.ModTime().UnixNano() }

// withoutConsole keeps a console window from opening for each command.
func withoutConsole() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{CreationFlags: windows.CREATE_NO_WINDOW}
}
