package host_test

import (
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"agentdesk/agent"
	"agentdesk/agent/agenttest"
	"agentdesk/agent/controller"
	"agentdesk/host/hosttest"
	"agentdesk/storage"
)

// A shop is a project whose agent runs the last line of each prompt in a shell, and answers with the whole prompt.
type shop struct {
	*hosttest.Desk
	t       *testing.T
	options hosttest.Options
	folder  string
	id      string
}

func openShop(t *testing.T, setUp string) *shop {
	if _, err := exec.LookPath("git"); err != nil {
		t.Skip("git is not installed")
	}
	program := agenttest.Scripted(func(p agenttest.Play) error {
		command := p.Prompt[strings.LastIndexByte(p.Prompt, '\n')+1:]
		p.Say(p.Prompt)
		for _, f := range p.Files {
			p.Say(" " + f.Link)
		}
		if command == "wait" {
			return p.Wait(nil)
		}
		p.Emit(agent.Event{Kind: agent.Tool, Tool: &agent.ToolCall{ID: "1", Name: "shell", Kind: agent.CommandCall, Subject: command, Progress: agent.Completed}})
		return shell(p.Config.Folder, command)
	})
	program.Program = true
	program.Abilities = func(agent.Profile) agent.Abilities { return agent.Abilities{Links: true, Files: true} }
	folder, _ := filepath.EvalSymlinks(t.TempDir())
	s := &shop{t: t, folder: folder, options: hosttest.Options{Protocols: agent.Protocols{program}}}
	s.Desk = hosttest.Open(t, s.options)
	s.options.Paths = s.Paths
	s.Must(shell(s.folder, setUp))
	s.id = s.chat()
	return s
}

const commitAll = "git init -qb main; git add -A; git -c user.name=a -c user.email=a@example.com commit -qm all"

func shell(folder, command string) error {
	cmd := exec.Command("sh", "-c", command)
	cmd.Dir, cmd.Env = folder, []string{"PATH=" + os.Getenv("PATH")}
	return cmd.Run()
}

func (s *shop) chat() string {
	id := agent.NewID()
	s.Tell(controller.Create{Conversation: id, Agent: "script:", Folder: s.folder})
	s.Open(id)
	return id
}

func (s *shop) turn(command string) agent.Message {
	s.t.Helper()
	answer := s.Ended(s.id, s.Say(s.id, command))
	if answer.State != agent.Done {
		s.t.Fatalf("%s: %v", command, answer.Failure)
	}
	return answer
}

func (s *shop) check(condition string) {
	s.t.Helper()
	if shell(s.folder, condition) != nil {
		s.t.Fatalf("it is not so that %s", condition)
	}
}

func (s *shop) previewed(wanted agent.Restore, leaveOut ...string) (agent.Preview, controller.RestoreFiles) {
	s.t.Helper()
	p := s.Ask(controller.PreviewRestore{Conversation: s.id, Restore: wanted})
	return p, controller.RestoreFiles{Conversation: s.id, ID: agent.NewID(), Restore: wanted, Fingerprint: p.Fingerprint, LeaveOut: leaveOut}
}

func (s *shop) restore(wanted agent.Restore) {
	s.t.Helper()
	_, command := s.previewed(wanted)
	s.Tell(command)
}

func (s *shop) changes() agent.Changes { return s.Ask(controller.ReadChanges{Conversation: s.id}) }

func TestTurnsAreRewoundAndTheAgentIsToldOnce(t *testing.T) {
	s := openShop(t, "seq 9 > a; echo 'echo x > by-script' > script")
	s.turn("sed -i s/1/one/ a; sh script")
	s.turn("true")
	s.Must(shell(s.folder, "sed -i s/5/mine/ a"))
	s.turn("sed -i s/9/nine/ a; echo x > b")
	if c := s.changes(); len(c.Turns) != 2 || c.Turns[1].Turn != 3 || c.Total != (agent.Tally{Files: 3, Added: 4, Removed: 2}) {
		t.Fatalf("the changes are %+v", c)
	}

	preview, rewind := s.previewed(agent.Restore{Kind: agent.Rewind, Turn: 1}, "b")
	want := []agent.PlannedFile{{Path: "a", Action: "merge, keeping other edits"}, {Path: "b", Action: "delete"}, {Path: "by-script", Action: "delete", Unnamed: true}}
	if !slices.Equal(preview.Files, want) || preview.Prompt != "sed -i s/1/one/ a; sh script" {
		t.Fatalf("the preview is %+v", preview)
	}
	s.Tell(rewind, rewind)
	s.check(`test "$(cat a)" = "$(seq 9 | sed s/5/mine/)" -a -e b -a ! -e by-script`)
	if c := s.View(s.id).Changes; !c.Turns[0].Rewound || c.Total.Files != 1 || c.Undoable != agent.Rewind {
		t.Errorf("after the rewind the changes are %+v", c)
	}
	if first, second := s.turn("true").Text(), s.turn("true").Text(); !strings.Contains(first, "rewound") || !strings.Contains(first, "a, by-script.") || second != "true" {
		t.Errorf("the agent was sent %q, and then %q", first, second)
	}

	s.restore(agent.Restore{Kind: agent.Undo})
	s.check("grep -q one a && grep -q mine a && grep -q nine a && test -e by-script")
	s.restore(agent.Restore{Kind: agent.Rewind})
	s.restore(agent.Restore{Kind: agent.Rewind})
	s.check(`test "$(cat a)" = "$(seq 9 | sed s/5/mine/)" -a ! -e b -a ! -e by-script`)
}

func TestARewindRefusesWhileAnAgentWorksOrAfterFilesHaveMoved(t *testing.T) {
	s := openShop(t, "seq 9 > a")
	s.turn("sed -i s/1/one/ a")
	_, rewind := s.previewed(agent.Restore{Kind: agent.Rewind})
	other := s.chat()
	run := s.Say(other, "wait")
	s.Shows(other, "wait")
	if err := s.Try(rewind); err == nil || !strings.Contains(err.Error(), "at work") {
		t.Errorf("during a run: %v", err)
	}
	s.StopAndWait(other, run)
	s.Must(shell(s.folder, "echo mine >> a"))
	if err := s.Try(rewind); err == nil || !strings.Contains(err.Error(), "since the preview") {
		t.Errorf("after an edit: %v", err)
	}
	s.check("grep -q one a")
}

func TestARewindThatWasCutShortIsFinishedByTheNext(t *testing.T) {
	s := openShop(t, "echo 0 > a; echo 0 > b")
	s.turn("echo 1 > a; echo 1 > b")
	s.turn("echo 2 > a; echo 2 > b")
	_, rewind := s.previewed(agent.Restore{Kind: agent.Rewind, Turn: 1})
	s.Tell(rewind)
	// This is what a kill between the two files leaves.
	list, err := s.Store().Checkpoints(s.id)
	s.Must(err)
	cut := list[len(list)-1]
	cut.Open = true
	s.Must(s.Store().SaveCheckpoints(s.id, cut))
	s.Must(shell(s.folder, "echo 2 > b; echo 0 > .agentdesk-restoring"))

	preview, rest := s.previewed(agent.Restore{Kind: agent.Rewind})
	s.Tell(rest)
	if !preview.Unfinished || len(preview.Files) != 1 {
		t.Errorf("the preview is %+v", preview)
	}
	s.check(`test "$(cat a b)" = "$(echo 0; echo 0)" -a ! -e .agentdesk-restoring`)
	s.restore(agent.Restore{Kind: agent.Undo})
	s.check(`test "$(cat a b)" = "$(echo 2; echo 2)"`)
}

func TestFinishingARewindKeepsToItsPreview(t *testing.T) {
	s := openShop(t, "seq 9 | tee a b > c")
	s.turn("sed -i s/1/one/ a b c")
	s.restore(agent.Restore{Kind: agent.Rewind})
	list, err := s.Store().Checkpoints(s.id)
	s.Must(err)
	cut := list[len(list)-1]
	cut.Open = true
	s.Must(s.Store().SaveCheckpoints(s.id, cut))
	s.Must(shell(s.folder, "sed -i s/1/one/ b c"))

	_, stale := s.previewed(agent.Restore{Kind: agent.Rewind})
	s.Must(shell(s.folder, "echo mine >> b"))
	if err := s.Try(stale); err == nil || !strings.Contains(err.Error(), "since the preview") {
		t.Errorf("after an edit: %v", err)
	}
	_, rest := s.previewed(agent.Restore{Kind: agent.Rewind}, "c")
	s.Tell(rest)
	s.check("! grep -q one a b && grep -q one c")
	s.restore(agent.Restore{Kind: agent.Rewind, Turn: 1})
	s.check("! grep -q one c")
}

func TestARewindSparesWhatWasMovedFromAnUnrecordedPlace(t *testing.T) {
	s := openShop(t, `printf '/config/local.env\n/data\n/cache\n' > .gitignore; mkdir -p config data cache/deep lib/.git
		for f in config/app config/local.env data/rows cache/deep/one lib/code; do echo $f > $f; touch -t 202001010000 $f; done`)
	s.turn("mv config settings; echo more >> settings/local.env; mv data tables; mv cache/deep/one two; rm -r lib/.git; mv lib vendor; echo new > new")
	want := "A rewind cannot cover config/local.env (ignored, now gone), data (ignored, now gone), lib (a repository, now gone). By default a rewind keeps settings/local.env ("
	if note := s.changes().Turns[0].Note; !strings.HasPrefix(note, want) {
		t.Errorf("the note is %q", note)
	}
	s.turn("mv settings options")
	s.restore(agent.Restore{Kind: agent.Rewind, Turn: 1})
	s.check("ls config/app settings/local.env tables/rows two vendor/code && test ! -e new -a ! -e settings/app -a ! -e options")
	s.restore(agent.Restore{Kind: agent.Rewind, Turn: 1, All: true})
	s.check("test ! -e settings -a ! -e two")
}

func TestWhatChangesAfterACrashIsNotRewound(t *testing.T) {
	s := openShop(t, "mkdir old sub; for f in a b old/c sub/d; do echo $f > $f; done")
	run := s.Say(s.id, "wait")
	s.Shows(s.id, "wait")
	list, err := s.Store().Checkpoints(s.id)
	s.Must(err)
	s.StopAndWait(s.id, run)
	s.Must(shell(s.folder, "echo agent > a"))
	written, err := os.Stat(filepath.Join(s.folder, "a"))
	s.Must(err)

	// This is what a kill leaves, with the agent's write at the very end of the time that is allowed for it.
	open, left := list[0], agent.Run{ID: agent.NewID(), Conversation: s.id}
	open.ID = left.ID
	last := agent.Event{Kind: agent.Text, Text: "working", At: written.ModTime().Add(-time.Second)}
	s.Must(s.Store().BeginUnprompted(left))
	s.Must(s.Store().Journal([]storage.Batch{{Run: left, Events: []agent.Event{last}}}))
	s.Must(s.Store().SaveCheckpoints(s.id, open))
	s.Quit()
	s.Must(shell(s.folder, `until [ -n "$(find b -newer a)" ]; do echo mine > b; done; mv old new; rm sub/d`))

	s.Desk = hosttest.Open(t, s.options)
	s.Ended(s.id, left.ID)
	if note := s.changes().Turns[0].Note; !strings.Contains(note, "keeps b (changed after the turn was cut short)") {
		t.Errorf("the note is %q", note)
	}
	s.restore(agent.Restore{Kind: agent.Rewind})
	s.check(`test "$(cat a b new/c | xargs)" = "a mine old/c" -a ! -e old -a ! -e sub/d`)
}

func TestATurnWaitsForRoomForItsCheckpoints(t *testing.T) {
	s := openShop(t, "echo 1 > a")
	hasTrouble := func() bool { return s.Overview().Trouble != nil }
	mend := breakWrites(t, s.Paths, "checkpoints")
	run := s.Say(s.id, "wait")
	agenttest.Eventually(t, "the first checkpoint to fail", hasTrouble)
	mend()
	s.Shows(s.id, "wait")

	s.Must(shell(s.folder, "echo agent > a"))
	mend = breakWrites(t, s.Paths, "checkpoints")
	s.Stop(s.id)
	agenttest.Eventually(t, "the second checkpoint to fail", hasTrouble)
	s.Must(shell(s.folder, "sleep 0.05; echo mine > b")) // a file's time may lag behind the clock
	mend()
	s.Ended(s.id, run)
	s.restore(agent.Restore{Kind: agent.Rewind})
	s.check(`test "$(cat a b | xargs)" = "1 mine"`)
}

func TestOneUndoFollowsARewindThatWasRepeated(t *testing.T) {
	s := openShop(t, "touch a")
	s.turn("touch b")
	s.restore(agent.Restore{Kind: agent.Rewind, Turn: 1})
	s.restore(agent.Restore{Kind: agent.Rewind, Turn: 1})
	s.restore(agent.Restore{Kind: agent.Undo})
	s.check("test -e b")
}

func TestAFolderThatVanishesIsNamed(t *testing.T) {
	s := openShop(t, "echo data > .gitignore; mkdir data; touch data/rows")
	s.turn("rm -r data")
	if turns := s.changes().Turns; len(turns) != 1 || turns[0].Note != "A rewind cannot cover data (ignored, now gone)." {
		t.Errorf("the turns are %+v", turns)
	}
}

func TestCommentsOutlastTheHostAndLeaveAsOnePrompt(t *testing.T) {
	s := openShop(t, "")
	s.turn("echo old > a")
	s.Tell(controller.SetComments{Conversation: s.id, Comments: []agent.Comment{{Path: "a", Line: 1, Quote: "old", Text: "echo new > a"}}})
	s.Quit()
	s.Desk = hosttest.Open(t, s.options)
	send := controller.SendComments{Conversation: s.id, Run: agent.NewID()}
	s.Tell(send, send)
	if sent := s.Ended(s.id, send.Run).Text(); !strings.HasSuffix(sent, "a:1\n> old\necho new > a") || len(s.changes().Comments) > 0 {
		t.Errorf("the agent was sent %q", sent)
	}
	review := s.Ask(controller.ReadReview{Conversation: s.id, Turn: 2})
	if diff := s.Ask(controller.ReadDiff{Root: review.Root, File: review.Changed[0]}); diff.Text != "-old\n+new\n" {
		t.Errorf("the diff is %+v", diff)
	}
}

func TestATurnGoesOnInAFolderThatCannotBeRecorded(t *testing.T) {
	s := openShop(t, "")
	t.Setenv("HOME", s.folder)
	s.turn("touch a")
	if turns := s.changes().Turns; len(turns) != 1 || !turns[0].Unrecorded || !strings.Contains(turns[0].Note, "home folder") {
		t.Errorf("the turns are %+v", turns)
	}
}

func (s *shop) checkpointFiles() (n int) {
	_ = filepath.WalkDir(s.Paths.Checkpoints(), func(_ string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			n++
		}
		return nil
	})
	return n
}

func TestCheckpointsGoWithAgeOrWithTheirConversation(t *testing.T) {
	s := openShop(t, "")
	s.turn("echo 1 > a")
	s.turn("echo 2 > a")
	list, err := s.Store().Checkpoints(s.id)
	s.Must(err)
	list[0].Created = time.Now().AddDate(0, 0, -31)
	s.Must(s.Store().SaveCheckpoints(s.id, list[0]))
	s.turn("true")
	agenttest.Eventually(t, "the old checkpoint to go", func() bool { return len(s.changes().Turns) == 1 })
	s.restore(agent.Restore{Kind: agent.Rewind})
	s.check("grep -q 1 a")
	s.Tell(controller.Reset{Conversation: s.id, Fresh: agent.NewID()})
	if n := s.checkpointFiles(); n > 0 {
		t.Errorf("%d files are left", n)
	}
}

func (s *shop) orderWorktree() {
	s.id = s.chat()
	s.Tell(controller.OrderWorktree{Conversation: s.id, Order: &agent.WorktreeOrder{From: "main", Copy: []string{".env"}, Command: "mkdir deps; cp .env deps; printf '%70000s\\n' ''; echo ready"}})
}

func TestAConversationWorksInItsWorktreeAndGoesOnInTheMainFolder(t *testing.T) {
	s := openShop(t, "printf '.env\ndeps\n' > .gitignore; echo key > .env; "+commitAll)
	s.orderWorktree()
	send := controller.Send{Conversation: s.id, Run: agent.NewID(), Prompt: "cp deps/.env new # @.gitignore", Mentions: true}
	s.Tell(send)
	answer := s.Ended(s.id, send.Run)
	view := s.View(s.id)
	if !strings.HasSuffix(answer.Text(), view.Conversation.Folder+"/.gitignore") {
		t.Errorf("the mention does not lead into the worktree: %s", answer.Text())
	}
	if call := answer.Parts[0].Tool; strings.TrimSpace(call.Output) != "ready" || view.Checkout.Project != s.folder || !s.Overview().Worktrees[view.Conversation.Folder] || view.Changes.Total.Files != 1 {
		t.Fatalf("after the set-up %+v, the view is %+v", call, view)
	}
	s.check("test ! -e new")
	next := agent.NewID()
	s.Tell(controller.Create{Conversation: next, Agent: "script:", Folder: view.Conversation.Folder})
	if got := s.Ask(controller.Find{Prefix: next}).Folder; got != s.folder {
		t.Errorf("a new chat starts in %s", got)
	}
	if s.Try(controller.RemoveWorktree{Conversation: s.id}) == nil {
		t.Fatal("uncommitted work was removed")
	}
	s.restore(agent.Restore{Kind: agent.Bring})
	s.Tell(controller.RemoveWorktree{Conversation: s.id})
	s.turn("touch later")
	s.check("grep -q key new && test -e later -a ! -e " + view.Conversation.Folder)
	err := s.Try(controller.RestoreFiles{Conversation: s.id, ID: agent.NewID(), Kind: agent.Undo})
	if err == nil || !strings.Contains(err.Error(), "worktree is gone") || s.changes().Undoable != "" {
		t.Errorf("undoing the merge gives %v", err)
	}
}

func TestDeletingAConversationRemovesItsWorktreeUnlessThatHoldsWork(t *testing.T) {
	s := openShop(t, "printf '.env\ndeps\n' > .gitignore; echo key > .env; "+commitAll)
	var checks []string
	for command, check := range map[string]string{"true": "test ! -e ", "touch work": "test -e "} {
		s.orderWorktree()
		s.turn(command)
		checks = append(checks, check+s.View(s.id).Conversation.Folder)
		s.Tell(controller.Trash{Conversation: s.id})
	}
	s.Quit()
	s.check(strings.Join(checks, " && "))
}
