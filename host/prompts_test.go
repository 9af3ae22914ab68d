package host_test

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"agentdesk/agent"
	"agentdesk/agent/backends/acp/acptest"
	"agentdesk/agent/controller"
	"agentdesk/storage/folders"
)

func TestCommandsAreListedWhileTheAgentStarts(t *testing.T) {
	p := openProject(t, acptest.Options{Commands: true})
	p.Tell(controller.Warm{Conversation: p.id})
	want := []agent.Command{{Name: "review", Description: "Read the changes", Hint: "branch"}}
	if got := p.Ask(controller.ListCommands{Conversation: p.id}); !slices.Equal(got, want) {
		t.Errorf("the commands are %v", got)
	}
}

func TestOnlyAPromptThatAsksForItHasItsMentionsSent(t *testing.T) {
	p := openProject(t, acptest.Options{})
	p.Must(folders.WriteFile(filepath.Join(p.folder, "notes.txt"), []byte("tea")))
	for _, mentions := range []bool{false, true} {
		run := agent.NewID()
		p.Tell(controller.Send{Conversation: p.id, Run: run, Prompt: "hello @notes.txt", Mentions: mentions})
		p.Ended(p.id, run)
		whole, err := p.Store().Whole(p.id)
		p.Must(err)
		if files := whole.Files(); (len(files) == 1) != mentions {
			t.Errorf("with Mentions %v, the files are %v", mentions, files)
		}
	}
}

func TestAChatWithNoFolderFindsMentionsInTheSendersOwn(t *testing.T) {
	p := openProject(t, acptest.Options{})
	p.Must(folders.WriteFile(filepath.Join(p.folder, "notes.txt"), []byte("caf\xe9")))
	id, run := agent.NewID(), agent.NewID()
	p.Tell(controller.Create{Conversation: id, Agent: "demo"})
	previews := p.Ask(controller.PreviewMentions{Conversation: id, Prompt: "hello @notes.txt", Folder: p.folder})
	if len(previews) != 1 || !strings.HasPrefix(previews[0].Caveat, "It is not UTF-8, and was read as windows-1252.") {
		t.Errorf("the previews are %v", previews)
	}
	p.Tell(controller.Send{Conversation: id, Run: run, Prompt: "hello @notes.txt", Mentions: true, Folder: p.folder, Hold: true})
	conv, err := p.Store().Conversation(id)
	p.Must(err)
	since, err := p.Store().Since(id, agent.Newest)
	p.Must(err)
	if conv.Folder != "" || len(since.Queued) != 1 || len(since.Queued[0].Files) != 1 {
		t.Errorf("in the folder %q, the queue is %v", conv.Folder, since.Queued)
	}
}
