package trust

import (
	"context"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"agentdesk/agent"
)

// Folders lists where an agent that works in project looks for settings: there, above it, and in the
// main checkout of a git worktree. Home is left out, because what lies there is the user's own.
func Folders(project, home string) (folders []string) {
	homeInfo, _ := os.Stat(home) // without one, no folder is the same
	for starts := []string{project, resolved(project)}; len(starts) > 0; starts = starts[1:] {
		// This ends at the top, which is its own parent.
		for folder := starts[0]; !slices.Contains(folders, folder); folder = filepath.Dir(folder) {
			folders = append(folders, folder)
			if main := mainCheckout(folder); main != "" {
				starts = append(starts, main)
			}
		}
	}
	return slices.DeleteFunc(folders, func(folder string) bool {
		info, err := os.Stat(folder)
		return err != nil || os.SameFile(info, homeInfo)
	})
}

// mainCheckout is empty unless tree claims to be a linked worktree.
func mainCheckout(tree string) string {
	const longest = 4096
	text := readStart(filepath.Join(tree, ".git"), longest)
	gitDir, ok := strings.CutPrefix(strings.TrimSpace(text), "gitdir: ")
	if !ok || agent.OnOtherShare(gitDir, tree) || filepath.Base(filepath.Dir(gitDir)) != "worktrees" {
		return ""
	}
	if !filepath.IsAbs(gitDir) {
		gitDir = filepath.Join(tree, gitDir)
	}
	return resolved(filepath.Join(gitDir, "..", "..", ".."))
}

// Below finds each folder of this name in the whole of a project, and gives its path from there.
func Below(ctx context.Context, project, name string) (found []string, err error) {
	err = fs.WalkDir(os.DirFS(project), ".", func(path string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil: // the agent cannot read it either
		case strings.EqualFold(entry.Name(), name):
			found = append(found, path)
		case entry.IsDir() && entry.Name() == ".git":
			return fs.SkipDir
		}
		return context.Cause(ctx)
	})
	return found, err
}

func resolved(path string) string {
	if target, err := filepath.EvalSymlinks(path); err == nil {
		return target
	}
	return path
}

func isInside(path, folder string) bool {
	below, err := filepath.Rel(folder, path)
	return err == nil && filepath.IsLocal(below)
}
