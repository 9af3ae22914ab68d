package workspace

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"

	"agentdesk/agent/child"
)

// ErrNoGit is returned on a machine without the git program.
var ErrNoGit = errors.New("git is not installed")

// A git is a way to run the git program.
type git struct {
	dir     string
	options []string // before the subcommand
	environ []string
}

// inCheckout is an inert git for a folder of a user's repository.
func inCheckout(dir string) git { return inert(dir).pinned() }

// pinned keeps git in the checkout that holds its folder. Otherwise core.worktree could lead it to the
// files of another, and a damaged .git to the repository above.
func (g git) pinned() git {
	if top := workTreeOf(Resolved(g.dir)); top != "" {
		g.environ = append(slices.Clip(g.environ), "GIT_WORK_TREE="+top, "GIT_CEILING_DIRECTORIES="+filepath.Dir(top))
	}
	return g
}

// inert is a git that runs no hook or monitor and fetches nothing, whatever a repository configures.
func inert(dir string) git {
	// Variables such as GIT_DIR would lead to another repository.
	environ := slices.DeleteFunc(os.Environ(), func(entry string) bool { return strings.HasPrefix(entry, "GIT_") })
	g := git{dir: dir, environ: append(environ, "GIT_OPTIONAL_LOCKS=0", "GIT_NO_LAZY_FETCH=1", "GIT_ALLOW_PROTOCOL=")}
	return g.with("core.hooksPath="+os.DevNull, "core.fsmonitor=", "submodule.recurse=false", "gc.auto=0", "maintenance.auto=false")
}

// withoutFilters is inCheckout for commands that read or write a work tree's files, which would run filters.
func withoutFilters(ctx context.Context, dir string) (git, error) {
	g := inCheckout(dir)
	keys, err := g.fields(ctx, "config", "--list", "--name-only", "-z")
	for _, key := range keys {
		if !strings.HasPrefix(key, "filter.") {
			continue
		}
		if strings.Contains(key, "=") { // git would end the key there
			return g, fmt.Errorf("the repository's setting %q cannot be switched off", key)
		}
		g = g.with(key + "=")
	}
	return g, err
}

// with overrides settings, each given as key=value.
func (g git) with(settings ...string) git {
	g.options = slices.Clip(g.options)
	for _, setting := range settings {
		g.options = append(g.options, "-c", setting)
	}
	return g
}

// A process is a git command that keeps what it writes to standard error.
type process struct {
	*exec.Cmd
	name   string
	ctx    context.Context
	stderr bytes.Buffer
}

func (g git) command(ctx context.Context, args ...string) *process {
	p := &process{Cmd: exec.CommandContext(ctx, "git", slices.Concat(g.options, args)...), name: args[0], ctx: ctx}
	p.Dir, p.Env, p.Stderr = g.dir, g.environ, &p.stderr
	child.Prepare(p.Cmd)
	// Asked politely, git removes its locks.
	p.Cancel = func() error { return p.Process.Signal(syscall.SIGTERM) }
	p.WaitDelay = time.Second
	return p
}

// explain gives a failure in git's own words.
func (p *process) explain(err error) error {
	switch {
	case err == nil, errors.Is(err, exec.ErrWaitDelay): // a hook has left a process behind
		return nil
	case errors.Is(err, exec.ErrNotFound):
		return ErrNoGit
	case p.ctx.Err() != nil:
		return context.Cause(p.ctx)
	}
	const longest = 8 << 10
	said := strings.TrimSpace(p.stderr.String())
	return &gitError{"git " + p.name + ": " + cmp.Or(said[max(0, len(said)-longest):], err.Error()), err}
}

type gitError struct {
	text  string
	cause error
}

func (e *gitError) Error() string { return e.text }
func (e *gitError) Unwrap() error { return e.cause }

// exitStatus is that of the git command that gave an error, or -1.
func exitStatus(err error) int {
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		return exit.ExitCode()
	}
	return -1
}

// pipe runs a command with some input, and returns its output.
func (g git) pipe(ctx context.Context, input string, args ...string) (string, error) {
	var output strings.Builder
	p := g.command(ctx, args...)
	p.Stdout = &output
	if input != "" {
		p.Stdin = strings.NewReader(input)
	}
	err := p.Run()
	return output.String(), p.explain(err)
}

func (g git) run(ctx context.Context, args ...string) error {
	_, err := g.pipe(ctx, "", args...)
	return err
}

// line runs a command that writes one.
func (g git) line(ctx context.Context, args ...string) (string, error) {
	output, err := g.pipe(ctx, "", args...)
	return strings.TrimSuffix(output, "\n"), err
}

// fields runs a command that was given -z.
func (g git) fields(ctx context.Context, args ...string) ([]string, error) {
	output, err := g.pipe(ctx, "", args...)
	return splitFields(output), err
}

func splitFields(output string) []string {
	if output == "" {
		return nil
	}
	return strings.Split(strings.TrimSuffix(output, "\x00"), "\x00")
}

func joinFields(fields []string) string { return strings.Join(fields, "\x00") + "\x00" }
