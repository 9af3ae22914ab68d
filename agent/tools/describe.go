package tools

import (
	"cmp"
	"regexp"
	"slices"

	"agentdesk/agent"
	"agentdesk/agent/pattern"
)

var (
	readWord   = pattern.Lazy(`(?i)^(read|view|cat)$`)
	searchWord = pattern.Lazy(`(?i)^(search|grep|glob|find|list|ls)$`)
	shellWord  = pattern.Lazy(`(?i)^(bash|sh|zsh|shell|terminal|run|exec|execute|command|cmd|process)$`)
	fetchWord  = pattern.Lazy(`(?i)^(fetch|webfetch|browse)$`)
)

// Describe fills in what a call's name and arguments tell of it, for protocols that say no more.
// A call that they leave in doubt gets no kind.
func Describe(call agent.ToolCall) agent.ToolCall {
	args := ParseArguments(call.Args)
	words := nameWord().FindAllString(call.Name, -1)
	named := func(word *regexp.Regexp) bool { return slices.ContainsFunc(words, word.MatchString) }
	call.Edits = args.Edits(call.Name)
	switch {
	case args.Command() != "" && call.Edits == nil:
		call.Kind = agent.CommandCall
	case call.Edits != nil:
		call.Kind = agent.EditCall
	case named(readWord()) && args.path() != "":
		call.Kind = agent.ReadCall
	case named(searchWord()) && cmp.Or(args.pattern(), args.path()) != "":
		call.Kind = agent.SearchCall
	case named(fetchWord()) && args.Text("url") != "":
		call.Kind = agent.FetchCall
	}
	call.Subject = args.Subject(call.Kind)
	if call.Subject != "" && (call.Kind == agent.ReadCall || call.Kind == agent.EditCall) {
		call.Locations = []agent.Location{{Path: call.Subject}}
	}
	return call
}
