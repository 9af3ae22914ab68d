package host_test

import (
	"path/filepath"
	"slices"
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
