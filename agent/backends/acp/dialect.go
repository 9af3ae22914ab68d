package acp

import (
	"path/filepath"
	"strings"

	"agentdesk/agent/backends/acp/trust"
	"agentdesk/agent/tools"
)

// A dialect is what we know of one agent beyond the protocol. The zero value is any other agent.
type dialect struct {
	key        string // part of its name, and of its program's
	name       string
	command    string // that starts it as an ACP agent
	npmPackage string
	login      string

	// places are where it finds a project's own hooks, plugins, MCP servers and allow rules.
	places trust.Places

	// askingModes are the modes in which it asks; the first is the one to switch to.
	askingModes []string
	// manners say what it does unasked in a mode, where that is neither nothing nor everything.
	manners map[string]string
	// needsPlugin marks opencode, which has no mode that asks.
	needsPlugin bool

	// toolName finds the name of a tool that the agent does not name in the protocol's field.
	toolName func(*call) string
	// bridged reports whether a call is to this tool of ours.
	bridged func(c *call, tool string) bool

	// planTool is the tool that it calls in place of sending a plan.
	planTool string

	nestsCalls        bool // its subagents' calls name their parent, so they need no sessions of their own
	restatesTerminal  bool // terminal_output is all of the output, and not more of it
	listsTitles       bool // it gives a session's title only in session/list
	commandInTitle    bool // a shell call has no arguments, and its title is the command
	asksEarly         bool // a request can come before the call's arguments, and holds only some
	lastStepTokens    bool // a turn's token counts cover only its last model request
	commandsLast      bool // it looks for a slash command in the last block of a prompt
	replaysLate       bool // it goes on replaying a session after its reply to session/load
	racesAtFirstStart bool // of two processes that both find no database, one may end at once
	loadsNextMin      bool // loading a session in the clock minute that made it destroys it
}

func dialects() []dialect {
	namespaced := func(c *call, tool string) bool { return c.Name == "mcp__"+bridgeName+"__"+tool }
	return []dialect{{
		key: "opencode", name: "opencode", command: "opencode acp",
		npmPackage: "opencode-ai", login: "Run “opencode auth login” in a terminal",
		places: trust.Places{
			Files:   []string{"opencode.json", "opencode.jsonc", ".opencode/opencode.json", ".opencode/opencode.jsonc", ".opencode/package.json", ".opencode/.npmrc"},
			Folders: []string{".opencode/plugin", ".opencode/plugins", ".opencode/tool", ".opencode/tools"},
			Prompts: []string{".opencode/agent", ".opencode/agents", ".opencode/mode", ".opencode/modes",
				".opencode/command", ".opencode/commands", ".opencode/skill", ".opencode/skills", ".claude/skills", ".agents/skills"},
		},
		needsPlugin: true, asksEarly: true, lastStepTokens: true, listsTitles: true, racesAtFirstStart: true, planTool: "todowrite",
		toolName: func(c *call) string {
			if c.firstKind == "execute" { // whose title can be the command from the start
				return "bash"
			}
			return c.firstTitle
		},
		bridged: func(c *call, tool string) bool { return c.firstKind == "other" && c.firstTitle == bridgeName+"_"+tool },
	}, {
		key: "claude", name: "Claude Code", command: "claude-agent-acp",
		npmPackage: "@agentclientprotocol/claude-agent-acp",
		login:      "Run “claude-agent-acp --cli auth login” in a terminal, or add ANTHROPIC_API_KEY to the agent's environment",
		places: trust.Places{
			Files:   []string{".claude/settings.json", ".claude/settings.local.json", ".mcp.json"},
			Prompts: []string{".claude/skills", ".claude/commands", ".claude/agents"},
		},
		askingModes: []string{"default", "plan"}, bridged: namespaced, nestsCalls: true, restatesTerminal: true, commandsLast: true,
		manners: map[string]string{"acceptEdits": "edits files without asking"},
	}, {
		key: "codex", name: "Codex", command: "codex-acp",
		npmPackage: "@agentclientprotocol/codex-acp",
		login:      "Run “codex-acp login” in a terminal",
		places: trust.Places{
			Files:   []string{".codex/config.toml", ".codex/hooks.json"},
			Folders: []string{".codex/rules", ".codex/agents"},
		},
		askingModes: []string{"read-only"},
		manners: map[string]string{
			"read-only":       "runs commands in its read-only sandbox without asking",
			"workspace-write": "edits and runs commands in its sandbox without asking",
		},
		toolName: codexServerTool,
		bridged:  func(c *call, tool string) bool { return codexServerTool(c) == bridgeName+"/"+tool },
	}, {
		key: "gemini", name: "Gemini CLI", command: "gemini --acp",
		npmPackage: "@google/gemini-cli",
		login:      "Run “gemini” in a terminal and log in, or add GEMINI_API_KEY to the agent's environment",
		places: trust.Places{
			Files:   []string{".gemini/settings.json", ".gemini/.env", ".env"},
			Folders: []string{".gemini/policies"},
			Prompts: []string{".gemini/skills", ".gemini/commands", ".gemini/agents", ".agents/skills"},
		},
		askingModes: []string{"default", "plan"}, commandInTitle: true, loadsNextMin: true, replaysLate: true,
		toolName: func(c *call) string { return c.ID[:max(strings.LastIndex(c.ID, "__"), 0)] },
		bridged: func(c *call, tool string) bool {
			return strings.HasPrefix(c.ID, "mcp_"+bridgeName+"_") && c.Title == tool+" ("+bridgeName+" MCP Server)"
		},
	}, {
		key: "qwen", name: "Qwen Code", command: "qwen --acp",
		npmPackage: "@qwen-code/qwen-code",
		login:      "Run “qwen” in a terminal and log in",
		places: trust.Places{
			Files:   []string{".qwen/settings.json", ".qwen/.env", ".env", ".mcp.json", ".lsp.json"},
			Prompts: []string{".qwen/skills", ".qwen/commands", ".qwen/agents", ".agents/skills"},
		},
		askingModes: []string{"default", "plan"}, bridged: namespaced,
	}}
}

func (d dialect) install() string { return "npm install -g " + d.npmPackage }

// recognise finds the dialect of the first of these names, or words of a command, that has one.
func recognise(names ...string) dialect {
	for _, name := range names {
		for _, d := range dialects() {
			if strings.Contains(strings.ToLower(filepath.Base(name)), d.key) {
				return d
			}
		}
	}
	return dialect{}
}

// codexServerTool names a call to an MCP tool, whose own arguments Codex nests one level down.
func codexServerTool(c *call) string {
	args := tools.ParseArguments(c.RawInput)
	if c.Name != "" || args["arguments"] == nil || args.Command() != "" {
		return ""
	}
	return args.Text("server") + "/" + args.Text("tool")
}
