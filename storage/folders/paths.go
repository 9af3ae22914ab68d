// Package folders names AgentDesk's folders under the XDG paths, and writes private files in them.
package folders

import (
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/adrg/xdg"
)

// Paths are AgentDesk's own folders. On macOS and Windows some of them are the same one.
type Paths struct {
	Config string // settings
	Data   string // the store, and where the host listens
	State  string // the log and the window's state
}

// UserPaths returns the current user's folders.
func UserPaths() Paths {
	const name = "agentdesk"
	return Paths{
		Config: filepath.Join(xdg.ConfigHome, name),
		Data:   filepath.Join(xdg.DataHome, name),
		State:  filepath.Join(xdg.StateHome, name),
	}
}

// PathsIn puts every folder below root.
func PathsIn(root string) Paths {
	return Paths{filepath.Join(root, "config"), filepath.Join(root, "data"), filepath.Join(root, "state")}
}

// MakePrivate creates a folder that only this user can enter, or tightens an existing one.
func MakePrivate(dir string) error {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	info, err := os.Stat(dir)
	if err != nil || info.Mode().Perm()&0o077 == 0 {
		return err
	}
	return os.Chmod(dir, info.Mode().Perm()&0o700)
}

// WriteFile replaces a private file so that a crash leaves either the old or the new
// content. A symbolic link, as in a dotfiles repository, is followed and kept.
func WriteFile(path string, content []byte) error {
	return WriteWith(path, func(w io.Writer) error {
		_, err := w.Write(content)
		return err
	})
}

// WriteWith is WriteFile for content that is too large to hold.
func WriteWith(path string, write func(io.Writer) error) error {
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	temp, err := os.CreateTemp(filepath.Dir(path), ".agentdesk-*")
	if err != nil {
		return err
	}
	defer os.Remove(temp.Name())
	defer temp.Close()
	if err := write(temp); err != nil {
		return fmt.Errorf("write %s: %w", path, err)
	}
	if err := temp.Sync(); err != nil {
		return fmt.Errorf("write %s: %w", path, err)
	}
	if err := temp.Close(); err != nil {
		return fmt.Errorf("write %s: %w", path, err)
	}
	return os.Rename(temp.Name(), path)
}

// Empty is the working folder of a program that must not see any project.
func (p Paths) Empty() string { return filepath.Join(p.Data, "empty") }

// Checkpoints is the folder that holds the recorded files of projects.
func (p Paths) Checkpoints() string { return filepath.Join(p.Data, "checkpoints") }

// Worktrees is the folder that holds the worktrees of conversations.
func (p Paths) Worktrees() string { return filepath.Join(p.Data, "worktrees") }
