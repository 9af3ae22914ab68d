package host_test

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"agentdesk/agent"
	"agentdesk/agent/agenttest"
	"agentdesk/agent/controller"
	"agentdesk/agent/document"
	"agentdesk/host/hosttest"
)

// openModel has the agent "model", which knows only what each turn sends it and says what that was.
func openModel(t *testing.T) *hosttest.Desk {
	answers := 0
	model := agenttest.Scripted(func(p agenttest.Play) error {
		earlier, err := p.Earlier()
		if answers++; p.Prompt == "fail" && answers > 1 {
			return errors.New("no route")
		}
		p.Say(fmt.Sprint("#", answers, " after ", len(earlier)))
		for _, m := range earlier {
			p.Files = append(p.Files, m.Files()...)
		}
		for _, f := range p.Files {
			p.Say(" ", string(f.Data))
		}
		return err
	})
	model.Kind, model.Abilities = "model", func(agent.Profile) agent.Abilities { return agent.Abilities{Branches: true, Files: true} }
	return hosttest.Open(t, hosttest.Options{Protocols: agent.Protocols{model, agenttest.Scripted(echo)}})
}

func texts(v controller.View) string {
	var all []string
	for _, m := range v.Messages {
		all = append(all, fmt.Sprintf("%s[%d]", m.Text(), len(m.Versions)))
	}
	return strings.Join(all, " ")
}

func TestEditAndRegenerateKeepEarlierVersions(t *testing.T) {
	d := openModel(t)
	id := d.Chat("model")
	expect := func(want string) {
		t.Helper()
		if got := texts(d.View(id)); got != want {
			t.Fatalf("got  %s\nwant %s", got, want)
		}
	}
	d.Ended(id, d.Say(id, "one"))
	first := d.Say(id, "two")
	d.Ended(id, first)
	run := d.Regenerate(id, first)
	d.Ended(id, run)
	expect("one[1] #1 after 0[1] two[1] #3 after 2[2]")

	original := d.View(id).Messages[0].ID
	run = d.Edit(id, original, "uno")
	d.Ended(id, run)
	expect("uno[2] #4 after 0[1]")
	d.Must(d.Show(t.Context(), id, first))
	expect("one[2] #1 after 0[1] two[1] #2 after 2[2]")
	d.Must(d.Show(t.Context(), id, run))
	expect("uno[2] #4 after 0[1]")
	d.Must(d.Show(t.Context(), id, original))
	expect("one[2] #1 after 0[1] two[1] #3 after 2[2]")
}

func TestAFailedRegenerationStillLeadsBack(t *testing.T) {
	d := openModel(t)
	id := d.Chat("model")
	good := d.Say(id, "fail")
	d.Ended(id, good)
	run := d.Regenerate(id, good)
	d.Ended(id, run)
	if last := d.View(id).Messages[1]; last.Failure == nil || last.Versions[0] != good {
		t.Errorf("the last message is %+v", last)
	}
}

func TestAnAgentThatKeepsItsHistoryIsToldItOnce(t *testing.T) {
	d := openModel(t)
	from := d.Chat("model")
	d.Ended(from, d.Say(from, "one"))
	id := agent.NewID()
	d.Tell(controller.ContinueWith{Conversation: id, From: from, Agent: "script"})
	if told := d.Ended(id, d.Say(id, "/init")).Text(); told != "re: /init" {
		t.Errorf("for a command, the agent was told %q", told)
	}
	run := d.Say(id, "/tmp/two")
	if told := d.Ended(id, run).Text(); !strings.Contains(told, "[user]\none\n\n[assistant]\n#1 after 0\n\n") || !strings.HasSuffix(told, "[user, now]\n/tmp/two") {
		t.Errorf("the agent was told %q", told)
	}
	if told := d.Ended(id, d.Say(id, "three")).Text(); told != "re: three" {
		t.Errorf("then it was told %q", told)
	}
	if err := d.Try(controller.Regenerate{Conversation: id, Run: "again", Message: run}); err == nil {
		t.Error("an answer in a history that the agent keeps was replaced")
	}
	d.Stored(from, "user: one", "assistant: #1 after 0")
}

func TestAttachmentsReachOnlyAgentsThatTakeThem(t *testing.T) {
	d := openModel(t)
	path := filepath.Join(t.TempDir(), "notes.txt")
	d.Must(os.WriteFile(path, []byte("\xff\xfeh\x00i\x00"), 0o600))
	file, err := document.Open(t.Context(), path, nil)
	d.Must(err)
	id := d.Chat("model")
	run := d.Say(id, "", file.File)
	d.Ended(id, run)
	d.Ended(id, d.Say(id, "again"))
	d.Stored(id, "user: ", "assistant: #1 after 0 hi", "user: again", "assistant: #2 after 2 hi")
	if v := d.View(id); v.Conversation.Title != "notes.txt" || v.Messages[0].Files()[0].Data != nil {
		t.Errorf("title %q, file %+v", v.Conversation.Title, v.Messages[0].Files())
	}
	if err := d.Try(controller.Send{Conversation: id, Run: "look", Files: []agent.File{{Name: "a.png", MediaType: "image/png"}}}); err == nil || !strings.Contains(err.Error(), "a.png") {
		t.Errorf("a picture: %v", err)
	}
}

func TestPinArchiveAndDeleteWithUndo(t *testing.T) {
	paths := newPaths(t)
	d := open(t, paths, echo)
	ids := map[string]string{}
	for _, title := range []string{"a", "b", "c"} {
		ids[title] = d.Chat("script")
		d.Ended(ids[title], d.Say(ids[title], title))
	}
	lists := func(want string) {
		t.Helper()
		agenttest.Eventually(t, "the list "+want, func() bool {
			got := ""
			for _, conv := range d.Overview().Conversations {
				got += conv.Title
			}
			return got == want
		})
	}
	d.Tell(controller.SetPinned{Conversation: ids["a"], Pinned: true})
	lists("acb")
	d.Tell(controller.SetArchived{Conversation: ids["b"], Archived: true}, controller.Trash{Conversation: ids["c"]})
	lists("a")
	d.ListArchived(true)
	lists("b")
	d.ListArchived(false)
	d.Tell(controller.Restore{Conversation: ids["c"]}, controller.Trash{Conversation: ids["a"]})
	lists("c")
	d.Quit()
	d = open(t, paths, echo)
	d.Stored(ids["c"], "user: c", "assistant: re: c")
	if _, err := d.Store().Conversation(ids["a"]); !errors.Is(err, agent.ErrNotFound) {
		t.Errorf("a trashed conversation outlived the window: %v", err)
	}
}
