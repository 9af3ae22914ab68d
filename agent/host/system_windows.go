package host

import (
	"syscall"

	"golang.org/x/sys/windows"
)

// detached has neither the launcher's console nor its process group.
func detached() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{CreationFlags: windows.DETACHED_PROCESS | windows.CREATE_NEW_PROCESS_GROUP}
}

// checkPrivate has nothing to check: the data and the temporary folder are both in the user's profile.
func checkPrivate(string) error { return nil }
