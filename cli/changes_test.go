//go:build unix

package cli

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"agentdesk/agent/backends/acp/acptest"
)

func TestAWorktreesChangesAreWrittenRewoundAndMerged(t *testing.T) {
	if _, err := exec.LookPath("git"); err != nil {
		t.Skip("git is not installed")
	}
	h := newHome(t)
	address := "acp:" + acptest.Target(t, acptest.Options{})
	expect := func(input string, wantStatus int, want string, args ...string) {
		t.Helper()
		stdout, stderr, status := h.run(input, args...)
		if status != wantStatus || !strings.Contains(stdout+stderr, want) {
			t.Fatalf("%q: status %d, stdout %q, stderr %q", args, status, stdout, stderr)
		}
	}
	expect("", 1, "needs a git repository", "ask", "--worktree", "--agent", address, "hello")
	git := exec.Command("sh", "-c", "git init -q && git -c user.name=a -c user.email=a@example.com commit -q --allow-empty -m start")
	git.Dir, git.Env = h.folder, h.env
	h.must(git.Run())

	expect("y\n", 0, "Turn 1: 1 file changed\nWorktree: ", "ask", "--worktree", "--agent", address, "touch new")
	conv := h.newest()
	has := func(folder string) bool {
		_, err := os.Stat(filepath.Join(folder, "new"))
		return err == nil
	}
	expect("", 0, "diff --git a/new b/new\nnew file mode", "changes", conv.ID, "--turn", "1")
	expect("", 1, "there is no turn 2", "changes", conv.ID, "--turn", "2")
	expect("", 1, "  new  delete\nRewind turn 1?", "rewind", conv.ID)
	if !has(conv.Folder) || has(h.folder) {
		t.Fatal("the file is not in the worktree alone")
	}
	expect("y\n", 0, "Rewound 1 file.", "rewind", conv.ID)
	if has(conv.Folder) {
		t.Fatal("the file is still there")
	}
	expect("y\n", 0, "Put back 1 file.", "rewind", conv.ID, "--undo")
	expect("y\n", 1, "nowhere else: new", "worktree", "remove", conv.ID)
	expect("y\n", 0, "Brought in 1 file.", "worktree", "merge", conv.ID)
	expect("y\n", 0, "goes too", "worktree", "remove", conv.ID)
	if has(conv.Folder) || !has(h.folder) {
		t.Error("the file is not in the main folder alone")
	}
}
