package workspace

import (
	"cmp"
	"errors"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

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

// Prepare is a Snapshot that only serves to make the next one quick, so it takes none right after another.
func (r *Recorder) Prepare() (string, error) {
	const recent = 10 * time.Second
	if r.index != nil && time.Since(r.index.scanned) < recent {
		return r.Latest()
	}
	return r.Snapshot()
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
	s, err := r.scan()
	if err != nil {
		return err
	}
	x := r.index
	x.scanned = s.began
	if len(s.changed)+len(s.removed) == 0 && s.manifest.encode() == x.Manifest {
		return nil
	}
	w, err := r.newWriter(false)
	if err != nil {
		return err
	}
	err = s.store(w)
	commits, unstored := w.finish()
	if err = cmp.Or(err, unstored); err != nil {
		return err
	}
	if len(commits) > 0 {
		x.Commit, x.Tree = commits[0].id, commits[0].tree
	}
	x.unsaved = true
	return nil
}

// store writes the files that have changed, and a commit unless it would be the last one again.
func (s *scan) store(w *objectWriter) error {
	if err := s.logPermissions(); err != nil {
		return err
	}
	written, err := s.storeFiles(w)
	if err != nil {
		return err
	}
	var edits []treeEdit
	for _, removed := range s.removed {
		edits = append(edits, treeEdit{path: removed})
	}
	edits = append(edits, written...)
	x, message := s.index, s.manifest.encode()
	switch {
	case x.Tree != "" && isCrowded(edits): // only an empty tree takes those quickly
		w.commit(message, "", x.Top.addFiles(nil, ""))
	case len(edits) > 0 || message != x.Manifest:
		w.commit(message, x.Tree, edits)
	}
	x.Manifest = message
	return nil
}

func (s *scan) storeFiles(w *objectWriter) (edits []treeEdit, err error) {
	root, err := os.OpenRoot(s.root)
	if err != nil {
		return nil, err
	}
	defer root.Close()
	files := &folderReader{root: root}
	defer files.close()
	slices.SortFunc(s.changed, func(a, b entry) int { return strings.Compare(a.path, b.path) })
	s.read.Store(0)
	s.toRead.Store(int64(len(s.changed)))
	defer s.toRead.Store(0)
	for _, e := range s.changed {
		if err := s.stopped(); err != nil {
			return nil, err
		}
		s.read.Add(1)
		mode, content, err := files.read(e.path)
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

// A folderReader keeps the last file's folder open, since a Root opens each folder of a path anew for each call.
type folderReader struct {
	root   *os.Root
	folder *os.Root // nil if none is open
	path   string   // of folder
}

func (f *folderReader) read(file string) (agent.FileMode, []byte, error) {
	if dir := path.Dir(file); f.folder == nil || dir != f.path {
		f.close()
		folder, err := f.root.OpenRoot(dir)
		if err != nil {
			return "", nil, err
		}
		f.folder, f.path = folder, dir
	}
	return readFile(f.folder, path.Base(file))
}

func (f *folderReader) close() {
	if f.folder != nil {
		_ = f.folder.Close() // it has only read
		f.folder = nil
	}
}
