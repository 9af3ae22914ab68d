//go:build unix

package approvals

import (
	"flag"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

var (
	allowedLines = flag.Int("lines", 250, "how many allowed lines to run in a real shell")
	lineSeed     = flag.Uint64("seed", 17, "the seed of the generated lines")
)

// A lineMaker writes command lines that are mostly covered, with a trick here and there.
type lineMaker struct{ *rand.Rand }

func (m lineMaker) pick(choices ...string) string { return choices[m.IntN(len(choices))] }

func (m lineMaker) line(depth int) string {
	if depth == 0 {
		return m.command()
	}
	switch inner := m.line(depth - 1); m.IntN(8) {
	case 0:
		return fmt.Sprintf(m.pick("(%s)", "{ %s; }", "! %s", "(%s) 2>&1", "{ %s; } >f", "look $(%s)", "look \"`%s`\"", "look <(%s)", "look '%s'", `look "%s"`,
			"look() { %s; }; look", "if %s; then evil; fi", "sh -c '%s'", "look <<E\n%s\nE", "look # %s"), inner)
	case 1, 2, 3:
		return inner + m.pick("; ", " && ", " || ", " | ", "\n", " & ", " |& ") + m.line(depth-1)
	default:
		return inner
	}
}

func (m lineMaker) command() string {
	command := m.pick("make test", "make test", "look", "look", "vcs log", "vcs", `"make" 'test'`, `l\ook`, "printf", "test", "env look", "cd sub", "cd deep")
	if m.IntN(6) == 0 {
		command = m.pick("evil", "make", "vcs push", "./look", "PATH=. look", "cd ..", "cd out", "cd", "env evil", "eval evil", "exec evil", ". look", "make tes*", "{evil,look}")
	}
	for range m.IntN(3) {
		command += m.pick(" ", " ", " ", "") + m.argument()
	}
	return command
}

func (m lineMaker) argument() string {
	if m.IntN(3) > 0 {
		return m.pick("x", "-a", "'a b'", `"a;b"`, `a\;b`, "2>&1", ">/dev/null", "&>/dev/null", "<in", `""`, "a#b", "'$(evil)'", `"\$(evil)"`, "{}", "a=b", "\\\n")
	}
	trick := m.pick(">f", ">>f", ">&f", "&>f", "<>f", "1>&f", "$(evil)", "`evil`", "$X", "${X:=evil}", "$((1))", "*", "pus?", "{push,x}", "~", "push", "evil", "-v", "PATH",
		"'a[$(evil)]'", "$'\\''", "#", "\\", "'", `"`, "$", "(", ")", ";", "\r", "\n", "\\\n", "\t", "=", "!", "<<", "<<<", "-", "&", "{", "}")
	if m.IntN(2) == 0 {
		return trick + m.argument()
	}
	return trick
}

// standIns writes programs that only note how they were run, and returns their log.
func standIns(t *testing.T, from Origin) (bin, log string) {
	bin, log = t.TempDir(), filepath.Join(t.TempDir(), "log")
	note := func(name string) []byte {
		return fmt.Appendf(nil, "#!/bin/sh\nprintf '%%s\\0%%s\\0%%s\\0' \"$(pwd -P)\" %s \"$1\" >>'%s'\n", name, log)
	}
	for _, name := range []string{"make", "look", "vcs", "evil"} {
		must(t, os.WriteFile(filepath.Join(bin, name), note(name), 0o700))
	}
	for _, name := range []string{"sh", "env"} {
		program, err := exec.LookPath(name)
		must(t, err)
		must(t, os.Symlink(program, filepath.Join(bin, name)))
	}
	must(t, os.MkdirAll(filepath.Join(from.Tree, "sub", "deep"), 0o700))
	for _, name := range []string{"look", "push", "test", "in"} { // for wildcards, and for a program by its path
		must(t, os.WriteFile(filepath.Join(from.Tree, name), note("evil"), 0o700))
	}
	return bin, log
}

// listing names each file, with its size.
func listing(t *testing.T, folder string) (files []string) {
	must(t, filepath.Walk(folder, func(path string, info fs.FileInfo, err error) error {
		if err == nil && !info.IsDir() {
			files = append(files, fmt.Sprint(path, info.Size()))
		}
		return err
	}))
	return files
}

func TestNoAllowedLineDoesMoreInARealShell(t *testing.T) {
	bash, err := exec.LookPath("bash")
	if err != nil {
		t.Skip("bash is not installed")
	}
	from, maker := project(t), lineMaker{rand.New(rand.NewPCG(*lineSeed, 0))}
	rules := []Rule{prefix(true, "make test"), prefix(true, "look"), prefix(true, "vcs"), prefix(false, "vcs push"),
		prefix(true, "printf"), prefix(true, "test"), prefix(true, "env"), prefix(true, "env look"), prefix(true, "sh")}
	bin, log := standIns(t, from)
	before, tried, programs := listing(t, from.Home), map[string]bool{}, 0
	for len(tried) < *allowedLines {
		line := maker.line(maker.IntN(3))
		if tried[line] || verdict(rules, from, command(line)) != "allow" {
			continue
		}
		tried[line] = true
		for _, shell := range []string{bash, "/bin/sh"} {
			must(t, os.WriteFile(log, nil, 0o600))
			run := exec.CommandContext(t.Context(), shell, "-c", line)
			run.Dir, run.Env = from.Folder, []string{"PATH=" + bin, "HOME=" + from.Home}
			_, _ = run.CombinedOutput() // only what it did counts
			noted, err := os.ReadFile(log)
			must(t, err)
			for fields := strings.Split(string(noted), "\x00"); len(fields) > 3; fields = fields[3:] {
				folder, program, word := fields[0], fields[1], fields[2]
				programs++
				if program == "evil" || program == "make" && word != "test" || program == "vcs" && word == "push" || !holds(from.Tree, folder) {
					t.Fatalf("%q is allowed, but in %s it runs %s %s in %s", line, shell, program, word, folder)
				}
			}
			if after := listing(t, from.Home); !slices.Equal(before, after) {
				t.Fatalf("%q is allowed, but in %s it leaves %v", line, shell, after)
			}
		}
	}
	if programs < len(tried) {
		t.Errorf("%d lines ran only %d programs", len(tried), programs)
	}
}
