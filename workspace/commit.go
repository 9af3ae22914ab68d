package workspace

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
)

func needRepository(root string) error {
	if !isWorkTree(root) {
		return fmt.Errorf("%s is not a git repository", root)
	}
	return nil
}

// The codes of `git status` that matter here.
const (
	untracked = "??"
	ignored   = "!!"
)

// status gives git's two letters for each path that differs from the last commit, or is ignored.
func status(ctx context.Context, root string) (map[string]string, error) {
	if err := needRepository(root); err != nil {
		return nil, err
	}
	g, err := withoutFilters(ctx, root)
	if err != nil {
		return nil, err
	}
	// To look inside a submodule, git would run with that one's settings.
	lines, err := g.fields(ctx, "status", "--porcelain", "-z", "--no-renames", "--untracked-files=all", "--ignored=matching", "--ignore-submodules=dirty")
	codes := map[string]string{}
	for _, line := range lines {
		codes[line[3:]] = line[:2]
	}
	return codes, err
}

// Files lists the paths below a folder in a repository that are not ignored.
func Files(ctx context.Context, folder string) ([]string, error) {
	return inCheckout(folder).fields(ctx, "ls-files", "-z", "--cached", "--others", "--exclude-standard", "--deduplicate")
}

// Uncommitted names the files that differ from a repository's last commit.
func Uncommitted(ctx context.Context, root string) (names []string, err error) {
	codes, err := status(ctx, root)
	for path, code := range codes {
		if code != ignored {
			names = append(names, nameOf(path))
		}
	}
	slices.Sort(names)
	return names, err
}

// Commit commits the named files as they are on disk, and leaves whatever else is staged alone. It is an
// ordinary `git commit` in the user's environment, with hooks and filters. It returns git's summary.
func Commit(ctx context.Context, root string, names []string, message string, environ []string) (string, error) {
	if strings.TrimSpace(message) == "" {
		return "", errors.New("the commit message is empty")
	}
	codes, err := status(ctx, root)
	if err != nil {
		return "", err
	}
	var paths, added []string
	for _, name := range names {
		switch path := pathOf(name); codes[path] {
		case "", ignored:
		case untracked:
			paths, added = append(paths, literal(path)), append(added, literal(path))
		default:
			paths = append(paths, literal(path))
		}
	}
	if len(paths) == 0 {
		return "", errors.New("none of these files differs from the last commit")
	}
	g := git{dir: root, environ: slices.DeleteFunc(slices.Clone(environ), namesRepository)}
	// Hooks would inherit the pin, which breaks those that run git in another folder. So it is set only if needed.
	if top, _ := g.line(ctx, "rev-parse", "--show-toplevel"); Resolved(top) != Resolved(root) {
		g = g.pinned()
	}
	if err := g.onPaths(ctx, added, "add", "--intent-to-add"); err != nil {
		return "", err
	}
	output, err := g.pipe(ctx, joinFields(paths), "commit", "--only", "--message="+message, "--pathspec-from-file=-", "--pathspec-file-nul")
	if err != nil {
		if output != "" {
			err = fmt.Errorf("%w\n%s", err, strings.TrimSpace(output))
		}
		return "", errors.Join(err, g.onPaths(context.WithoutCancel(ctx), added, "rm", "--cached", "--force", "--quiet"))
	}
	summary, _, _ := strings.Cut(output, "\n")
	return summary, nil
}

// literal keeps a path from being read as a pattern.
func literal(path string) string { return ":(literal)" + path }

func (g git) onPaths(ctx context.Context, paths []string, args ...string) error {
	if len(paths) == 0 {
		return nil
	}
	_, err := g.pipe(ctx, joinFields(paths), append(args, "--pathspec-from-file=-", "--pathspec-file-nul")...)
	return err
}

// namesRepository reports whether an entry of the environment would lead git away from its folder.
func namesRepository(entry string) bool {
	name, _, _ := strings.Cut(entry, "=")
	return slices.Contains([]string{"GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR"}, name)
}
