// Package projectfiles lists the files of a folder that Git would not ignore, and reads those that a
// prompt mentions. It runs nothing from the folder, and follows no link.
package projectfiles

import (
	"context"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/git-pkgs/gitignore"

	"agentdesk/agent/mention"
	"agentdesk/workspace"
)

const maxIgnoreFile = 1 << 20

// A Tree is a folder. Its paths are relative to that and have forward slashes, and that of a folder
// ends in one. It is not safe for concurrent use.
type Tree struct {
	folder  string
	prefix  string // the folder's path in its repository
	ignored *gitignore.Matcher
	read    map[string]bool // the folders whose .gitignore has been read
}

// Open reads the rules that reach a folder from outside it. A folder that cannot be read is empty.
func Open(folder string) *Tree {
	t := &Tree{folder: folder, ignored: gitignore.New(""), read: map[string]bool{}}
	if repository, excludes := workspace.Excludes(folder); repository != "" {
		t.ignored.AddPatterns([]byte(excludes), "")
		t.readRulesAbove(repository, folder)
	}
	return t
}

// readRulesAbove reads the weakest rules first.
func (t *Tree) readRulesAbove(repository, folder string) {
	for name := range strings.FieldsFuncSeq(filepath.ToSlash(strings.TrimPrefix(folder, repository)), func(r rune) bool { return r == '/' }) {
		t.readRules(filepath.Join(repository, t.prefix, ".gitignore"), t.prefix)
		t.prefix += name + "/"
	}
	if t.prefix != "" && t.ignored.Match(t.prefix) { // the user works in it all the same
		t.ignored, t.prefix = gitignore.New(""), ""
	}
}

// readRules passes over all but a regular file, as Git does: opening a pipe would wait for ever.
func (t *Tree) readRules(file, scope string) {
	if info, err := os.Lstat(file); err != nil || !info.Mode().IsRegular() {
		return
	}
	f, err := os.Open(file)
	if err != nil {
		return
	}
	defer f.Close()
	rules, _ := io.ReadAll(io.LimitReader(f, maxIgnoreFile)) // what could be read will do
	t.ignored.AddPatterns(rules, strings.TrimSuffix(scope, "/"))
}

// enter reads a folder's own rules, after those of the folders above it.
func (t *Tree) enter(folder string) {
	if !t.read[folder] {
		t.read[folder] = true
		t.readRules(filepath.Join(t.folder, folder, ".gitignore"), t.prefix+folder)
	}
}

// admit gives the path of an entry of an entered folder, if it is listed. A link is not, since it
// could stand for a file that is ignored, or that lies outside.
func (t *Tree) admit(folder, name string, kind fs.FileMode) (listed string, ok bool) {
	listed = folder + name
	switch {
	case strings.EqualFold(name, ".git") || !mention.Writable(name):
		return "", false
	case kind.IsDir():
		listed += "/"
	case !kind.IsRegular():
		return "", false
	}
	return listed, !t.ignored.Match(t.prefix + listed)
}

// List gives up to limit paths below a listed folder, or below the tree for "". Those nearest to the top
// come first. If ctx ends, it gives those that it has.
func (t *Tree) List(ctx context.Context, below string, limit int) (paths []string) {
	for folders := []string{below}; len(folders) > 0 && len(paths) < limit && ctx.Err() == nil; folders = folders[1:] {
		t.enter(folders[0])
		entries, _ := os.ReadDir(filepath.Join(t.folder, folders[0])) // a folder that cannot be read is empty
		for _, entry := range entries {
			if len(paths) == limit || ctx.Err() != nil { // one folder can take minutes under many rules
				break
			}
			listed, ok := t.admit(folders[0], entry.Name(), entry.Type())
			if !ok {
				continue
			}
			paths = append(paths, listed)
			if entry.IsDir() {
				folders = append(folders, listed)
			}
		}
	}
	return slices.Clip(paths)
}

// Lists reports whether List would give a path, if it had no limit.
func (t *Tree) Lists(wanted string) bool {
	bare := strings.TrimSuffix(wanted, "/")
	if bare == "." || bare != path.Clean(bare) || !filepath.IsLocal(bare) {
		return false
	}
	reached := ""
	for name := range strings.SplitSeq(bare, "/") {
		// The folder is read, and not asked for the name, since some systems would find another spelling.
		entries, _ := os.ReadDir(filepath.Join(t.folder, reached))
		i := slices.IndexFunc(entries, func(e fs.DirEntry) bool { return e.Name() == name })
		if i < 0 {
			return false
		}
		t.enter(reached)
		var ok bool
		if reached, ok = t.admit(reached, name, entries[i].Type()); !ok {
			return false
		}
	}
	return reached == wanted
}
