package child

import (
	"cmp"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"syscall"

	"golang.org/x/sys/windows"
)

// Prepare makes a command start with no console window. If it is a batch file, its arguments stay
// text, or else Start fails. Call it once the command's Env is set.
func Prepare(cmd *exec.Cmd) {
	PrepareForTerminal(cmd)
	cmd.SysProcAttr.CreationFlags |= windows.CREATE_NO_WINDOW
}

// PrepareForTerminal is Prepare for a program that uses our terminal.
func PrepareForTerminal(cmd *exec.Cmd) {
	cmd.SysProcAttr = cmp.Or(cmd.SysProcAttr, new(syscall.SysProcAttr))
	if cmd.Err != nil {
		return
	}
	cmd.Path = withExtension(cmd)
	if s, ok := readShim(cmd.Path); ok {
		cmd.Err = s.replace(cmd)
	}
	if cmd.Err != nil || !IsBatch(cmd.Path) { // a shim's interpreter may be a batch file too
		return
	}
	cmd.SysProcAttr.CmdLine, cmd.Err = batchLine(cmd.Path, cmd.Args[1:])
	cmd.Path = shellPath()
	// Otherwise a batch file that names a program would get the one in the project's folder.
	cmd.Env = append(cmd.Environ(), "NoDefaultCurrentDirectoryInExePath=1")
}

// withExtension is the file that Start would run, which adds .cmd as readily as .exe.
func withExtension(cmd *exec.Cmd) string {
	path := cmd.Path
	if !filepath.IsAbs(path) {
		path, _ = filepath.Abs(filepath.Join(cmd.Dir, path))
	}
	if found, err := exec.LookPath(path); err == nil {
		return filepath.Clean(found)
	}
	return cmd.Path
}

func readShim(path string) (shim, bool) {
	if !IsBatch(path) {
		return shim{}, false
	}
	const longest = 8 << 10
	file, err := os.Open(path)
	if err != nil {
		return shim{}, false
	}
	defer file.Close()
	text, _ := io.ReadAll(io.LimitReader(file, longest)) // part of a shim is none
	return parseShim(string(text))
}

// replace has cmd start what the shim would.
func (s shim) replace(cmd *exec.Cmd) error {
	folder := filepath.Dir(cmd.Path)
	argv := []string{filepath.Join(folder, s.target)}
	if s.interpreter != "" {
		path, err := exec.LookPath(filepath.Join(folder, s.interpreter+".exe"))
		if err != nil {
			path, err = Command{Argv: []string{s.interpreter}, Environ: cmd.Environ()}.find()
		}
		if err != nil {
			return fmt.Errorf("it needs %s, which is not on the PATH", s.interpreter)
		}
		argv = slices.Concat([]string{path}, s.options, argv)
	}
	cmd.Path, cmd.Args = argv[0], append(argv, cmd.Args[1:]...)
	return nil
}

// shellPath is not taken from ComSpec, which may name a shell with other rules for quotes.
func shellPath() string {
	folder, _ := windows.GetSystemDirectory()
	return filepath.Join(cmp.Or(folder, `C:\Windows\System32`), "cmd.exe")
}

// shellCommand has the system's shell run a line, with its errors among its output.
func shellCommand(line string) *exec.Cmd {
	cmd := exec.Command(shellPath())
	cmd.SysProcAttr = &syscall.SysProcAttr{CmdLine: shellLine("(" + line + ") 2>&1")}
	return cmd
}
