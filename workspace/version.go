package workspace

import (
	"bytes"
	"crypto/sha1"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"syscall"

	"agentdesk/agent"
)

// A version is one state of a file. The zero value is no file.
type version struct {
	agent.Blob
	// load gives the content of one that the repository may lack.
	load func() ([]byte, error)
}

// A change takes the file at a path from one version to another.
type change struct {
	path     string
	from, to version
}

func versionOf(mode agent.FileMode, content []byte) version {
	return version{agent.Blob{Mode: mode, ID: blobID(content)}, func() ([]byte, error) { return content, nil }}
}

// blobID is the name that git gives to some content.
func blobID(content []byte) string {
	hash := sha1.New()
	fmt.Fprintf(hash, "blob %d\x00", len(content))
	hash.Write(content)
	return hex.EncodeToString(hash.Sum(nil))
}

// content is empty for no file.
func (r *Recorder) content(v version) ([]byte, error) {
	switch {
	case !v.Exists():
		return nil, nil
	case v.load != nil:
		return v.load()
	}
	return r.object(v.ID)
}

// modeOf is empty for what cannot be recorded, such as a folder or a socket.
func modeOf(info fs.FileInfo) agent.FileMode {
	switch mode := info.Mode(); {
	case mode.Type() == fs.ModeSymlink:
		return agent.SymbolicLink
	case !mode.IsRegular():
		return ""
	case mode&0o100 != 0:
		return agent.ExecutableFile
	}
	return agent.PlainFile
}

var (
	errOversized  = errors.New("it is too large")
	errNotRegular = errors.New("it is not a regular file")
)

// readFile reads a file, or the target of a link. It never leaves the root.
func readFile(root *os.Root, path string) (agent.FileMode, []byte, error) {
	info, err := root.Lstat(path)
	if err != nil {
		return "", nil, err
	}
	mode := modeOf(info)
	switch {
	case mode == "":
		return "", nil, errNotRegular
	case info.Size() > MaxFileSize:
		return "", nil, errOversized
	case mode == agent.SymbolicLink:
		target, err := root.Readlink(path)
		return mode, []byte(target), err
	}
	file, err := root.OpenFile(path, os.O_RDONLY|syscall.O_NONBLOCK, 0) // it may have become a pipe
	if err != nil {
		return "", nil, err
	}
	defer file.Close()
	content := bytes.NewBuffer(make([]byte, 0, info.Size()+bytes.MinRead))
	_, err = content.ReadFrom(io.LimitReader(file, MaxFileSize+1))
	if content.Len() > MaxFileSize {
		err = errOversized
	}
	return mode, content.Bytes(), err
}

// isBinary tells as git does.
func isBinary(content []byte) bool { return bytes.IndexByte(content[:min(len(content), 8000)], 0) >= 0 }
