package acp

import (
	"strings"
	"testing"

	sdk "github.com/coder/acp-go-sdk"

	"agentdesk/agent"
)

func TestFilesGoOnlyInFormsThatTheAgentTakes(t *testing.T) {
	all := sdk.PromptCapabilities{Image: true, EmbeddedContext: true}
	for mediaType, want := range map[string]string{
		"text/plain":      `abc`,
		"image/png":       `"data":"YWJj"`,
		"application/pdf": `"blob":"YWJj"`,
	} {
		turn := agent.Turn{Prompt: "look", Files: []agent.File{{Name: "a b", MediaType: mediaType, Data: []byte("abc")}}}
		if blocks, err := blocksOf(turn, all); err != nil || len(blocks) != 2 || !strings.Contains(string(encode(blocks[1])), want) {
			t.Errorf("%s gave %s, %v", mediaType, encode(blocks), err)
		}
		if _, err := blocksOf(turn, sdk.PromptCapabilities{}); (err == nil) != (mediaType == "text/plain") {
			t.Errorf("%s, to an agent that takes only text, gave %v", mediaType, err)
		}
	}
}

func TestAMentionGoesAsALink(t *testing.T) {
	mention := agent.File{Name: "a.go:1-2", MediaType: "text/plain", Link: "file:///src/a.go#L1:2"}
	blocks, err := blocksOf(agent.Turn{Files: []agent.File{mention}}, sdk.PromptCapabilities{})
	if err != nil || len(blocks) != 1 || blocks[0].ResourceLink == nil || blocks[0].ResourceLink.Uri != mention.Link {
		t.Errorf("it gave %s, %v", encode(blocks), err)
	}
}
