package cli

import (
	"log"
	"os"
	"path/filepath"
	"unsafe"

	"github.com/spf13/cobra"
	"golang.org/x/sys/windows"
	"golang.org/x/term"
)

// Windows decides from a program's header whether it gets a console, and whether a shell waits for
// it. So the program is linked twice: agentdesk.exe gets none, and agentdesk.com, which shells find
// first, does. A plain `go build` gives the second kind.

func init() {
	cobra.MousetrapHelpText = "" // or else Cobra ends a program that was started by a double click
}

// leaveOwnConsole closes a console that Windows opened for this process alone, as after a double click.
func leaveOwnConsole() {
	kernel := windows.NewLazySystemDLL("kernel32.dll")
	var pids [2]uint32
	if sharers, _, _ := kernel.NewProc("GetConsoleProcessList").Call(uintptr(unsafe.Pointer(&pids)), uintptr(len(pids))); sharers != 1 {
		return
	}
	// A handle that went with the console could come back as another file's.
	for _, stream := range []**os.File{&os.Stdin, &os.Stdout, &os.Stderr} {
		if !term.IsTerminal(int((*stream).Fd())) {
			continue
		}
		if null, err := os.OpenFile(os.DevNull, os.O_RDWR, 0); err == nil {
			_ = (*stream).Close()
			*stream = null
		}
	}
	log.SetOutput(os.Stderr)
	_, _, _ = kernel.NewProc("FreeConsole").Call() // it fails only without a console
}

// reportUnseen shows why the window did not open, if there is no standard error to say so on.
func reportUnseen(err error) {
	kind, _ := windows.GetFileType(windows.Handle(os.Stderr.Fd()))
	if kind == windows.FILE_TYPE_DISK || kind == windows.FILE_TYPE_PIPE || term.IsTerminal(int(os.Stderr.Fd())) {
		return
	}
	text, _ := windows.UTF16PtrFromString(oneLine(err.Error())) // which leaves no NUL in it
	_, _ = windows.MessageBox(0, text, windows.StringToUTF16Ptr("AgentDesk"), windows.MB_ICONERROR)
}

// launchFolders are those in which the system starts a program: its own after a double click, and System32 from
// a shortcut or a task that names none.
func launchFolders() []string {
	system, _ := windows.GetSystemDirectory() // "" is no folder
	program, err := os.Executable()
	if err != nil {
		return []string{system}
	}
	return []string{system, filepath.Dir(program)}
}
