package workspace

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"agentdesk/agent"
)

// Inspect says what removing a worktree would mean. The recorder is that of its Origin.
func (r *Recorder) Inspect(w *Worktree) (state agent.WorktreeState, err error) {
	state = agent.WorktreeState{Folder: w.Folder, Branch: w.Branch}
	if state.Unmerged, err = w.unmerged(r.ctx); err != nil || Locate(w.Folder).Gone {
		return state, err
	}
	plan, err := r.NewPlan()
	if err != nil {
		return state, err
	}
	defer plan.Close()
	if err := plan.addFork(w); err != nil {
		return state, err
	}
	codes, err := status(r.ctx, w.Folder)
	if err != nil {
		return state, err
	}
	for _, path := range slices.Sorted(maps.Keys(codes)) {
		switch s := plan.steps[path]; {
		case codes[path] != ignored && (s == nil || s.conflict != nil || s.writes()):
			state.Unsaved = append(state.Unsaved, nameOf(path))
		case codes[path] == ignored && !w.isAsPrepared(path) && !isCopy(plan.source, plan.disk, path):
			state.Ignored = append(state.Ignored, nameOf(path))
		}
	}
	hidden, err := w.hiddenWork(r.ctx)
	state.Unsaved = append(state.Unsaved, hidden...)
	return state, err
}

func isCopy(a, b *disk, path string) bool {
	one, _ := a.read(path) // what cannot be read is no copy
	other, _ := b.read(path)
	return one.Exists() && one.Blob == other.Blob
}

// unmerged reports whether the worktree's branch has commits that no other branch has.
func (w *Worktree) unmerged(ctx context.Context) (bool, error) {
	ref, g := "refs/heads/"+w.Branch, inCheckout(w.Origin)
	if err := g.run(ctx, "show-ref", "--verify", "--quiet", ref); exitStatus(err) == 1 {
		return false, nil // it has been renamed or deleted
	}
	holders, err := g.line(ctx, "for-each-ref", "--format=%(refname)", "--contains", ref, "refs/heads")
	return holders == ref, err
}

// hiddenWork lists what would be lost with a worktree although `git status` does not show it.
func (w *Worktree) hiddenWork(ctx context.Context) (work []string, err error) {
	g := inCheckout(w.Folder)
	holder, unlisted := g.line(ctx, "for-each-ref", "--count=1", "--contains", "HEAD", "refs/heads", "refs/tags")
	if holder == "" {
		work = append(work, "commits that are on no branch")
	}
	if _, err := os.Stat(filepath.Join(gitDirOf(w.Folder), "modules")); err == nil {
		work = append(work, agent.SubmoduleRepositories)
	}
	submodules, unread := g.submodules(ctx)
	for _, path := range submodules {
		if entries, _ := os.ReadDir(filepath.Join(w.Folder, path)); len(entries) > 0 {
			work = append(work, "the files in the submodule "+nameOf(path))
		}
	}
	files, err := g.fields(ctx, "ls-files", "-z", "-v")
	for _, file := range files {
		const watched = 'H' // any other letter is a file whose changes git was told to overlook
		if file[0] == watched {
			continue
		}
		if _, err := os.Lstat(filepath.Join(w.Folder, file[2:])); err == nil {
			work = append(work, nameOf(file[2:]))
		}
	}
	return work, cmp.Or(unlisted, unread, err)
}

// ErrHoldsWork is wrapped by the refusal to remove a worktree.
var ErrHoldsWork = errors.New("the worktree holds work that would be lost")

// Remove removes a worktree unless it holds unsaved work, or ignored files other than those that the
// user has agreed to lose. Its branch goes too, if another one has all its commits.
func (r *Recorder) Remove(w *Worktree, agreed []string) error {
	state, err := r.Inspect(w)
	if err != nil {
		return err
	}
	unagreed := slices.DeleteFunc(state.Ignored, func(name string) bool { return slices.Contains(agreed, name) })
	if work := slices.Concat(state.Unsaved, unagreed); len(work) > 0 {
		return fmt.Errorf("%w: %s", ErrHoldsWork, agent.ListSome(work))
	}
	g := inCheckout(w.Origin)
	if err := g.run(r.ctx, "worktree", "remove", "--force", w.Folder); err != nil && !Locate(w.Folder).Gone {
		return err
	}
	if !state.Unmerged {
		_ = g.run(r.ctx, "branch", "--quiet", "-D", w.Branch) // it may be gone, or checked out elsewhere
	}
	return errors.Join(w.ForgetBrought(), os.Remove(w.recordPath()))
}
