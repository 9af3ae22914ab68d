package workspace

import (
	"cmp"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"agentdesk/agent"
)

// RootOf is the folder that is recorded for an agent that works in this one: the top of its work tree,
// or else the folder itself.
func RootOf(folder string) string {
	folder = Resolved(folder)
	if tree := workTreeOf(folder); tree != "" && !holdsHome(tree) {
		return tree
	}
	return folder
}

func holdsHome(folder string) bool {
	home, err := os.UserHomeDir()
	return err == nil && Contains(folder, home) || folder == filepath.Dir(folder)
}

// Overlaps reports whether an agent that works in a folder may change the files below a root.
func Overlaps(folder, root string) bool {
	own := RootOf(folder)
	return Contains(root, own) || Contains(own, root) && !holdsHome(own)
}

// Covers reports whether the latest snapshot has gone into a folder. It has not if that is ignored.
func (r *Recorder) Covers(folder string) bool {
	rest, err := filepath.Rel(r.root, Resolved(folder))
	if err != nil || rest == "." {
		return true
	}
	at := &r.index.Top
	for name := range strings.SplitSeq(rest, string(filepath.Separator)) {
		at = cmp.Or(at.Children[name], &node{})
	}
	return at.IsDir && !at.Ignored
}

// Latest is the last snapshot, or else a new one.
func (r *Recorder) Latest() (string, error) {
	if r.index == nil || r.index.Commit == "" {
		return r.Snapshot()
	}
	return r.index.Commit, nil
}

// Snapshot records the folder as it is now, and returns the id of a commit. Its message lists what was left out.
func (r *Recorder) Snapshot() (string, error) {
	if holdsHome(r.root) { // it would copy the user's keys, too
		return "", errors.New("a home folder is too large")
	}
	if r.refusal != nil {
		return "", r.refusal
	}
	r.loadIndex()
	first := r.index.Commit == ""
	err := r.snapshot()
	if exitStatus(err) > 0 && !first { // the index may name objects that a power cut took
		r.index = &index{}
		err = r.snapshot()
	}
	if err != nil {
		r.index = nil // it is ahead of the repository
		if errors.Is(err, errTooLarge) {
			r.refusal = err
		}
		return "", err
	}
	if first {
		r.index.save(r.dir)
	}
	return r.index.Commit, nil
}

func (r *Recorder) snapshot() error {
	w, err := r.newWriter(false)
	if err != nil {
		return err
	}
	x := r.index
	s, err := r.scan()
	if err == nil {
		err = s.store(w)
	}
	commits, unstored := w.finish()
	if err = cmp.Or(err, unstored); err != nil {
		return err
	}
	if len(commits) > 0 {
		x.Commit, x.Tree = commits[0].id, commits[0].tree
	}
	x.unsaved = x.unsaved || len(commits)+len(s.changed) > 0
	return nil
}

// store writes the files that have changed, and a commit unless it would be the last one again.
func (s *scan) store(w *objectWriter) error {
	written, err := s.storeFiles(w)
	if err != nil {
		return err
	}
	var edits []treeEdit
	for _, path := range s.removed {
		edits = append(edits, treeEdit{path: path})
	}
	edits = append(edits, written...)
	slices.SortFunc(s.omitted, func(a, b omitted) int { return strings.Compare(a.Name, b.Name) })
	manifest, err := json.Marshal(s.omitted)
	if x := s.index; len(edits) > 0 || string(manifest) != x.Manifest {
		x.Manifest = string(manifest)
		w.commit(x.Manifest, x.Tree, edits)
	}
	return err
}

func (s *scan) storeFiles(w *objectWriter) (edits []treeEdit, err error) {
	root, err := os.OpenRoot(s.root)
	if err != nil {
		return nil, err
	}
	defer root.Close()
	slices.SortFunc(s.changed, func(a, b entry) int { return strings.Compare(a.path, b.path) })
	s.read.Store(0)
	s.toRead.Store(int64(len(s.changed)))
	defer s.toRead.Store(0)
	for _, e := range s.changed {
		if err := s.stopped(); err != nil {
			return nil, err
		}
		s.read.Add(1)
		mode, content, err := readFile(root, e.path)
		if err != nil {
			s.omit(e, agent.Unreadable)
			continue
		}
		e.Stamp = stampOf(e.info).trusted(s.began)
		if blob := versionOf(mode, content).Blob; blob != e.Blob {
			e.Blob = blob
			w.blob(content)
			edits = append(edits, treeEdit{e.path, blob})
		}
	}
	return edits, nil
}

// manifest reads what a snapshot has left out, by name.
func (r *Recorder) manifest(snapshot string) (map[string]omitted, error) {
	commit, err := r.object(snapshot)
	if err != nil {
		return nil, err
	}
	_, message, _ := strings.Cut(string(commit), "\n\n")
	var lines []omitted
	err = json.Unmarshal([]byte(message), &lines)
	byName := make(map[string]omitted, len(lines))
	for _, line := range lines {
		byName[line.Name] = line
	}
	return byName, err
}

// Compare returns what has changed from one snapshot to another, and what they do not cover, with the
// touched files first. A path that either has left out is no change: it may well have been there.
func (r *Recorder) Compare(before, after string) (Delta, []agent.LeftOut, error) {
	if before == after {
		return Delta{}, nil, nil
	}
	was, unread := r.manifest(before)
	is, err := r.manifest(after)
	if err = cmp.Or(unread, err); err != nil {
		return Delta{}, nil, err
	}
	changes, err := r.changes(Delta{before, after})
	if err != nil {
		return Delta{}, nil, err
	}
	isOmitted := func(path string) bool { return was[nameOf(path)].Why != "" || is[nameOf(path)].Why != "" }
	changes = slices.DeleteFunc(changes, func(c change) bool {
		return isOmitted(c.path) || slices.ContainsFunc(slices.Collect(parents(c.path)), isOmitted)
	})
	delta, err := r.storeDelta(changes, false)
	return delta, leftOut(was, is), err
}

func leftOut(was, is map[string]omitted) (paths []agent.LeftOut) {
	for _, manifest := range []map[string]omitted{is, was} {
		for name, line := range manifest {
			paths = append(paths, agent.LeftOut{Path: name, Why: line.Why, Touched: was[name] != is[name] && line.Modified != 0})
		}
	}
	return Distinct(paths)
}

// Distinct gives each path once, the touched ones first.
func Distinct(paths []agent.LeftOut) []agent.LeftOut {
	rank := func(p agent.LeftOut) string {
		if p.Touched {
			return "0" + p.Path
		}
		return "1" + p.Path
	}
	slices.SortStableFunc(paths, func(a, b agent.LeftOut) int { return strings.Compare(rank(a), rank(b)) })
	seen := map[string]bool{}
	return slices.DeleteFunc(paths, func(p agent.LeftOut) bool {
		again := seen[p.Path]
		seen[p.Path] = true
		return again
	})
}
