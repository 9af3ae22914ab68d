//go:build unix

package child

import "os/exec"

// Prepare does nothing here. On Windows it lets a batch file start safely, and with no console window.
func Prepare(*exec.Cmd) {}

// PrepareForTerminal is Prepare for a program that uses our terminal.
func PrepareForTerminal(*exec.Cmd) {}

// shellCommand has the system's shell run a line, with its errors among its output.
func shellCommand(line string) *exec.Cmd { return exec.Command("/bin/sh", "-c", "exec 2>&1\n"+line) }
