package workspace

import (
	"errors"
	"fmt"
	"io/fs"
	"iter"
	"os"
	"path"
	"slices"

	"agentdesk/agent"
)

// tempName is that of a file while it is written. It is always the same, so that the next plan
// can clear what a kill has left.
const tempName = ".agentdesk-restoring"

// A disk reads and writes the files of one folder, and follows no link to get to them.
type disk struct {
	root *os.Root
	// listings has each folder as it was when first looked at. Going by them tells a from A on any file system.
	listings map[string][]string
	types    map[string]fs.FileMode // by path, as when first looked at
}

func openDisk(folder string) (*disk, error) {
	root, err := os.OpenRoot(folder)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("the folder %s is no longer there", folder)
	}
	return &disk{root, map[string][]string{}, map[string]fs.FileMode{}}, err
}

func (d *disk) close() { _ = d.root.Close() } // it holds no data

// typeOf reports whether anything is at a path, and of which type.
func (d *disk) typeOf(name string) (kind fs.FileMode, exists bool, err error) {
	dir := path.Dir(name)
	if dir != "." {
		if kind, _, err := d.typeOf(dir); !kind.IsDir() {
			return 0, false, err
		}
	}
	if kind, known := d.types[name]; known {
		return kind, true, nil
	}
	names, err := d.list(dir)
	if _, listed := slices.BinarySearch(names, path.Base(name)); !listed {
		return 0, false, err
	}
	info, err := d.root.Lstat(name)
	if err != nil {
		return 0, false, err
	}
	d.types[name] = info.Mode().Type()
	return d.types[name], true, nil
}

// list gives the sorted names in a folder. Below an os.Root, ReadDir would also stat every one.
func (d *disk) list(dir string) ([]string, error) {
	if names, known := d.listings[dir]; known {
		return names, nil
	}
	file, err := d.root.Open(dir)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	names, err := file.Readdirnames(-1)
	if err != nil {
		return nil, err
	}
	slices.Sort(names)
	d.listings[dir] = names
	return names, nil
}

var errMoved = errors.New("it has changed meanwhile")

// read gives the version at a path. A folder counts as no file.
func (d *disk) read(name string) (version, error) {
	kind, exists, err := d.typeOf(name)
	if !exists || kind.IsDir() {
		return version{}, err
	}
	mode, content, err := readFile(d.root, name)
	if err != nil {
		return version{}, err
	}
	blob := versionOf(mode, content).Blob
	return version{blob, func() ([]byte, error) { return d.reread(name, blob) }}, nil
}

// reread gives a file's content if it is still the same.
func (d *disk) reread(name string, expected agent.Blob) ([]byte, error) {
	mode, content, err := readFile(d.root, name)
	if err == nil && versionOf(mode, content).Blob != expected {
		err = errMoved
	}
	if err != nil {
		return nil, &fs.PathError{Op: "read", Path: nameOf(name), Err: withoutPath(err)}
	}
	return content, nil
}

// obstructed reports whether a new file would need the place of something that is not being removed.
func (d *disk) obstructed(name string, removed map[string]bool) bool {
	for dir := range parents(name) {
		if kind, exists, _ := d.typeOf(dir); exists && !kind.IsDir() && !removed[dir] {
			return true
		}
	}
	if kind, _, _ := d.typeOf(name); !kind.IsDir() {
		return false
	}
	return fs.WalkDir(d.root.FS(), name, func(inner string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() && !removed[inner] {
			return fs.ErrExist
		}
		return err
	}) != nil
}

// remove deletes a file that is still as expected, and the folders that this leaves empty, up to one to keep.
func (d *disk) remove(name string, expected agent.Blob, keep map[string]bool) error {
	if _, err := d.reread(name, expected); err != nil {
		return err
	}
	if err := d.root.Remove(name); err != nil {
		return err
	}
	for dir := range parents(name) {
		if keep[dir] || d.root.Remove(dir) != nil {
			break
		}
	}
	return nil
}

// removeTemporary clears what a kill has left beside some files.
func (d *disk) removeTemporary(names iter.Seq[string]) {
	cleared := map[string]bool{}
	for name := range names {
		if dir := path.Dir(name); !cleared[dir] {
			cleared[dir] = true
			_ = d.root.Remove(path.Join(dir, tempName)) // it is seldom there
		}
	}
}

// replace puts new content in the place of a file that is still as expected, or of none, in one step.
// The permissions are for where there is none.
func (d *disk) replace(name string, expected agent.Blob, mode agent.FileMode, permissions fs.FileMode, content []byte) error {
	if err := d.root.MkdirAll(path.Dir(name), 0o777); err != nil {
		return err
	}
	temp := path.Join(path.Dir(name), tempName)
	defer func() { _ = d.root.Remove(temp) }() // it is gone once renamed

	var err error
	if mode == agent.SymbolicLink {
		err = d.root.Symlink(string(content), temp)
	} else {
		err = d.writeLike(name, temp, permissions, mode == agent.ExecutableFile, content)
	}
	switch {
	case err != nil:
	case expected.Exists():
		_, err = d.reread(name, expected)
	default:
		err = d.removeEmptyFolders(name)
	}
	if err != nil {
		return err
	}
	return d.root.Rename(temp, name)
}

// writeLike writes a new file with the permissions of another, if that exists, or else the given ones.
func (d *disk) writeLike(model, name string, permissions fs.FileMode, executable bool, content []byte) error {
	info, err := d.root.Lstat(model)
	modelled := err == nil && info.Mode().IsRegular()
	if modelled {
		permissions = info.Mode().Perm()
	}
	if !executable {
		permissions &^= 0o111
	} else if permissions&0o100 == 0 {
		permissions |= permissions & 0o444 >> 2
	}
	file, err := d.root.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, permissions)
	if err != nil {
		return err
	}
	if modelled {
		_ = file.Chmod(permissions) // this only overrides the umask, and some file systems refuse
	}
	_, err = file.Write(content)
	return errors.Join(err, file.Close())
}

// removeEmptyFolders clears a path for a file. It fails if any file is at or below it.
func (d *disk) removeEmptyFolders(name string) error {
	info, err := d.root.Lstat(name)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if err != nil || !info.IsDir() {
		return errMoved
	}
	var dirs []string
	err = fs.WalkDir(d.root.FS(), name, func(inner string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() {
			dirs = append(dirs, inner)
		}
		return err
	})
	for _, dir := range slices.Backward(dirs) {
		err = errors.Join(err, d.root.Remove(dir))
	}
	return err
}
