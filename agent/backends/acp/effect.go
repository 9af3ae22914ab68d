package acp

import (
	"slices"

	"agentdesk/agent"
	"agentdesk/agent/pattern"
	"agentdesk/agent/tools"
	"agentdesk/approvals"
)

// This file says what rules need to know of a permission request.

// effect is what a call will do. A tool of another kind, such as one of the agent's own MCP servers,
// may act anywhere, so it does not count as local.
func (p *program) effect(c *call, now callUpdate, r approvals.Request) approvals.Effect {
	kind := now.Kind
	if kind == "other" && (c.firstKind == "read" || c.firstKind == "search") { // opencode's leave to go outside the project
		kind = c.firstKind
	} else if c.firstKind != "" && c.firstKind != kind && kind != "execute" {
		return approvals.Effect{}
	}
	var named []string
	for _, l := range now.Locations {
		named = append(named, l.Path)
	}
	for _, e := range r.Edits {
		named = append(named, e.Path)
	}
	args := tools.ParseArguments(r.Args)
	callKind := (&call{Kind: kind}).kind(args)
	e := args.Effect(callKind, named...)
	e.Local = p.runsHere() && slices.Contains([]agent.CallKind{agent.CommandCall, agent.EditCall, agent.ReadCall, agent.SearchCall, agent.FetchCall}, callKind)
	if p.dialect.commandInTitle && kind == "execute" {
		e.Folder, _ = geminiDetails(now.text())
	}
	return e
}

func (p *program) runsHere() bool {
	argv, _ := splitCommand(p.config.Target) // it has started
	return tools.RunsHere(argv)
}

var geminiCommand = pattern.Lazy(`^\[(?:current working directory|in) ([^\]]*)\](?: \(([^\]]*)\))?(?: \[background\])?$`)

// geminiDetails reads the text that Gemini CLI sends with a command. The model writes both parts, so
// text that could be split in another way is all taken for the folder, which no rule then covers.
func geminiDetails(text string) (folder, reason string) {
	if found := geminiCommand().FindStringSubmatch(text); found != nil {
		return found[1], found[2]
	}
	return text, ""
}

// covers says what an agent's own "always" reaches, where its label leaves that out.
func (d dialect) covers(o option, kind string) string {
	if o.Kind != "allow_always" {
		return ""
	}
	command, edit, fetch := kind == "execute", kind == "edit", kind == "fetch"
	switch {
	case d.key == "opencode" && command:
		return "every command that starts with the same word or two"
	case d.key == "gemini" && command:
		return "every use of each program in this line"
	case d.key == "opencode" && fetch:
		return "every address"
	case edit && slices.Contains([]string{"opencode", "claude", "qwen"}, d.key):
		return "every edit"
	case d.key == "claude" && (command || fetch):
		return "saved in the project’s .claude folder"
	case d.key == "codex" && o.OptionID == "accept_execpolicy_amendment":
		return "saved in Codex, for every project"
	}
	return ""
}
