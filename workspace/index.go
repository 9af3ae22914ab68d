package workspace

import (
	"bufio"
	"encoding/gob"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"agentdesk/agent"
	"agentdesk/storage/folders"
)

const indexFile = "agentdesk-index-1"

// An index is the folder as of its latest snapshot, so that the next one reads only what has changed.
// It can be lost at any time.
type index struct {
	Top          node
	Commit, Tree string
	Manifest     string // the commit's message
	// GlobalIgnore is the path of the user's own ignore file, and Excludes all rules outside .gitignore files.
	GlobalIgnore, Excludes string

	unsaved bool
	scanned time.Time // when the folder was last compared with it
}

// A node is a file or a folder in an index.
type node struct {
	IsDir, Ignored bool
	// Stamp is a file's when it was read. For a folder it is that of its .gitignore.
	Stamp    stamp
	Blob     agent.Blob // zero unless the snapshot has the file
	Children map[string]*node
}

// A stamp changes whenever its file does.
type stamp struct {
	Size, Modified, Changed int64
	Mode                    fs.FileMode
}

func stampOf(info fs.FileInfo) stamp {
	return stamp{info.Size(), info.ModTime().UnixNano(), changeTime(info), info.Mode()}
}

// trusted is the stamp to remember of a file that was seen at a time. A file system's clock moves in
// steps, so a file that changed just before could change again and keep its stamp. It gets one that
// matches no file.
func (s stamp) trusted(seen time.Time) stamp {
	step := 50 * time.Millisecond
	if s.Changed%int64(10*time.Millisecond) == 0 { // FAT and its like
		step = 2 * time.Second
	}
	if s.Changed > seen.Add(-step).UnixNano() {
		return stamp{Size: -1, Mode: s.Mode}
	}
	return s
}

// loadIndex makes sure that there is one, if only an empty one.
func (r *Recorder) loadIndex() {
	if r.index != nil {
		return
	}
	r.index = &index{}
	if file, err := os.Open(filepath.Join(r.dir, indexFile)); err == nil {
		defer file.Close()
		if gob.NewDecoder(bufio.NewReader(file)).Decode(r.index) != nil {
			r.index = &index{}
		}
	}
	r.index.GlobalIgnore = ""
}

func (x *index) save(dir string) {
	if x == nil || !x.unsaved || firstLine(filepath.Join(dir, "HEAD")) == "" {
		return
	}
	path := filepath.Join(dir, indexFile)
	if folders.WriteWith(path, func(w io.Writer) error { return gob.NewEncoder(w).Encode(x) }) != nil {
		_ = os.Remove(path) // the next snapshot is only slower for that
	}
	x.unsaved = false
}
