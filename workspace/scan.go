package workspace

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/dustin/go-humanize"
	"golang.org/x/sync/errgroup"

	"agentdesk/agent"
)

// The limits of a snapshot.
const (
	MaxFileSize   = 20 << 20
	maxFiles      = 200_000
	maxFolderSize = 2 << 30
)

var errTooLarge = errors.New("the folder is too large")

// A scan compares a folder with its index, and brings the index up to date but for the files' content.
// It lists the folder itself, since git's own index would cost as much again to write.
type scan struct {
	*Recorder
	began   time.Time
	ownDirs []string // AgentDesk's, as paths below the root
	workers errgroup.Group

	entries, bytes atomic.Int64

	mu        sync.Mutex
	undecided []entry // nobody has asked yet whether they are ignored
	changed   []entry
	removed   []string
	manifest  manifest
}

// An entry is a node, and what is on disk in its place.
type entry struct {
	*node
	path string
	info fs.FileInfo
	// newRules says that the ignore rules for it and all below it have changed.
	newRules bool
}

func (r *Recorder) scan() (*scan, error) {
	s := &scan{Recorder: r, began: time.Now()}
	s.workers.SetLimit(runtime.GOMAXPROCS(0))
	for _, dir := range r.own {
		if rest, err := filepath.Rel(r.root, Resolved(dir)); err == nil && filepath.IsLocal(rest) {
			s.ownDirs = append(s.ownDirs, filepath.ToSlash(rest))
		}
	}
	rules := &ignoreRules{Recorder: r}
	newRules, err := rules.update()
	if err != nil {
		return nil, err
	}
	if err := s.visit(entry{node: &r.index.Top, newRules: newRules}); err != nil {
		return nil, err
	}
	// Each round asks git about the names that are new, and goes into the folders among them.
	for {
		_ = s.workers.Wait() // they return no error
		if err := s.stopped(); err != nil || len(s.undecided) == 0 {
			return s, err
		}
		round := s.undecided
		s.undecided = nil
		if err := rules.decide(round); err != nil {
			return nil, err
		}
		for _, e := range round {
			s.examine(e)
		}
	}
}

func (s *scan) stopped() error {
	switch {
	case s.entries.Load() > maxFiles:
		return fmt.Errorf("%w: it has more than %s files that are not ignored", errTooLarge, humanize.Comma(maxFiles))
	case s.bytes.Load() > maxFolderSize:
		return fmt.Errorf("%w: it has more than %s that is not ignored", errTooLarge, humanize.IBytes(maxFolderSize))
	}
	return context.Cause(s.ctx)
}

var errNested = errors.New("the folder is a repository of its own")

// list gives the entries of a folder by name.
func (s *scan) list(dir string) (map[string]fs.FileInfo, error) {
	file, err := os.Open(filepath.Join(s.root, dir))
	if err != nil {
		return nil, err
	}
	defer file.Close()
	infos, err := file.Readdir(-1)
	listing := make(map[string]fs.FileInfo, len(infos))
	for _, info := range infos {
		listing[info.Name()] = info
	}
	if dir != "" && listing[".git"] != nil {
		return nil, errNested
	}
	delete(listing, ".git")
	delete(listing, tempName)
	return listing, err
}

// visit compares the entries of a folder with its node's children.
func (s *scan) visit(dir entry) error {
	listing, err := s.list(dir.path)
	if err != nil {
		return err
	}
	var rules stamp
	if info := listing[".gitignore"]; info != nil {
		rules = stampOf(info)
	}
	newRules := dir.newRules || rules != dir.Stamp
	dir.Stamp = rules.trusted(s.began)
	if dir.Children == nil {
		dir.Children = make(map[string]*node, len(listing))
	}
	maps.DeleteFunc(dir.Children, func(name string, child *node) bool {
		gone := listing[name] == nil || listing[name].IsDir() != child.IsDir
		if gone {
			s.forget(entry{node: child, path: path.Join(dir.path, name)})
		}
		return gone
	})
	if len(listing) == 0 {
		s.mu.Lock()
		s.manifest.Empty = append(s.manifest.Empty, nameOf(dir.path))
		s.mu.Unlock()
	}
	for name, info := range listing {
		s.visitChild(dir, entry{node: dir.Children[name], info: info, newRules: newRules})
	}
	return nil
}

func (s *scan) visitChild(dir, e entry) {
	known := e.node != nil && !e.newRules
	if known && e.Blob.Exists() && e.Stamp == stampOf(e.info) { // as nearly all are
		s.entries.Add(1)
		s.bytes.Add(e.Stamp.Size)
		return
	}
	e.path = path.Join(dir.path, e.info.Name())
	if known {
		s.examine(e)
		return
	}
	if e.node == nil {
		e.node = &node{IsDir: e.info.IsDir()}
		dir.Children[e.info.Name()] = e.node
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.undecided = append(s.undecided, e)
}

// examine deals with an entry of which it is known whether it is ignored.
func (s *scan) examine(e entry) {
	switch {
	case e.Ignored, e.IsDir && slices.Contains(s.ownDirs, e.path):
		s.omit(e, agent.Ignored)
	case e.IsDir:
		s.entries.Add(1)
		s.enter(e)
	case modeOf(e.info) == "":
		s.omit(e, agent.Unreadable)
	case e.info.Size() > MaxFileSize:
		s.omit(e, agent.Oversized)
	default:
		s.entries.Add(1)
		s.bytes.Add(e.info.Size())
		if !e.Blob.Exists() || e.Stamp != stampOf(e.info) {
			s.mu.Lock()
			defer s.mu.Unlock()
			s.changed = append(s.changed, e)
		}
	}
}

// enter visits a folder, on another goroutine if one is free.
func (s *scan) enter(dir entry) {
	visit := func() error {
		switch err := s.visit(dir); {
		case errors.Is(err, errNested):
			s.omit(dir, agent.Nested)
		case err != nil:
			s.omit(dir, agent.Unreadable)
		}
		return nil
	}
	if s.stopped() == nil && !s.workers.TryGo(visit) {
		_ = visit()
	}
}

func (s *scan) omit(e entry, why agent.Omission) {
	s.forget(e)
	line := omitted{Name: nameOf(e.path), Why: why}
	if !e.IsDir {
		line.Size, line.Modified = e.info.Size(), e.info.ModTime().UnixNano()
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.manifest.Omitted = append(s.manifest.Omitted, line)
}

// forget takes a file or a folder out of the snapshot.
func (s *scan) forget(e entry) {
	if !e.Blob.Exists() && len(e.Children) == 0 {
		return
	}
	e.Blob, e.Children = agent.Blob{}, nil
	s.mu.Lock()
	defer s.mu.Unlock()
	s.removed = append(s.removed, e.path)
}
