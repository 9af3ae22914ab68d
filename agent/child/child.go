// Package child runs a program that talks over its standard input and output, and sees to
// it that neither the program nor what it started outlives AgentDesk, even after a kill.
package child

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"time"

	"agentdesk/agent"
	"agentdesk/agent/pattern"
	"agentdesk/agent/termtext"
)

// ErrMissing is wrapped by Start when the program is not installed.
var ErrMissing = errors.New("the program was not found")

// A Command is a program and all that it inherits.
type Command struct {
	Argv    []string
	Folder  string
	Environ []string // later entries win; its PATH is the one searched
	Secrets agent.Secrets
	Stderr  io.Writer // if set, it gets a copy of the program's standard error, with any secrets in it
}

// A Process is a running Command.
type Process struct {
	Stdin  io.WriteCloser
	Stdout io.Reader
	// Secrets are the command's, and the keys that it inherited.
	Secrets agent.Secrets
	// Path is where the program was found, and AddedEnv what it needed beyond the command's Environ.
	Path     string
	AddedEnv []string

	stderr tail
	stop   func()
	done   chan struct{}
	state  *os.ProcessState
	stdout *os.File
}

// drainTime bounds the wait for output from a stray process that holds the program's pipes.
const drainTime = time.Second

// Start runs c in a process group of its own. The caller must call Stop.
func Start(c Command) (*Process, error) {
	path, added, err := c.resolve()
	if err != nil {
		return nil, err
	}
	c.Environ = slices.Concat(c.Environ, added)
	p, err := c.start(exec.Command(path, c.Argv[1:]...))
	if err != nil {
		return nil, err
	}
	p.Path, p.AddedEnv = path, added
	return p, nil
}

// StartShell is Start for a line that the user wrote for the system's shell. Its errors are in Stdout.
func StartShell(line, folder string, environ []string) (*Process, error) {
	return Command{Folder: folder, Environ: environ}.start(shellCommand(line))
}

// start runs cmd in the place of c.Argv.
func (c Command) start(cmd *exec.Cmd) (*Process, error) {
	if info, err := os.Stat(c.Folder); c.Folder != "" && (err != nil || !info.IsDir()) {
		return nil, fmt.Errorf("the working folder %s does not exist", c.Folder)
	}
	theirIn, stdin, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	defer theirIn.Close()
	stdout, theirOut, err := os.Pipe()
	if err != nil {
		return nil, errors.Join(err, stdin.Close())
	}
	defer theirOut.Close()

	p := &Process{Stdin: stdin, Stdout: stdout, stdout: stdout, Secrets: c.secrets(), done: make(chan struct{})}
	cmd.Env = append([]string{}, c.Environ...) // never nil, which would pass on ours
	cmd.Dir, cmd.Stdin, cmd.Stdout, cmd.Stderr, cmd.WaitDelay = c.Folder, theirIn, theirOut, &p.stderr, drainTime
	if c.Stderr != nil {
		cmd.Stderr = io.MultiWriter(&p.stderr, c.Stderr)
	}
	endFamily, err := startGuarded(cmd, stdin, stdout)
	if err != nil {
		return nil, errors.Join(err, stdin.Close(), stdout.Close())
	}
	p.stop = sync.OnceFunc(func() {
		_ = stdin.Close()
		endFamily()
	})
	go func() {
		defer close(p.done)
		_ = cmd.Wait() // the state says how it went
		p.state = cmd.ProcessState
		p.stop()
		_ = stdout.SetReadDeadline(time.Now().Add(drainTime))
	}()
	return p, nil
}

// Stop ends the program and its descendants, politely at first, and waits for them.
func (p *Process) Stop() {
	p.stop()
	<-p.done
	_ = p.stdout.Close()
}

// Done is closed once the program has ended, for whatever reason.
func (p *Process) Done() <-chan struct{} { return p.done }

// ExitCode waits for the program to end, and returns its status, or -1 if a signal ended it.
func (p *Process) ExitCode() int {
	<-p.done
	return p.state.ExitCode()
}

// Ending stops the program, and says how it ended and what it last wrote to standard error.
func (p *Process) Ending() string {
	select { // a program that closed its output is usually about to exit with a telling status
	case <-p.done:
	case <-time.After(drainTime):
	}
	p.Stop()
	if words := p.stderr.last(p.Secrets); words != "" {
		return fmt.Sprintf("%v. Its last words:\n%s", p.state, words)
	}
	return p.state.String() + "."
}

var namesSecret = pattern.Lazy(`(?i)KEY|TOKEN|SECRET|PASSWORD`)

func (c Command) secrets() agent.Secrets {
	const shortest = 8 // anything shorter is a switch, and blanking it would garble the text
	secrets := slices.Clone(c.Secrets)
	for _, entry := range c.Environ {
		if name, value, _ := strings.Cut(entry, "="); namesSecret().MatchString(name) && len(value) >= shortest {
			secrets = append(secrets, value)
		}
	}
	return secrets
}

// Getenv returns the value that a program started with environ would see.
func Getenv(environ []string, name string) string {
	for _, entry := range slices.Backward(environ) {
		if key, value, _ := strings.Cut(entry, "="); sameVariable(key, name) {
			return value
		}
	}
	return ""
}

// TempDir returns the folder for temporary files that a program started with environ would use.
func TempDir(environ []string) string {
	if runtime.GOOS == "windows" {
		return cmp.Or(Getenv(environ, "TMP"), Getenv(environ, "TEMP"), Getenv(environ, "USERPROFILE"), os.TempDir())
	}
	if folder := Getenv(environ, "TMPDIR"); filepath.IsAbs(folder) {
		return folder
	}
	return "/tmp"
}

// A tail keeps the end of what is written to it. It is read only after the writing has ended.
type tail struct{ kept []byte }

const (
	tailKept  = 64 << 10 // far more than is shown, so that no secret is cut before it is blanked
	tailShown = 1500
)

func (t *tail) Write(p []byte) (int, error) {
	t.kept = append(t.kept, p...)
	if len(t.kept) > 2*tailKept {
		t.kept = slices.Clone(t.kept[len(t.kept)-tailKept:])
	}
	return len(p), nil
}

func (t *tail) last(secrets agent.Secrets) string {
	text := strings.TrimSpace(secrets.Redact(termtext.Plain(string(t.kept))))
	if len(text) > tailShown {
		text = "…" + text[len(text)-tailShown:]
	}
	return strings.ToValidUTF8(text, "")
}
