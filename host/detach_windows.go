package host

import (
	"syscall"

	"golang.org/x/sys/windows"
)

// detached has neither the launcher's console nor its process group.
func detached() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{CreationFlags: windows.DETACHED_PROCESS | windows.CREATE_NEW_PROCESS_GROUP}
}
