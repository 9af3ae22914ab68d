// Package editor opens a file at a line in the user's editor. The path comes from an agent, so it
// reaches the editor as one absolute argument, through no shell. The system is never asked to
// "open" it, which could run it.
package editor

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"

	"agentdesk/agent"
	"agentdesk/agent/child"
)

const fileField, lineField = "{file}", "{line}"

// A family is some editors that take a place in the same way.
type family struct {
	programs []string
	args     string
	terminal bool // they have no window of their own
	forwards bool // on Windows, their batch file passes its arguments on untouched
}

// families are in order of preference.
func families() []family {
	return []family{
		{programs: []string{"code", "cursor", "windsurf", "codium"}, args: "--goto {file}:{line}", forwards: true},
		{programs: []string{"zeditor", "zed", "subl"}, args: "{file}:{line}"},
		{programs: []string{"idea", "goland", "pycharm", "webstorm", "clion", "kate", "kwrite", "mousepad"}, args: "--line {line} {file}"},
		{programs: []string{"gnome-text-editor", "gedit", "geany", "xed", "pluma", "gvim", "mvim", "emacs"}, args: "+{line} {file}"},
		{programs: []string{"nvim", "vim", "vi", "nano", "micro", "hx", "kak"}, args: "+{line} {file}", terminal: true},
	}
}

func familyOf(program string) (family, bool) {
	name := strings.TrimSuffix(filepath.Base(program), filepath.Ext(program))
	for _, f := range families() {
		if slices.Contains(f.programs, name) {
			return f, true
		}
	}
	return family{}, false
}

// Open starts the editor that a setting names, or else the likeliest one, and does not wait for it.
// The place's path must come from Find.
func Open(setting string, place agent.Location) error {
	argv, err := command(setting, place)
	if err != nil {
		return err
	}
	if program, _ := exec.LookPath(argv[0]); child.IsBatch(program) && !safeInBatch(program, place.Path) {
		return errors.New("this file's name cannot be passed safely to an editor that starts from a batch file")
	}
	cmd := exec.Command(argv[0], argv[1:]...)
	cmd.Dir, _ = os.UserHomeDir() // some editors run the settings that they find in their working folder
	child.Prepare(cmd)
	if err := cmd.Start(); err != nil {
		return fmt.Errorf("start the editor: %w", err)
	}
	go func() { _ = cmd.Wait() }() // only so that it leaves no zombie
	return nil
}

// safeInBatch reports whether an editor's batch file can be given a file's name. The name arrives in
// quotes, but a batch file that builds a command of its own from it may undo them.
func safeInBatch(program, name string) bool {
	f, _ := familyOf(program)
	return f.forwards || !strings.ContainsAny(name, `&|<>^%!"()`)
}

func command(setting string, place agent.Location) ([]string, error) {
	words, err := Parse(setting)
	if err != nil {
		return nil, err
	}
	if len(words) == 0 {
		words = likeliest()
	}
	if len(words) == 0 {
		return nil, errors.New("no editor was found; name yours in Settings, under Window")
	}
	fields := strings.NewReplacer(fileField, place.Path, lineField, strconv.Itoa(max(place.Line, 1)))
	words = withPlace(words)
	for i := range words {
		words[i] = fields.Replace(words[i])
	}
	return words, nil
}

// Parse splits the setting into words. It refuses one in which a file's name could be read as a command.
func Parse(setting string) ([]string, error) {
	words, err := child.Split(setting)
	if err != nil {
		return nil, fmt.Errorf("The editor's command cannot be used. %w", err)
	}
	for i, word := range words {
		if strings.Contains(word, fileField) && (i == 0 || strings.ContainsAny(word, " \t\n")) {
			return nil, errors.New("in the editor's command, {file} must be an argument, and not part of a quoted command")
		}
	}
	return words, nil
}

// withPlace completes a command that does not say where the file goes.
func withPlace(words []string) []string {
	if slices.ContainsFunc(words, func(word string) bool { return strings.Contains(word, fileField) }) {
		return words
	}
	f, known := familyOf(words[0])
	if !known {
		return append(words, fileField)
	}
	words = append(words, strings.Fields(f.args)...)
	if f.terminal {
		return append(terminal(), words...)
	}
	return words
}

// likeliest is the known editor that the environment names, or else one that is installed.
func likeliest() []string {
	for _, variable := range []string{"VISUAL", "EDITOR"} {
		program, _, _ := strings.Cut(os.Getenv(variable), " ")
		if f, known := familyOf(program); known && installed(program) && (!f.terminal || terminal() != nil) {
			return []string{program}
		}
	}
	for _, f := range families() {
		if i := slices.IndexFunc(f.programs, installed); i >= 0 && (!f.terminal || terminal() != nil) {
			return []string{f.programs[i]}
		}
	}
	switch runtime.GOOS {
	case "darwin":
		return []string{"open", "-t"} // as text, whatever its type
	case "windows":
		return []string{"notepad"}
	}
	return nil
}

// terminal starts a command for a terminal window. These terminals all take the rest as a list
// of arguments; others join it into a line for a shell.
func terminal() []string {
	for _, words := range [][]string{{"xdg-terminal-exec"}, {"gnome-terminal", "--"}, {"konsole", "-e"}, {"kitty", "--"}, {"alacritty", "-e"}, {"foot", "--"}, {"xterm", "-e"}} {
		if installed(words[0]) {
			return words
		}
	}
	return nil
}

func installed(program string) bool {
	_, err := exec.LookPath(program)
	return err == nil
}
