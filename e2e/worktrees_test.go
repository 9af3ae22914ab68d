//go:build linux

package e2e

import (
	"fmt"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"agentdesk/agent"
	"agentdesk/gui/access"
	"agentdesk/interop/peers"
)

func (u *user) git(folder string, args ...string) string {
	u.t.Helper()
	cmd := exec.Command("git", args...)
	cmd.Dir, cmd.Env = folder, u.env
	out, err := cmd.CombinedOutput()
	if err != nil {
		u.t.Fatalf("git %v: %v\n%s", args, err, out)
	}
	return string(out)
}

func (w *window) chooseWorktree() {
	w.t.Helper()
	w.see("What shall we work on")
	w.command("choose a worktree")
	w.see("Set up worktrees")
	w.keep("worktree-picker")
	w.press("Down", "Return")
	w.seeNo("Set up worktrees")
}

func TestEveryAgentHasItsOwnWorktreeInTheWindow(t *testing.T) {
	t.Parallel()
	claude, opencode := peers.Claude(t), peers.Opencode(t)
	u := newUser(t)
	u.env = slices.Concat(u.env, claude.Environ, opencode.Environ, []string{"HOME=" + u.home, "SHELL=/bin/bash"})
	u.write(".gitconfig", "[user]\nname = Test\nemail = test@example.com\n")
	u.write(".config/agentdesk/settings.toml", fmt.Sprintf("[[agents]]\nname = 'Claude Code'\naddress = %q\n[[agents]]\nname = 'opencode'\naddress = %q\n",
		"acp:"+claude.Target, "acp:"+opencode.Target))
	shop := filepath.Join(u.home, "shop")
	task := strings.Replace(peers.Task(t, shop), shop, ".", 1)
	u.git(shop, "init", "-b", "main")
	u.git(shop, "add", ".")
	u.git(shop, "commit", "-m", "Start")

	// The first agent's command ends only once the second has done its work.
	w := u.launch(shop, "--agent", "Claude Code")
	w.chooseWorktree()
	w.send("Use euros " + peers.Run("sed -i s/dollars/euros/ README.md; until test -e ../*/"+peers.TaskNew+"; do sleep 1; done"))
	u.approveUntil(w, func(m agent.Message) bool { return decisions(m) > 0 })
	u.output(shop, "--agent", "opencode")
	w.chooseWorktree()
	w.send(task)
	await(t, "the second conversation", func() bool { return len(u.conversations()) == 2 && u.conversations()[0].State != "" })
	mended, other := u.conversations()[0], u.conversations()[1]
	w.tree.Await("both turns to end", func() bool {
		w.press("ctrl+shift+y")
		return !slices.ContainsFunc(u.conversations(), func(c agent.Summary) bool { return c.State != agent.Done })
	})
	w.see("3 files changed")
	w.keep("changes-card")
	folderOf := func(conv agent.Summary) string {
		list := u.conversations()
		return list[slices.IndexFunc(list, func(c agent.Summary) bool { return c.ID == conv.ID })].Folder
	}

	w.press("ctrl+shift+d")
	w.see("unchanged lines")
	w.tree.All(access.Paragraph, "added")[0].Do(access.Click) // the README's new line
	w.see("What should change here")
	w.write("Say whole cents. " + peers.Run("sed -i 's/in cents/in whole cents/' README.md"))
	w.keep("comment")
	w.press("ctrl+Return")
	w.see("Your comment on line 3")
	w.keep("review")
	w.press("ctrl+Return")
	u.approveUntil(w, func(m agent.Message) bool { return ended(m) && m.Text() != peers.TaskAnswer && len(u.messages()) == 4 })
	w.see("1 file changed")
	w.press("ctrl+shift+d")
	w.see("whole")
	w.write("c")
	w.see("Hooks run")
	w.write("Add in whole cents")
	w.keep("commit")
	w.press("ctrl+Return")
	w.seeNo("Hooks run")
	if log := u.git(folderOf(mended), "log", "-1", "-p"); !strings.Contains(log, "Add in whole cents") || !strings.Contains(log, "added in whole cents") || !strings.Contains(log, "addExactly") {
		t.Errorf("the commit is\n%s", log)
	}

	w.press("ctrl+Next")
	w.see("euros")
	if status := u.git(folderOf(other), "status", "--porcelain"); status != " M README.md\n" {
		t.Errorf("the other worktree has %q", status)
	}
	w.command("rewind")
	w.see("Rewind turn 1")
	w.keep("rewind")
	w.clickOn(access.Button, "Rewind*")
	w.seeNo("Rewind turn 1")
	for _, folder := range []string{shop, folderOf(mended), folderOf(other)} {
		if status := u.git(folder, "status", "--porcelain"); status != "" {
			t.Errorf("%s has %q", folder, status)
		}
	}
}
