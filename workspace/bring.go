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
	"strings"

	"agentdesk/agent"
)

// A broughtFile is a worktree's file as it was when it was brought into the main folder.
type broughtFile struct {
	Mode    agent.FileMode
	Content []byte
}

func (f broughtFile) version() version {
	if f.Mode == "" {
		return version{}
	}
	return versionOf(f.Mode, f.Content)
}

var errRepository = errors.New("it is a repository of its own")

// A fork is where a worktree has parted from the main folder.
type fork struct {
	git    git
	commit string
	// differing has the paths at which the worktree differs from the commit, and what the commit has there.
	differing map[string]agent.Blob
}

func (w *Worktree) fork(ctx context.Context) (f fork, err error) {
	if Locate(w.Folder).Project != Locate(w.Origin).Project || !isWorkTree(w.Folder) {
		return f, fmt.Errorf("%s is no longer a worktree of %s", w.Folder, w.Origin)
	}
	if f.git, err = withoutFilters(ctx, w.Folder); err != nil {
		return f, err
	}
	theirs, err := StartOf(ctx, w.Origin, "")
	if err != nil {
		return f, err
	}
	if f.commit, err = f.git.line(ctx, "merge-base", "HEAD", theirs); err != nil {
		return f, fmt.Errorf("find the commit that the worktree and the main folder share: %w", err)
	}
	added, unlisted := f.git.fields(ctx, "ls-files", "-z", "--others", "--exclude-standard")
	fields, err := f.git.fields(ctx, "diff-index", "-z", "--ignore-submodules=dirty", f.commit, "--")
	f.differing = map[string]agent.Blob{}
	for _, path := range added {
		f.differing[path] = agent.Blob{}
	}
	for err == nil && len(fields) > 0 {
		var file agent.FileChange
		file, fields = cutRaw(fields)
		f.differing[pathOf(file.Path)] = file.Old
	}
	return f, cmp.Or(unlisted, err)
}

// base is a file as a checkout of the commit has it, with its line ends converted.
func (f fork) base(ctx context.Context, path string) (version, error) {
	blob := f.differing[path]
	if !blob.Exists() {
		return version{}, nil
	}
	content, err := f.git.pipe(ctx, "", "cat-file", "--filters", f.commit+":"+path)
	return versionOf(blob.Mode, []byte(content)), err
}

// AddWorktree adds all that a worktree has changed, committed or not, to a plan for its Origin.
func (p *Plan) AddWorktree(w *Worktree) error {
	f, err := w.fork(p.recorder.ctx)
	if err != nil {
		return err
	}
	source, err := openDisk(w.Folder)
	if err != nil {
		return err
	}
	p.sources = append(p.sources, source)
	for path := range f.differing {
		if err := p.addFrom(source, f, path); err != nil {
			return err
		}
	}
	// What was brought before and has changed since would collide with itself.
	for name, earlier := range w.Brought {
		path := pathOf(name)
		current, err := source.read(path)
		if s := p.steps[path]; err != nil || s != nil && !errors.Is(s.conflict, errCollision) && s.writes() {
			continue
		}
		delete(p.steps, path)
		if err := p.add(change{path, earlier.version(), current}); err != nil {
			return err
		}
	}
	return nil
}

func (p *Plan) addFrom(source *disk, f fork, path string) error {
	const submodule = "160000"
	current, err := source.read(path)
	if kind, _, _ := source.typeOf(path + "/.git"); strings.HasSuffix(path, "/") || f.differing[path].Mode == submodule || kind.IsDir() {
		err = errRepository
	}
	if err != nil {
		p.steps[path] = &step{change: change{path: path}, conflict: err}
		return nil
	}
	base, err := f.base(p.recorder.ctx, path)
	if err != nil || base.Blob == current.Blob {
		return err
	}
	return p.add(change{path, base, current})
}

// NoteBrought remembers the named files as they are now. With none, it forgets them all.
func (w *Worktree) NoteBrought(names []string) error {
	source, err := openDisk(w.Folder)
	if err != nil {
		return err
	}
	defer source.close()
	if w.Brought == nil || len(names) == 0 {
		w.Brought = map[string]broughtFile{}
	}
	for _, name := range names {
		mode, content, _ := readFile(source.root, pathOf(name)) // it may have been deleted
		w.Brought[name] = broughtFile{mode, content}
	}
	return w.save()
}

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
	// If the main folder has lost what was brought into it, that is unsaved again.
	if err := plan.AddWorktree(&Worktree{Folder: w.Folder, Origin: w.Origin}); err != nil {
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
		case codes[path] == ignored && !slices.Contains(w.Prepared, path) && !isCopy(plan.sources[0], plan.disk, path):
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
	ref, g := "refs/heads/"+w.Branch, inert(w.Origin)
	if err := g.run(ctx, "show-ref", "--verify", "--quiet", ref); exitStatus(err) == 1 {
		return false, nil // it has been renamed or deleted
	}
	holders, err := g.line(ctx, "for-each-ref", "--format=%(refname)", "--contains", ref, "refs/heads")
	return holders == ref, err
}

// hiddenWork lists what would be lost with a worktree although `git status` does not show it.
func (w *Worktree) hiddenWork(ctx context.Context) (work []string, err error) {
	g := inert(w.Folder)
	holder, unlisted := g.line(ctx, "for-each-ref", "--count=1", "--contains", "HEAD", "refs/heads", "refs/tags")
	if holder == "" {
		work = append(work, "commits that are on no branch")
	}
	if _, err := os.Stat(filepath.Join(gitDirOf(w.Folder), "modules")); err == nil {
		work = append(work, "the repositories of its submodules")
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
	return work, cmp.Or(unlisted, err)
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
	if work := append(state.Unsaved, unagreed...); len(work) > 0 {
		return fmt.Errorf("%w: %s", ErrHoldsWork, agent.ListSome(work))
	}
	g := inert(w.Origin)
	if err := g.run(r.ctx, "worktree", "remove", "--force", w.Folder); err != nil && !Locate(w.Folder).Gone {
		return err
	}
	if !state.Unmerged {
		_ = g.run(r.ctx, "branch", "--quiet", "-D", w.Branch) // it may be gone, or checked out elsewhere
	}
	return os.Remove(w.recordPath())
}
