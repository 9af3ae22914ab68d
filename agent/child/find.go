package child

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"time"
)

// Installed returns those of the names for which Start would find a program.
func Installed(names, environ []string) []string {
	missing := func(name string) bool {
		_, err := Command{Argv: []string{name}, Environ: environ}.find()
		return err != nil
	}
	if slices.ContainsFunc(names, missing) {
		environ = slices.Concat(environ, loginPath(environ))
	}
	return slices.DeleteFunc(slices.Clone(names), missing)
}

// resolve finds the program. Where it or its interpreter is not on the PATH, it goes on to that of the
// login shell, which an app that was started from a menu lacks. added is then the variable to run it with.
func (c Command) resolve() (path string, added []string, err error) {
	path, err = c.find()
	if err == nil && c.hasInterpreter(path) || err != nil && !errors.Is(err, ErrMissing) {
		return path, nil, err
	}
	added = loginPath(c.Environ)
	c.Environ = slices.Concat(c.Environ, added)
	path, err = c.find()
	return path, added, err
}

// find searches the command's own PATH, since this process may have been started with another.
func (c Command) find() (string, error) {
	name := c.Argv[0]
	if rest, ok := strings.CutPrefix(name, "~/"); ok {
		name = filepath.Join(Home(c.Environ), rest)
	}
	switch {
	case filepath.IsAbs(name):
		return lookAt(name)
	case filepath.Base(name) != name:
		path, _ := filepath.Abs(filepath.Join(c.Folder, name))
		return lookAt(path)
	}
	for _, folder := range filepath.SplitList(Getenv(c.Environ, "PATH")) {
		if path, err := exec.LookPath(filepath.Join(folder, name)); err == nil && filepath.IsAbs(folder) {
			return path, nil
		}
	}
	return "", fmt.Errorf("%w: %s is not on the PATH", ErrMissing, name)
}

func lookAt(path string) (string, error) {
	found, err := exec.LookPath(path)
	if errors.Is(err, os.ErrNotExist) || errors.Is(err, exec.ErrNotFound) {
		return "", fmt.Errorf("%w: there is no %s", ErrMissing, path)
	}
	return found, err
}

// Home returns the home folder of a program started with environ.
func Home(environ []string) string {
	for _, name := range []string{"HOME", "USERPROFILE"} {
		if folder := Getenv(environ, name); folder != "" {
			return folder
		}
	}
	folder, _ := os.UserHomeDir() // without one, the program is reported as missing
	return folder
}

// hasInterpreter is false for a script such as "#!/usr/bin/env node" whose interpreter is not on the PATH.
func (c Command) hasInterpreter(path string) bool {
	f, err := os.Open(path)
	if err != nil {
		return true
	}
	defer f.Close()
	line, _ := bufio.NewReader(io.LimitReader(f, 256)).ReadString('\n')
	words := strings.Fields(line)
	if len(words) < 2 || words[0] != "#!/usr/bin/env" {
		return true
	}
	c.Argv = words[1:]
	if c.Argv[0] == "-S" && len(c.Argv) > 1 {
		c.Argv = c.Argv[1:]
	}
	_, err = c.find()
	return err == nil
}

// shellTime is how long the user's shell may take to start.
const shellTime = 10 * time.Second

// loginPath returns the variable PATH with the folders of the user's login shell added, or nothing if
// that cannot be asked. The shell is interactive too, since version managers set themselves up only then.
func loginPath(environ []string) []string {
	const mark = "agentdesk-path="
	if runtime.GOOS == "windows" {
		return npmPath(environ)
	}
	shell := Getenv(environ, "SHELL")
	if !filepath.IsAbs(shell) {
		return nil
	}
	// Every kind of shell passes PATH on to sh in the same form.
	script := `/bin/sh -c 'printf "\n` + mark + `%s\n" "$PATH"'`
	p, err := Command{Folder: Home(environ), Environ: environ}.start(exec.Command(shell, "-l", "-i", "-c", script))
	if err != nil {
		return nil
	}
	defer p.Stop()
	defer time.AfterFunc(shellTime, p.Stop).Stop()
	for lines := bufio.NewScanner(p.Stdout); lines.Scan(); {
		if folders, ok := strings.CutPrefix(lines.Text(), mark); ok {
			return []string{"PATH=" + strings.Trim(Getenv(environ, "PATH")+":"+folders, ":")}
		}
	}
	return nil
}

// npmPath stands in for loginPath on Windows, where a window that was open while Node.js was installed
// lacks its folders.
func npmPath(environ []string) []string {
	path := Getenv(environ, "PATH")
	if folder := Getenv(environ, "APPDATA"); folder != "" {
		path += ";" + filepath.Join(folder, "npm")
	}
	if folder := Getenv(environ, "ProgramFiles"); folder != "" {
		path += ";" + filepath.Join(folder, "nodejs")
	}
	return []string{"PATH=" + path}
}
