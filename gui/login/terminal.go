package login

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"slices"
	"strings"

	"github.com/adrg/xdg"

	"agentdesk/agent"
	"agentdesk/agent/pattern"
)

var errNoTerminal = errors.New("no terminal program was found")

// terminals lists the emulators to try, each with what it wants before a program and its arguments.
func terminals() [][]string {
	return [][]string{
		{"xdg-terminal-exec"}, {os.Getenv("TERMINAL"), "-e"}, {"x-terminal-emulator", "-e"},
		{"gnome-terminal", "--"}, {"ptyxis", "--"}, {"konsole", "-e"}, {"xfce4-terminal", "-x"},
		{"kitty"}, {"alacritty", "-e"}, {"foot"}, {"wezterm", "start", "--"}, {"xterm", "-e"},
	}
}

// keepOpen runs its arguments, and leaves their last words on the screen.
const keepOpen = `"$@"; printf '\nPress Enter to close.'; read -r _`

// runInTerminal does not wait for the login. It starts outside any project, as the agent's program does.
func runInTerminal(method agent.LoginMethod, environ []string) error {
	for _, terminal := range terminals() {
		path, err := exec.LookPath(terminal[0])
		if err != nil {
			continue
		}
		cmd := exec.Command(path, slices.Concat(terminal[1:], []string{"/bin/sh", "-c", keepOpen, "sh"}, method.Command)...)
		cmd.Dir, cmd.Env = xdg.Home, slices.Concat(environ, method.Env)
		if err := cmd.Start(); err != nil {
			return fmt.Errorf("start %s: %w", terminal[0], err)
		}
		go func() { _ = cmd.Wait() }() // the terminal shows how it went
		return nil
	}
	return errNoTerminal
}

var plainWord = pattern.Lazy(`^[\w@%+=:,./-]+$`)

// commandLine writes a method for the user's shell: PowerShell on Windows, and otherwise any of POSIX.
func commandLine(method agent.LoginMethod) string {
	if runtime.GOOS == "windows" {
		return powerShellLine(method)
	}
	words := slices.Clone(method.Command)
	if len(method.Env) > 0 {
		words = slices.Concat([]string{"env", "--"}, method.Env, words)
	}
	for i, word := range words {
		if !plainWord().MatchString(word) {
			words[i] = "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
		}
	}
	return strings.Join(words, " ")
}

func powerShellLine(method agent.LoginMethod) string {
	// PowerShell takes the curly quotes for straight ones.
	escape := strings.NewReplacer("'", "''", "‘", "‘‘", "’", "’’", "‚", "‚‚", "‛", "‛‛").Replace
	var line strings.Builder
	for _, entry := range method.Env {
		name, value, _ := strings.Cut(entry, "=")
		fmt.Fprintf(&line, "Set-Item -LiteralPath 'env:%s' -Value '%s'; ", escape(name), escape(value))
	}
	line.WriteString("&")
	for _, word := range method.Command {
		fmt.Fprintf(&line, " '%s'", escape(word))
	}
	return line.String()
}
