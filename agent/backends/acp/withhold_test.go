package acp

import (
	"slices"
	"strings"
	"testing"

	"agentdesk/agent/backends/acp/trust"
)

func TestOnlyAnAgentsOwnCommandIsSureToStartIt(t *testing.T) {
	for command, want := range map[string]string{
		"/usr/bin/gemini --acp":                            "gemini",
		"npx -y @agentclientprotocol/claude-agent-acp@1.0": "claude",
		"npx opencode-ai acp":                              "opencode",
		"npx":                                              "",
		"npx --package other opencode-ai":                  "",
		"env -i gemini --acp":                              "",
		"my-qwen.sh":                                       "",
		"other --model @agentclientprotocol/codex-acp":     "",
	} {
		if got := certainDialect(strings.Fields(command)).key; got != want {
			t.Errorf("%s starts %q, want %q", command, got, want)
		}
	}
}

func TestNpxIsNotRunWithAProjectsOwnSettingsForIt(t *testing.T) {
	argv := []string{"npx", "@google/gemini-cli", "--acp"}
	for _, path := range []string{".npmrc", "node_modules/@google/gemini-cli/package.json"} {
		r := review{dialect: certainDialect(argv), byNpx: true, files: []trust.File{{Path: path}}}
		if !slices.Contains(placesOf(r.dialect, argv).Files, path) || r.refusal() == nil {
			t.Errorf("%s is not looked for, or does not stop npx", path)
		}
	}
}
