// Package workspace knows about the folders that agents work in: their projects, checkpoints and worktrees.
//
// A Recorder takes snapshots of a folder, and keeps what differs between two as a Delta. A Plan merges
// deltas with the files as they are now, and applies them. An agent can write a repository's settings,
// so only Commit runs the hooks, filters and monitors that those name.
package workspace

import (
	"cmp"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"agentdesk/agent"
	"agentdesk/agent/pattern"
)

// Locate finds the project of a folder, and the branch that is checked out there. A folder that
// has gone stays in the repository that held it. It runs nothing.
func Locate(folder string) agent.Checkout {
	if !filepath.IsAbs(folder) { // none, or one that was imported from another system
		return agent.Checkout{Project: folder, Tree: folder, Gone: folder != ""}
	}
	info, err := os.Stat(folder)
	found := agent.Checkout{Project: Resolved(folder), Gone: errors.Is(err, fs.ErrNotExist) || err == nil && !info.IsDir()}
	found.Tree = found.Project
	if tree := workTreeOf(found.Project); tree != "" {
		gitDir := gitDirOf(tree)
		found.Project, found.Branch = projectOf(tree, gitDir), branchOf(firstLine(filepath.Join(gitDir, "HEAD")))
		found.Tree = tree
	}
	return found
}

// workTreeOf is the top of the checkout that holds a folder, or "".
func workTreeOf(folder string) string {
	for !isWorkTree(folder) {
		if folder == filepath.Dir(folder) {
			return ""
		}
		folder = filepath.Dir(folder)
	}
	return folder
}

func isWorkTree(folder string) bool { return firstLine(filepath.Join(gitDirOf(folder), "HEAD")) != "" }

// gitDirOf follows the .git file of a worktree or a submodule.
func gitDirOf(tree string) string {
	dotGit := filepath.Join(tree, ".git")
	if target, ok := strings.CutPrefix(firstLine(dotGit), "gitdir: "); ok && !agent.OnOtherShare(target, tree) {
		return from(tree, target)
	}
	return dotGit
}

// commonDirOf is the folder of a checkout's repository that all its worktrees share.
func commonDirOf(tree string) string {
	gitDir := gitDirOf(tree)
	return from(gitDir, firstLine(filepath.Join(gitDir, "commondir")))
}

// projectOf leads from a linked worktree to its repository. Any folder can claim to be a worktree,
// so that counts only if the repository names it in turn.
func projectOf(tree, gitDir string) string {
	worktrees := filepath.Dir(gitDir)
	if filepath.Base(worktrees) != "worktrees" {
		return tree
	}
	named := from(gitDir, firstLine(filepath.Join(gitDir, "gitdir")))
	if Resolved(filepath.Dir(named)) != Resolved(tree) {
		return tree
	}
	repository := Resolved(filepath.Dir(worktrees))
	if strings.HasPrefix(filepath.Base(repository), ".") { // .git, or the usual .bare
		return filepath.Dir(repository)
	}
	return cmp.Or(submoduleOf(repository), repository)
}

var workTreeSetting = pattern.Lazy(`(?m)^\s*worktree = "?([^"\r\n]+)`)

// submoduleOf is the checkout of a submodule's repository, which lies in its parent's .git, or else "". It
// counts only if the two name each other.
func submoduleOf(repository string) string {
	named := workTreeSetting().FindStringSubmatch(smallFile(filepath.Join(repository, "config")))
	if named == nil || agent.OnOtherShare(named[1], repository) {
		return ""
	}
	tree := Resolved(from(repository, named[1]))
	if Resolved(gitDirOf(tree)) != repository {
		return ""
	}
	return tree
}

func branchOf(head string) string {
	const shortHash = 7
	ref, symbolic := strings.CutPrefix(head, "ref: ")
	switch {
	case !symbolic:
		return head[:min(len(head), shortHash)]
	case ref == "refs/heads/.invalid": // the real one is in a reftable
		return ""
	}
	return strings.TrimPrefix(ref, "refs/heads/")
}

// firstLine is empty for all but a regular file: opening a pipe would wait for ever.
func firstLine(path string) string {
	const longest = 4096
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return ""
	}
	file, err := os.Open(path)
	if err != nil {
		return ""
	}
	defer file.Close()
	start, _ := io.ReadAll(io.LimitReader(file, longest)) // what could be read will do
	line, _, _ := strings.Cut(string(start), "\n")
	return strings.TrimSpace(line)
}

func from(base, path string) string {
	if filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	return filepath.Join(base, path)
}

// Resolved is a path with its links followed, if it exists.
func Resolved(path string) string {
	if target, err := filepath.EvalSymlinks(path); err == nil {
		return target
	}
	return filepath.Clean(path)
}
