package document

import (
	"syscall"

	"golang.org/x/sys/windows"
)

// childAttributes keeps the child from opening a console window.
func childAttributes() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{CreationFlags: windows.CREATE_NO_WINDOW}
}
