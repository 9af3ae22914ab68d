package workspace

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"agentdesk/agent"
	"agentdesk/storage/folders"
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

// A fork is where a checkout began its own changes: a worktree, or a submodule in one.
type fork struct {
	git    git
	commit string
	prefix string // of its paths within the worktree
}

func (w *Worktree) fork(ctx context.Context) (f fork, err error) {
	if !isWorkTree(w.Folder) || Resolved(commonDirOf(w.Folder)) != Resolved(commonDirOf(w.Origin)) {
		return f, fmt.Errorf("%s is no longer a worktree of %s", w.Folder, w.Origin)
	}
	if f.git, err = withoutFilters(ctx, w.Folder); err != nil {
		return f, err
	}
	f.commit, err = w.forkCommit(ctx, f.git)
	return f, err
}

// differing has the paths at which the checkout may differ from the commit, and what the commit has there.
func (f fork) differing(ctx context.Context) (map[string]agent.Blob, error) {
	added, unlisted := f.git.fields(ctx, "ls-files", "-z", "--others", "--exclude-standard")
	fields, err := f.git.fields(ctx, "diff-index", "-z", "--ignore-submodules=dirty", f.commit, "--")
	differing := map[string]agent.Blob{}
	for _, path := range added {
		differing[path] = agent.Blob{}
	}
	for err == nil && len(fields) > 0 {
		var file agent.FileChange
		file, fields = cutRaw(fields)
		differing[pathOf(file.Path)] = file.Old
	}
	return differing, cmp.Or(unlisted, err)
}

// forkCommit is the one after which the worktree's own changes begin: its start, unless it has since come
// to share a later one with the main folder, or was rebased.
func (w *Worktree) forkCommit(ctx context.Context, g git) (string, error) {
	theirs, err := StartOf(ctx, w.Origin, "")
	if err != nil {
		return "", err
	}
	output, err := g.line(ctx, "merge-base", "--all", "HEAD", theirs, cmp.Or(w.Start, theirs))
	if err != nil {
		return "", fmt.Errorf("find the commit that the worktree began at: %w", err)
	}
	bases := strings.Split(output, "\n")
	if slices.Contains(bases, w.Start) {
		return w.Start, nil
	}
	return bases[0], nil
}

// AddWorktree adds all that a worktree has changed, committed or not, to a plan for its Origin.
func (p *Plan) AddWorktree(w *Worktree) error {
	if err := p.addFork(w); err != nil {
		return err
	}
	// A file that was brought before and has changed since would collide with itself.
	for name, earlier := range w.brought() {
		path := pathOf(name)
		s := p.steps[path]
		if s != nil && s.writes() && !s.merged {
			continue
		}
		current, err := p.source.read(path)
		if err != nil || s != nil && s.writes() && current.Blob == earlier.version().Blob {
			continue
		}
		delete(p.steps, path)
		if err := p.add(change{path, earlier.version(), current}); err != nil {
			return err
		}
	}
	return nil
}

func (p *Plan) addFork(w *Worktree) error {
	f, err := w.fork(p.recorder.ctx)
	if err != nil {
		return err
	}
	if p.source, err = openDisk(w.Folder); err != nil {
		return err
	}
	return p.addCheckout(f)
}

func (p *Plan) addCheckout(f fork) error {
	differing, undiffed := f.differing(p.recorder.ctx)
	submodules, err := f.git.submodules(p.recorder.ctx)
	if err = cmp.Or(undiffed, err); err != nil {
		return err
	}
	for _, path := range submodules {
		_, moved := differing[path]
		delete(differing, path)
		if err := p.addSubmodule(f.prefix+path, moved); err != nil {
			p.addConflict(f.prefix+path, err)
		}
	}
	return p.addFiles(f, differing)
}

func (p *Plan) addFiles(f fork, differing map[string]agent.Blob) error {
	current := map[string]version{}
	for ownPath, old := range differing {
		path := f.prefix + ownPath
		file, unreadable := p.source.read(path)
		if _, nested, _ := p.source.typeOf(strings.TrimSuffix(path, "/") + "/.git"); nested || old.Mode == submoduleMode {
			unreadable = errRepository
		}
		if unreadable != nil {
			p.addConflict(path, unreadable)
			delete(differing, ownPath)
			continue
		}
		current[ownPath] = file
	}
	bases, err := f.bases(p.recorder.ctx, differing)
	for ownPath, file := range current {
		if base := bases[ownPath]; err == nil && base.Blob != file.Blob {
			err = p.add(change{f.prefix + ownPath, base, file})
		}
	}
	return err
}

func (p *Plan) addConflict(path string, why error) {
	p.steps[path] = &step{change: change{path: path}, conflict: why}
}

func (w *Worktree) broughtPath() string { return w.Folder + ".brought" }

// brought has, by name, the files as they were last brought into Origin.
func (w *Worktree) brought() map[string]broughtFile {
	files := map[string]broughtFile{}
	content, _ := os.ReadFile(w.broughtPath()) // without it, more files count as conflicts
	_ = json.Unmarshal(content, &files)
	return files
}

// NoteBrought remembers the named files as they are now.
func (w *Worktree) NoteBrought(names []string) error {
	source, err := openDisk(w.Folder)
	if err != nil {
		return err
	}
	defer source.close()
	files := w.brought()
	for _, name := range names {
		mode, content, _ := readFile(source.root, pathOf(name)) // it may have been deleted
		files[name] = broughtFile{mode, content}
	}
	content, err := json.Marshal(files)
	if err != nil {
		return err
	}
	return folders.WriteFile(w.broughtPath(), content)
}

// ForgetBrought is for when the main folder has been put back.
func (w *Worktree) ForgetBrought() error { return os.RemoveAll(w.broughtPath()) }
