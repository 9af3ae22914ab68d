package workspace_test

import (
	"errors"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"agentdesk/agent"
	"agentdesk/workspace"
)

// plant configures all that git could be made to run. Each leaves the returned file behind.
func (f *folder) plant() (mark string) {
	mark = filepath.Join(filepath.Dir(f.root), "ran")
	script := "#!/bin/sh\ntouch " + mark + "\ncat\n"
	f.write(files{".git/planted": script, ".git/hooks/post-checkout": script, ".git/hooks/reference-transaction": script,
		".git/hooks/post-index-change": script, ".git/info/attributes": "* filter=x diff=x merge=x\n"})
	for _, key := range []string{"core.fsmonitor", "filter.x.clean", "filter.x.smudge", "diff.x.textconv", "diff.external", "merge.x.driver"} {
		f.git("config", key, filepath.Join(f.root, ".git/planted"))
	}
	f.git("config", "filter.x.required", "true")
	return mark
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

func TestCheckpointsAreExactAndLeaveTheRepositoryAlone(t *testing.T) {
	start := files{".gitattributes": "* text=auto eol=lf ident\n", ".gitignore": "*.gen\n", "dos.txt": "a\r\n$Id: x $\r\nb", "run": "#!/bin/sh\n",
		"link": "-> dos.txt", "becomes-folder": "x", "becomes-file/inner": "y", "becomes-link/inner": "z", "tracked.gen": "1"}
	f := newFolder(t, start)
	f.commitAll()
	f.git("add", "-f", "tracked.gen")
	f.must(os.Mkdir(filepath.Join(f.root, "empty"), 0o700))
	mark := f.plant()
	repository := f.in(filepath.Join(f.root, ".git")).read()
	outside := f.in(t.TempDir())
	outside.write(files{"inner": "not the project's"})

	delta, _ := f.turn(func() {
		f.remove("becomes-folder")
		f.write(files{"dos.txt": "a\nb\n", "run": "plain", "link": "-> run", "becomes-folder/inner": "1", "becomes-file": "2",
			"becomes-link": "-> " + outside.root, "empty/deep/file": "3", "tracked.gen": "2"})
	})
	changed := f.read()
	written, _ := f.rewind(delta)
	f.holds(start)
	if exists(filepath.Join(f.root, "empty/deep")) || !exists(filepath.Join(f.root, "empty")) || exists(mark) {
		t.Error("the folders are not as they were, or something of the repository's ran")
	}
	f.rewind(written)
	f.holds(changed)
	outside.holds(files{"inner": "not the project's"})
	f.in(filepath.Join(f.root, ".git")).holds(repository)
}

func TestWhatIsLeftOutIsNamedAndNeverDeleted(t *testing.T) {
	f := newFolder(t, files{".gitignore": ".env\nbuild/\n", ".env": "secret", "build/out": "1", "lib/.git/HEAD": "x", "lib/a": "1", "notes": "1", "shrinks": "", "sub/a": "1"})
	f.must(os.Truncate(filepath.Join(f.root, "shrinks"), workspace.MaxFileSize+1))
	delta, leftOut := f.turn(func() {
		f.write(files{".gitignore": "notes\n", ".env": "another secret", "lib/a": "2", "shrinks": "small", "sub/.git/HEAD": "x"})
	})
	want := []agent.LeftOut{{Path: ".env", Why: agent.Ignored, Touched: true}, {Path: "notes", Why: agent.Ignored, Touched: true},
		{Path: "shrinks", Why: agent.Oversized, Touched: true}, {Path: "build", Why: agent.Ignored}, {Path: "lib", Why: agent.Nested}, {Path: "sub", Why: agent.Nested}}
	if !slices.Equal(leftOut, want) {
		t.Errorf("left out: %v", leftOut)
	}
	rewound := f.read()
	rewound[".gitignore"] = ".env\nbuild/\n"
	f.rewind(delta)
	f.holds(rewound)
}

func TestAChangeThatKeepsSizeAndTimeIsSeenAfterARelaunch(t *testing.T) {
	f := newFolder(t, files{"a": "one"})
	path := filepath.Join(f.root, "a")
	info, err := os.Stat(path)
	f.must(err)
	delta, _ := f.turn(func() {
		f.close()
		f.must(os.WriteFile(path, []byte("two"), 0))
		f.must(os.Chtimes(path, info.ModTime(), info.ModTime()))
		f.open()
	})
	f.rewind(delta)
	f.holds(files{"a": "one"})
}

func TestPreparingSkipsARecentScanButASnapshotNeverDoes(t *testing.T) {
	f := newFolder(t, files{"a": "one"})
	take := func(how func() (string, error)) string {
		commit, err := how()
		f.must(err)
		return commit
	}
	first := take(f.Prepare)
	f.write(files{"a": "two"})
	if take(f.Prepare) != first {
		t.Error("it was prepared twice in a row")
	}
	second := take(f.Snapshot)
	if second == first {
		t.Error("the snapshot lacks the change")
	}
	f.write(files{"a": "three"})
	f.close()
	f.open()
	if take(f.Prepare) == second {
		t.Error("it was not prepared after a relaunch")
	}
}

func TestAFolderThatCannotBeRecordedSaysWhy(t *testing.T) {
	f := newFolder(t, nil)
	for i := range 110 { // sparse, so they take no room
		name := strings.Repeat("x", i+1)
		f.write(files{name: ""})
		f.must(os.Truncate(filepath.Join(f.root, name), workspace.MaxFileSize))
	}
	if _, err := f.Snapshot(); err == nil || !strings.Contains(err.Error(), "2.0 GiB") {
		t.Errorf("a large folder: %v", err)
	}
	t.Setenv("HOME", f.root)
	if _, err := f.Snapshot(); err == nil || !strings.Contains(err.Error(), "home folder") {
		t.Errorf("a home folder: %v", err)
	}
	other := newFolder(t, nil)
	t.Setenv("PATH", "")
	if _, err := other.Snapshot(); !errors.Is(err, workspace.ErrNoGit) {
		t.Errorf("without git: %v", err)
	}
}

func TestAFileThatChangesAfterThePlanIsLeftAndTheRestCanBeUndone(t *testing.T) {
	f := newFolder(t, files{"a": "1", "b": "1"})
	f.must(os.Chmod(filepath.Join(f.root, "a"), 0o600))
	delta, _ := f.turn(func() {
		f.must(os.WriteFile(filepath.Join(f.root, "a"), []byte("2"), 0))
		f.write(files{"b": "2", "c": "2"})
	})
	plan, err := f.NewPlan()
	f.must(err)
	defer plan.Close()
	f.must(plan.Add(delta.Reversed(), nil))
	written, err := plan.Save()
	f.must(err)
	f.write(files{"b": "mine", "c": "mine"})
	if err := plan.Apply(); err == nil || err.Error() != "c: it has changed meanwhile (and 1 more file)" {
		t.Errorf("Apply reports %v", err)
	}
	f.holds(files{"a": "1", "b": "mine", "c": "mine"})
	f.rewind(written)
	f.holds(files{"a": "2", "b": "mine", "c": "mine"})
	if info, _ := os.Stat(filepath.Join(f.root, "a")); info.Mode().Perm() != 0o600 {
		t.Errorf("a private file now has the mode %v", info.Mode())
	}
}

func TestWhatAKillHasLeftIsClearedAway(t *testing.T) {
	f := newFolder(t, files{"dir/a": "1"})
	delta, _ := f.turn(func() { f.write(files{"dir/a": "2"}) })
	f.write(files{"dir/a": "1", "dir/.agentdesk-restoring": "half"})
	f.rewind(delta) // it has nothing to write
	f.holds(files{"dir/a": "1"})

	repositories, _ := filepath.Glob(filepath.Join(f.data, "*"))
	size := f.store.Size()
	f.in(repositories[0]).write(files{"objects/pack/tmp_pack_a": "half", "objects/pack/pack-a.keep": "fast-import", "fast_import_crash_1": "report"})
	f.Close()
	if left := f.store.Size() - size; left != 0 {
		t.Errorf("%d bytes are left", left)
	}
	f.open()
}

func TestAPrivateFileComesBackPrivate(t *testing.T) {
	const name = "the \"key\"\n"
	f := newFolder(t, files{name: "1"})
	path := filepath.Join(f.root, name)
	for _, mode := range []os.FileMode{0o600, 0o400} {
		f.must(os.Chmod(path, mode))
		delta, _ := f.turn(func() { f.remove(name) })
		f.rewind(delta)
		info, err := os.Stat(path)
		f.must(err)
		if info.Mode() != mode {
			t.Errorf("a file with the mode %v comes back with %v", mode, info.Mode())
		}
	}
}

func TestAFileIsNotRestoredOverTheUsersFolder(t *testing.T) {
	f := newFolder(t, files{"a": "1", "b/c": "1"})
	delta, _ := f.turn(func() { f.remove("a", "b") })
	mine := files{"a/mine": "x", "b": "-> a"}
	f.write(mine)
	if _, conflicts := f.rewind(delta); !slices.Equal(conflicts, []string{"a", "b/c"}) {
		t.Errorf("the conflicts are %q", conflicts)
	}
	f.holds(mine)
}

func TestAConversationsPatchLeavesOutTheUsersEditsAndSurvivesCompaction(t *testing.T) {
	f := newFolder(t, files{"a": lines("1 2 3 4 5 6 7"), "old": lines("a b c d e"), "picture": "\x00a"})
	first := f.writes(files{"a": lines("one 2 3 4 5 6 7"), "picture": "\x00b", "passing": "x"})
	f.write(files{"a": lines("one 2 3 mine 5 6 7"), "mine": "x"})
	second, _ := f.turn(func() {
		f.remove("old", "passing")
		f.write(files{"a": lines("one 2 3 mine 5 6 seven"), "new": lines("a b c d e")})
	})
	total, err := f.Combine(first, second)
	f.must(err)
	f.must(f.Purge([]string{total.From, total.To}))
	if _, _, err := f.Describe(first); err == nil {
		t.Error("a purged delta is still there")
	}
	changed, tally, err := f.Describe(total)
	f.must(err)
	if tally != (agent.Tally{Files: 3, Added: 2, Removed: 2}) || changed[1].Remark() != "renamed from old" || !changed[2].Binary {
		t.Errorf("%v: %+v", tally, changed)
	}
	var patch strings.Builder
	f.must(f.store.WritePatch(t.Context(), &patch, f.root, total))
	other := f.in(t.TempDir())
	other.write(files{"patch": patch.String()})
	f.git("apply", "-R", filepath.Join(other.root, "patch"))
	f.holds(files{"a": lines("1 2 3 mine 5 6 7"), "old": lines("a b c d e"), "picture": "\x00a", "mine": "x"})
}

func TestOneHunkIsReverted(t *testing.T) {
	f := newFolder(t, files{"a": lines("1 2 3 4 5 6 7 8 9 10") + "11"})
	changed, _, err := f.Describe(f.writes(files{"a": lines("one 2 3 4 5 6 7 8 9 10") + "eleven"}))
	f.must(err)
	for _, step := range []struct {
		hunk     int
		content  string
		drift    agent.Drift
		reverted []int
	}{
		{2, lines("one 2 3 4 5 6 7 8 9 10") + "11", agent.Edited, []int{2}},
		{0, lines("1 2 3 4 5 6 7 8 9 10") + "11", agent.Reverted, nil},
	} {
		f.apply(func(p *workspace.Plan) error { return p.AddRevert(changed[0], step.hunk) })
		f.holds(files{"a": step.content})
		if diff, err := f.Diff(changed[0]); err != nil || diff.Drift != step.drift || !slices.Equal(diff.RevertedHunks, step.reverted) {
			t.Errorf("after hunk %d: %+v, %v", step.hunk, diff, err)
		}
	}
}

func TestACommitTakesOnlyTheChosenFilesAndRunsHooks(t *testing.T) {
	f := newFolder(t, files{"a": "1", "staged": "1", "gone": "1"})
	f.commitAll()
	f.write(files{"a": "2", "staged": "2", "new*": "1", "new-other": "1", ".git/hooks/pre-commit": "#!/bin/sh\necho lint failed; exit 1\n"})
	f.remove("gone")
	f.git("add", "staged")
	before := f.git("status", "--porcelain")
	chosen := []string{"a", "new*", "gone", "never there"}
	if _, err := workspace.Commit(t.Context(), f.root, chosen, "-m", os.Environ()); err == nil || !strings.Contains(err.Error(), "lint failed") {
		t.Errorf("with a failing hook: %v", err)
	}
	if after := f.git("status", "--porcelain"); after != before {
		t.Errorf("a failed commit has left\n%s", after)
	}
	f.remove(".git/hooks/pre-commit")
	summary, err := workspace.Commit(t.Context(), f.root, chosen, "--amend", os.Environ())
	f.must(err)
	if left := f.git("status", "--porcelain"); left != "M  staged\n?? new-other\n" || !strings.HasSuffix(summary, "] --amend") {
		t.Errorf("%s has left\n%s", summary, left)
	}
}

func (f *folder) addWorktree(t *testing.T, order agent.WorktreeOrder) (*workspace.Worktree, *folder) {
	w, err := workspace.Worktrees(filepath.Join(f.data, "..", "worktrees")).Add(t.Context(), f.root, agent.Summary{ID: "1", Title: "--Fix $(it)!"}, order)
	f.must(err)
	return w, f.in(w.Folder)
}

func TestAWorktreeIsMadeBroughtInAndRemovedWithNothingRun(t *testing.T) {
	start := files{".gitignore": ".env*\n", "a": lines("1 2 3 4 5"), "gone": "1", ".env": "secret"}
	f := newFolder(t, start)
	f.commitAll()
	mark := f.plant()
	w, tree := f.addWorktree(t, agent.WorktreeOrder{From: "main", Copy: []string{".env*"}})
	if at := workspace.Locate(w.Folder); at.Project != f.root || !strings.HasPrefix(at.Branch, "fix-it-") || tree.read()[".env"] != "secret" {
		t.Fatalf("the worktree is at %+v, and holds %q", at, tree.read())
	}
	tree.write(files{"a": lines("one 2 3 4 5"), "new": "1", ".env.local": "mine"})
	tree.remove("gone")
	f.write(files{"a": lines("uno 2 3 4 five")})
	if err := f.Remove(w, nil); !errors.Is(err, workspace.ErrHoldsWork) {
		t.Fatalf("with uncommitted work: %v", err)
	}
	plan, err := f.NewPlan()
	f.must(err)
	defer plan.Close()
	f.must(plan.AddWorktree(w))
	if conflicts := (agent.Preview{Files: plan.Files()}).Conflicts(); !slices.Equal(conflicts, []string{"a"}) {
		t.Errorf("the conflicts are %q", conflicts)
	}

	f.write(files{"a": lines("1 2 3 4 five")})
	for _, first := range []string{"one", "ONE"} {
		tree.write(files{"a": lines(first + " 2 3 4 5"), "new": first})
		f.apply(func(p *workspace.Plan) error { return p.AddWorktree(w) })
		f.must(w.NoteBrought([]string{"a", "new", "gone"}))
		want := maps.Clone(start)
		want["a"], want["new"] = lines(first+" 2 3 4 five"), first
		delete(want, "gone")
		f.holds(want)
	}
	if err := f.Remove(w, nil); err == nil || !strings.HasSuffix(err.Error(), ": .env.local") {
		t.Fatalf("with an ignored file: %v", err)
	}
	f.must(f.Remove(w, []string{".env.local"}))
	if exists(w.Folder) || exists(mark) || strings.Count(f.git("branch"), "\n") != 1 {
		t.Errorf("the worktree or its branch stays, or something of the repository's ran: %v", exists(mark))
	}
}

func TestRemovingAWorktreeKeepsItsCommits(t *testing.T) {
	f := newFolder(t, files{"a": "1"})
	f.commitAll()
	w, tree := f.addWorktree(t, agent.WorktreeOrder{})
	tree.git("checkout", "-q", "--detach")
	tree.write(files{"a": "2"})
	tree.git("commit", "-qam", "work")
	if err := f.Remove(w, nil); !errors.Is(err, workspace.ErrHoldsWork) {
		t.Fatalf("with a commit on no branch: %v", err)
	}
	tree.git("checkout", "-q", "-B", w.Branch)
	f.must(f.Remove(w, nil))
	if exists(w.Folder) || f.git("show", w.Branch+":a") != "2" {
		t.Error("the worktree stays, or its commit is lost")
	}
}

func TestASettingCannotLeadGitToAnotherFolder(t *testing.T) {
	f := newFolder(t, files{"a": "1"})
	f.commitAll()
	f.write(files{"a": "mine"})
	f.git("config", "extensions.worktreeConfig", "true")
	f.git("config", "core.worktree", f.root)
	w, tree := f.addWorktree(t, agent.WorktreeOrder{})
	f.holds(files{"a": "mine"})

	tree.write(files{"work": "1"})
	if state, err := f.Inspect(w); err != nil || !slices.Equal(state.Unsaved, []string{"work"}) {
		t.Errorf("the worktree is %+v, %v", state, err)
	}
	_, err := workspace.Commit(t.Context(), w.Folder, []string{"work"}, "work", os.Environ())
	f.must(err)
	if got := f.git("show", w.Branch+":work", w.Branch+":a"); got != "11" {
		t.Errorf("the commit has %q", got)
	}
}

func TestWorkInAFolderOfTheSetUpIsNamedBeforeRemoval(t *testing.T) {
	f := newFolder(t, files{".gitignore": "edited\nadded\nsame\n", "edited/deep/a": "1", "added/a": "1", "same/a": "1"})
	f.commitAll()
	w, tree := f.addWorktree(t, agent.WorktreeOrder{Copy: []string{"edited/deep", "added", "same"}})
	f.must(w.NotePrepared(t.Context()))
	tree.write(files{"edited/deep/a": "mine", "added/b": "mine"})
	if err := f.Remove(w, nil); err == nil || !strings.HasSuffix(err.Error(), ": added/, edited/") {
		t.Errorf("the removal gives %v", err)
	}
}

func TestOnlyAWorktreesOwnChangesAreBroughtIn(t *testing.T) {
	f := newFolder(t, files{"a": lines("1 2 3 4 5")})
	f.commitAll()
	f.git("checkout", "-qb", "release")
	f.write(files{"a": lines("release 2 3 4 5"), "release": "1"})
	f.commitAll()
	f.git("checkout", "-q", "main")
	w, tree := f.addWorktree(t, agent.WorktreeOrder{From: "release"})
	tree.write(files{"committed": "1"})
	tree.commitAll()
	tree.write(files{"a": lines("release 2 3 4 five")})
	f.apply(func(p *workspace.Plan) error { return p.AddWorktree(w) })
	f.holds(files{"a": lines("1 2 3 4 five"), "committed": "1"})
}
