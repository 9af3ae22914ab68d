package workspace

import (
	"context"
	"errors"
	"path/filepath"
	"strings"
)

// submoduleMode is that of a submodule's entry in git's index.
const submoduleMode = "160000"

var (
	errNotCheckedOut       = errors.New("it is a submodule that is not checked out, yet has files in it")
	errNotCheckedOutInMain = errors.New("it is a submodule that the main folder has not checked out")
	errOtherCommit         = errors.New("it is a submodule that is at another commit in the main folder")
)

// submodules lists the paths of a checkout's submodules, checked out or not.
func (g git) submodules(ctx context.Context) (paths []string, err error) {
	entries, err := g.fields(ctx, "ls-files", "-z", "--stage")
	for _, entry := range entries { // "MODE ID STAGE\tPATH"
		if _, path, _ := strings.Cut(entry, "\t"); strings.HasPrefix(entry, submoduleMode) {
			paths = append(paths, path)
		}
	}
	return paths, err
}

// addSubmodule adds the uncommitted edits in a worktree's submodule, or says why it cannot. A plan writes
// only files, so a submodule that has moved to another commit must be at that one in the main folder too.
func (p *Plan) addSubmodule(path string, moved bool) error {
	ctx, folder := p.recorder.ctx, p.source.placeOf(path)
	head := p.source.headOf(ctx, path)
	if head == "" {
		if names, _ := p.source.list(path); len(names) > 0 {
			return errNotCheckedOut
		}
		if moved {
			return errRepository
		}
		return nil
	}
	switch mainHead := p.disk.headOf(ctx, path); {
	case mainHead == "":
		if edited, err := Uncommitted(ctx, folder); !moved && len(edited) == 0 {
			return err
		}
		return errNotCheckedOutInMain
	case moved && mainHead != head:
		return errOtherCommit
	}
	g, err := withoutFilters(ctx, folder)
	if err != nil {
		return err
	}
	return p.addCheckout(fork{git: g, commit: head, prefix: path + "/"})
}

func (d *disk) placeOf(path string) string { return filepath.Join(d.root.Name(), path) }

// headOf is the commit of the repository at a path, or "" if none is checked out there.
func (d *disk) headOf(ctx context.Context, path string) string {
	if kind, _, _ := d.typeOf(path); !kind.IsDir() || !isWorkTree(d.placeOf(path)) {
		return ""
	}
	head, _ := StartOf(ctx, d.placeOf(path), "") // a repository with no commit counts as none
	return head
}
