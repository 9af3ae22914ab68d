package workspace_test

import (
	"errors"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"agentdesk/agent"
	"agentdesk/workspace"
)

// withSubmodule returns a project that has the submodule lib.
func withSubmodule(t *testing.T) *folder {
	f := newFolder(t, files{"a": "1"})
	upstream := f.in(t.TempDir())
	upstream.write(files{"b": lines("1 2 3 4 5"), "gone": "1"})
	upstream.commitAll()
	f.git("init", "-q")
	f.git("-c", "protocol.file.allow=always", "submodule", "add", "-q", upstream.root, "lib")
	f.commitAll()
	return f
}

// checkOutSubmodule returns lib.
func (f *folder) checkOutSubmodule() *folder {
	f.git("-c", "protocol.file.allow=always", "submodule", "update", "-q", "--init")
	return f.in(filepath.Join(f.root, "lib"))
}

func (f *folder) bringIn(w *workspace.Worktree, wantConflicts ...string) workspace.Delta {
	f.t.Helper()
	written, conflicts := f.apply(func(p *workspace.Plan) error { return p.AddWorktree(w) })
	if !slices.Equal(conflicts, wantConflicts) {
		f.t.Errorf("the conflicts are %q, not %q", conflicts, wantConflicts)
	}
	return written
}

func TestEditsInASubmoduleAreBroughtIn(t *testing.T) {
	f := withSubmodule(t)
	w, tree := f.addWorktree(t, agent.WorktreeOrder{})
	lib, mainLib := tree.checkOutSubmodule(), f.in(filepath.Join(f.root, "lib"))
	lib.write(files{"b": lines("one 2 3 4 5"), "new": "1"})
	lib.remove("gone")
	tree.write(files{"a": "2"})
	mainLib.write(files{"b": lines("1 2 3 4 five")})
	before := f.read()

	written := f.bringIn(w)
	if got := f.read(); got["a"] != "2" || got["lib/b"] != lines("one 2 3 4 five") || got["lib/new"] != "1" || got["lib/gone"] != "" {
		t.Errorf("the main folder holds %q", got)
	}
	f.rewind(written)
	f.holds(before)

	f.git("submodule", "deinit", "-q", "-f", "lib")
	f.bringIn(w, "lib")
	mainLib.holds(files{})
}

func TestASubmoduleAtAnotherCommitConflictsUntilTheMainFolderHasThat(t *testing.T) {
	f := withSubmodule(t)
	w, tree := f.addWorktree(t, agent.WorktreeOrder{})
	lib, mainLib := tree.checkOutSubmodule(), f.in(filepath.Join(f.root, "lib"))
	lib.git("commit", "-q", "--allow-empty", "-m", "later")
	f.bringIn(w, "lib")

	mainLib.git("pull", "-q", lib.root, "HEAD")
	f.bringIn(w)
}

func TestAWorktreeWithASubmoduleSaysHowToRemoveIt(t *testing.T) {
	f := withSubmodule(t)
	w, tree := f.addWorktree(t, agent.WorktreeOrder{})
	tree.checkOutSubmodule()
	state, err := f.Inspect(w)
	f.must(err)
	if said := state.String(); !strings.Contains(said, "git worktree remove --force") || !strings.Contains(said, w.Folder) {
		t.Errorf("it says %q", said)
	}
}

func TestFilesInASubmoduleThatIsNotCheckedOutAreNotLost(t *testing.T) {
	f := withSubmodule(t)
	w, tree := f.addWorktree(t, agent.WorktreeOrder{})
	f.bringIn(w)

	tree.write(files{"lib/work": "1"})
	f.bringIn(w, "lib")
	if err := f.Remove(w, nil); !errors.Is(err, workspace.ErrHoldsWork) || !strings.Contains(err.Error(), "lib") {
		t.Fatalf("the removal gives %v", err)
	}
	tree.remove("lib/work")
	f.must(f.Remove(w, nil))
}

func TestASubmoduleCanHaveAWorktree(t *testing.T) {
	lib := &folder{t: t, root: filepath.Join(withSubmodule(t).root, "lib"), data: filepath.Join(t.TempDir(), "data")}
	lib.open()
	defer lib.close()
	w, tree := lib.addWorktree(t, agent.WorktreeOrder{})
	if project := workspace.Locate(w.Folder).Project; project != lib.root {
		t.Errorf("its project is %s", project)
	}
	tree.write(files{"new": "1"})
	lib.bringIn(w)
	if lib.read()["new"] != "1" {
		t.Error("its file was not brought in")
	}
	lib.must(lib.Remove(w, nil))
}
