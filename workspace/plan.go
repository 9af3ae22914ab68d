package workspace

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"slices"

	"agentdesk/agent"
)

var errObstructed = errors.New("something else is in its place")

// A Plan is some changes, merged with the files as they are now. Nothing is touched until Apply. It
// must be closed before its Recorder.
type Plan struct {
	recorder *Recorder
	disk     *disk
	steps    map[string]*step // by path
	keep     map[string]bool  // folders that stay when they become empty
	source   *disk            // the worktree that it brings in, if any
}

// A step takes one file from what is on disk to what it is to be.
type step struct {
	change
	merged   bool // it keeps edits that were made since
	conflict error
}

func (s *step) writes() bool { return s.conflict == nil && s.from.Blob != s.to.Blob }

// NewPlan returns a plan that does nothing yet.
func (r *Recorder) NewPlan() (*Plan, error) {
	d, err := openDisk(r.root)
	if err != nil {
		return nil, err
	}
	return &Plan{recorder: r, disk: d, steps: map[string]*step{}, keep: map[string]bool{}}, nil
}

// Close releases the folder.
func (p *Plan) Close() {
	p.disk.close()
	if p.source != nil {
		p.source.close()
	}
}

// Add makes a delta's changes after those that the plan has, except to the named files.
func (p *Plan) Add(d Delta, except map[string]bool) error {
	changes, err := p.recorder.changes(d)
	if len(changes) == 0 {
		return err
	}
	wanted, err := p.recorder.readManifest(d.To)
	if err != nil {
		return err
	}
	clear(p.keep) // the last delta leads to the state that is wanted
	for _, name := range wanted.Empty {
		p.keep[pathOf(name)] = true
	}
	for _, c := range changes {
		if except[nameOf(c.path)] {
			continue
		}
		if err := p.add(c); err != nil {
			return err
		}
	}
	return nil
}

func (p *Plan) add(c change) error {
	s := p.steps[c.path]
	if s == nil {
		current, unreadable := p.disk.read(c.path)
		s = &step{change: change{c.path, current, current}, conflict: unreadable}
		p.steps[c.path] = s
	}
	if s.conflict != nil {
		return nil //nolint:nilerr // the plan names it as a conflict
	}
	result, err := p.recorder.merge(s.to, c)
	if errors.Is(err, errCollision) {
		s.conflict = err
		return nil
	}
	s.to, s.merged = result, s.merged || result.Blob != c.to.Blob
	return err
}

// LeaveOut drops the named files from the plan.
func (p *Plan) LeaveOut(names []string) error {
	for _, name := range names {
		if p.steps[pathOf(name)] == nil {
			return fmt.Errorf("%s is not among the files", name)
		}
	}
	for _, name := range names {
		delete(p.steps, pathOf(name))
	}
	return nil
}

// sorted gives the steps by path, once it has found those that something obstructs.
func (p *Plan) sorted() (steps []*step) {
	removed := map[string]bool{}
	for path, s := range p.steps {
		removed[path] = s.writes() && !s.to.Exists()
	}
	for _, path := range slices.Sorted(maps.Keys(p.steps)) {
		s := p.steps[path]
		if s.writes() && !s.from.Exists() && (p.disk.obstructed(path, removed) || p.leavesFileAbove(path)) {
			s.conflict = errObstructed
		}
		steps = append(steps, s)
	}
	return steps
}

// leavesFileAbove reports whether the plan writes a file where a path needs a folder.
func (p *Plan) leavesFileAbove(path string) bool {
	for dir := range parents(path) {
		if s := p.steps[dir]; s != nil && s.writes() && s.to.Exists() {
			return true
		}
	}
	return false
}

// Files says what would happen. It leaves out the files that are as wanted already.
func (p *Plan) Files() (files []agent.PlannedFile) {
	for _, s := range p.sorted() {
		file := agent.PlannedFile{Path: nameOf(s.path)}
		switch {
		case s.conflict != nil:
			file.Conflict = withoutPath(s.conflict).Error()
		case !s.writes():
			continue
		case !s.to.Exists():
			file.Action = "delete"
		case !s.from.Exists():
			file.Action = "create"
		case s.merged:
			file.Action = "merge, keeping other edits"
		default:
			file.Action = "replace"
		}
		files = append(files, file)
	}
	return files
}

// Settled names the files that are as wanted once the plan is applied.
func (p *Plan) Settled() (names []string) {
	for _, s := range p.sorted() {
		if s.conflict == nil {
			names = append(names, nameOf(s.path))
		}
	}
	return names
}

func (p *Plan) writes() (changes []change) {
	for _, s := range p.sorted() {
		if s.writes() {
			changes = append(changes, s.change)
		}
	}
	return changes
}

// Fingerprint is the same for two plans that would write the same over the same.
func (p *Plan) Fingerprint() string {
	hash := sha256.New()
	for _, c := range p.writes() {
		fmt.Fprintf(hash, "%q %v %v\n", c.path, c.from.Blob, c.to.Blob)
	}
	return hex.EncodeToString(hash.Sum(nil))
}

// Save stores all that Apply will overwrite and write. Adding the delta to a new plan finishes an
// Apply that was cut short, and adding its reverse undoes one, finished or not.
func (p *Plan) Save() (Delta, error) { return p.recorder.storeDelta(p.writes(), manifest{}, true) }

// Apply changes the files, each in one step. One that has changed since it was planned is left alone. The
// error names the first that failed, and counts the rest.
func (p *Plan) Apply() error {
	changes, logged := p.writes(), p.recorder.loggedPermissions()
	p.disk.removeTemporary(maps.Keys(p.steps))
	var failures []error
	note := func(c change, err error) {
		if err != nil {
			failures = append(failures, fmt.Errorf("%s: %w", nameOf(c.path), withoutPath(err)))
		}
	}
	for _, c := range changes { // these come first, since they may make room for the others
		if !c.to.Exists() {
			note(c, p.disk.remove(c.path, c.from.Blob, p.keep))
		}
	}
	for _, c := range changes {
		if c.to.Exists() {
			note(c, p.write(c, p.permissionsFor(c.path, logged)))
		}
	}
	if len(failures) > 1 {
		return fmt.Errorf("%w (and %s)", failures[0], agent.Count(len(failures)-1, "more file"))
	}
	return errors.Join(failures...)
}

// withoutPath is the cause of a failure on a file, for a text that names the file already.
func withoutPath(err error) error {
	if failure, ok := errors.AsType[*fs.PathError](err); ok {
		return failure.Err
	}
	return err
}

func (p *Plan) write(c change, permissions fs.FileMode) error {
	content, err := p.recorder.content(c.to)
	if err != nil {
		return err
	}
	return p.disk.replace(c.path, c.from.Blob, c.to.Mode, permissions, content)
}
