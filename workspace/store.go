package workspace

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"agentdesk/storage/folders"
)

// keepIndex is how long a folder's index stays in memory after its last use.
const keepIndex = 10 * time.Minute

// A Store keeps checkpoints, in one bare repository for each recorded folder. The folder's own
// repository, if it has one, is never written. A Store is safe for concurrent use.
type Store struct {
	dir string
	own []string // AgentDesk's folders, which are never recorded

	mu           sync.Mutex
	repositories map[string]*repository // by their folder in dir
}

// NewStore does no I/O. own lists the folders that no checkpoint may hold.
func NewStore(dir string, own ...string) *Store {
	return &Store{dir: dir, own: append(own, dir), repositories: map[string]*repository{}}
}

// A repository is what stays in memory between two uses of one. Only the holder of lock may use it.
type repository struct {
	dir  string
	lock chan struct{}
	// read and toRead count the files of the snapshot that is being taken. Anyone may load them.
	read, toRead atomic.Int64

	index   *index
	refusal error // why the folder is too large, for as long as an index would stay
	idle    *time.Timer
}

func (s *Store) repositoryOf(root string) *repository {
	hash := sha256.Sum256([]byte(root))
	return s.repository(hex.EncodeToString(hash[:10]))
}

func (s *Store) repository(name string) *repository {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.repositories[name] == nil {
		s.repositories[name] = &repository{dir: filepath.Join(s.dir, name), lock: make(chan struct{}, 1)}
	}
	return s.repositories[name]
}

func (r *repository) acquire(ctx context.Context) error {
	select {
	case r.lock <- struct{}{}:
		return nil
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}

func (r *repository) release() { <-r.lock }

// unload moves the index from memory to disk.
func (r *repository) unload() {
	r.lock <- struct{}{}
	defer r.release()
	if r.idle != nil {
		r.idle.Stop()
	}
	r.index.save(r.dir)
	r.index, r.refusal = nil, nil
}

// git runs in the repository, with none of the user's settings.
func (r *repository) git() git {
	g := inert(r.dir).with("core.sharedRepository=0600", "core.excludesFile="+os.DevNull, "core.attributesFile="+os.DevNull,
		"core.ignoreCase=false", "core.protectNTFS=false", "core.protectHFS=false", "core.precomposeUnicode=false",
		"core.compression=1", "fastimport.unpackLimit=0")
	g.environ = append(g.environ, "GIT_DIR="+r.dir, "GIT_CONFIG_NOSYSTEM=1", "GIT_CONFIG_GLOBAL="+os.DevNull, "GIT_ATTR_NOSYSTEM=1")
	return g
}

// create makes the repository if need be. HEAD comes last, so a kill leaves nothing half made.
func (r *repository) create() error {
	head := filepath.Join(r.dir, "HEAD")
	if firstLine(head) != "" {
		return nil
	}
	r.index = nil
	for _, folder := range []string{"objects/pack", "refs", "info"} {
		if err := os.MkdirAll(filepath.Join(r.dir, folder), 0o700); err != nil {
			return err
		}
	}
	return os.WriteFile(head, []byte("ref: refs/heads/none\n"), 0o600)
}

// A Recorder is the sole use of one folder's checkpoints, until Close. It belongs to one goroutine.
type Recorder struct {
	*repository
	root    string
	own     []string
	ctx     context.Context
	objects *objectReader // nil until it is needed
}

// Open waits until no other Recorder has the folder. All its work ends with ctx.
func (s *Store) Open(ctx context.Context, root string) (*Recorder, error) {
	r := &Recorder{repository: s.repositoryOf(root), root: root, own: s.own, ctx: ctx}
	if err := r.acquire(ctx); err != nil {
		return nil, err
	}
	if err := r.create(); err != nil {
		r.release()
		return nil, err
	}
	return r, nil
}

// Close lets the next Recorder have the folder.
func (r *Recorder) Close() {
	if r.objects != nil {
		r.objects.close()
	}
	r.removeLeftovers()
	if r.idle == nil {
		r.idle = time.AfterFunc(keepIndex, r.repository.unload)
	}
	r.idle.Reset(keepIndex)
	r.release()
}

// removeLeftovers removes what git leaves behind when it fails or is killed. Half a pack may have taken all the
// room on a disk, and a pack with a .keep file would outlast every Compact. So would a loose object from makeTree.
func (r *repository) removeLeftovers() {
	for _, pattern := range []string{"objects/pack/tmp_*", "objects/pack/.tmp-*", "objects/pack/*.keep", "objects/??/*", "fast_import_crash_*"} {
		names, _ := fs.Glob(os.DirFS(r.dir), pattern) // the patterns are valid
		for _, name := range names {
			_ = os.Remove(filepath.Join(r.dir, name)) // the next use tries again
		}
	}
}

// Progress counts the files of a folder that a snapshot has read, and those that it has to read in all.
func (s *Store) Progress(root string) (read, all int) {
	r := s.repositoryOf(root)
	return int(r.read.Load()), int(r.toRead.Load())
}

// Close saves what makes the next snapshots fast. No Recorder may be open.
func (s *Store) Close() {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, r := range s.repositories {
		r.unload()
	}
}

// Size is how many bytes all checkpoints take.
func (s *Store) Size() (size int64) {
	_ = filepath.WalkDir(s.dir, func(_ string, entry fs.DirEntry, err error) error { // what cannot be read counts as nothing
		if err == nil {
			if info, err := entry.Info(); err == nil {
				size += info.Size()
			}
		}
		return nil
	})
	return size
}

// RemoveOthers removes the repositories of all folders but these, unless they were written lately.
func (s *Store) RemoveOthers(ctx context.Context, roots []string) (err error) {
	const lately = 24 * time.Hour // the first snapshot is taken well before the first prompt
	wanted := map[*repository]bool{}
	for _, root := range roots {
		wanted[s.repositoryOf(root)] = true
	}
	entries, _ := os.ReadDir(s.dir) // it may not exist yet
	for _, entry := range entries {
		r := s.repository(entry.Name())
		if wanted[r] || !r.writtenBefore(time.Now().Add(-lately)) || r.acquire(ctx) != nil {
			continue
		}
		if r.index == nil {
			err = errors.Join(err, os.RemoveAll(r.dir))
		}
		r.release()
	}
	return err
}

func (r *repository) writtenBefore(t time.Time) bool {
	info, err := os.Stat(filepath.Join(r.dir, "objects", "pack"))
	return err == nil && info.ModTime().Before(t)
}

// Fragmented reports whether the repository has become slow for want of a Compact.
func (r *Recorder) Fragmented() bool {
	const mostFiles = 200 // each write adds a pack and its index
	files, _ := os.ReadDir(filepath.Join(r.dir, "objects", "pack"))
	return len(files) > mostFiles
}

// Compact deletes all but these commits and the latest snapshot.
func (r *Recorder) Compact(keep []string) error {
	r.loadIndex()
	r.index.save(r.dir) // an older one would name a snapshot that is about to go
	if r.index.Commit != "" {
		keep = append(keep, r.index.Commit)
	}
	var refs strings.Builder
	for i, commit := range keep {
		fmt.Fprintf(&refs, "%s refs/keep/%08d\n", commit, i)
	}
	if err := folders.WriteFile(filepath.Join(r.dir, "packed-refs"), []byte(refs.String())); err != nil {
		return err
	}
	return r.git().run(r.ctx, "repack", "-a", "-d", "-n", "-q", "--window=0", "--no-write-bitmap-index")
}

// Purge deletes all but these commits and what the folder holds now.
func (r *Recorder) Purge(keep []string) error {
	if len(keep) == 0 {
		r.index = nil
		return os.RemoveAll(r.dir)
	}
	if _, err := r.Snapshot(); err != nil {
		r.index = &index{unsaved: true}
	}
	return r.Compact(keep)
}
