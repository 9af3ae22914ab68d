package tools

import (
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"agentdesk/agent"
	"agentdesk/agent/pattern"
	"agentdesk/approvals"
)

var (
	pathName = pattern.Lazy(`(?i)path|file$|filename|dir|dest|target`)
	// patchHeader finds each file in the patches that OpenAI's models write, a move's destination included.
	patchHeader = pattern.Lazy(`(?m)^\s*\*\*\* *(?:Add File|Update File|Delete File|Move to):(.*)$`)
	// elsewhere finds a program that passes an agent or a server on to another machine or a container.
	elsewhere = pattern.Lazy(`(?i)(^|[^a-z])(ssh|sftp|mosh|remote|docker|podman|kubectl|kubernetes|k8s|pod|(dev)?container|wsl|socat|websocat|mcp-proxy|supergateway)([^a-z]|$)|^nc(at)?$`)
	// lookingWord is each word that the name of a tool may have if that only reads or fetches.
	lookingWord = pattern.Lazy(`(?i)^(read|view|cat|get|list|ls|search|grep|glob|find|files?|text|media|multiple|dir|directory|tree|info|fetch|web|webfetch|url|html|markdown)$`)
)

// RunsHere reports whether a program does its work on this machine, going by its command line and any names.
func RunsHere(words []string) bool { return !slices.ContainsFunc(words, elsewhere().MatchString) }

// guessEffect is the effect of an MCP call, of which only the tool's name and the arguments tell.
func guessEffect(call agent.ToolCall, tool string, broad bool) approvals.Effect {
	var edited []string
	for _, edit := range call.Edits {
		edited = append(edited, edit.Path)
	}
	e := ParseArguments(call.Args).Effect(call.Kind, edited...)
	relative := func(path string) bool { return !filepath.IsAbs(path) } // only the server knows from where
	acts := func(word string) bool { return !lookingWord().MatchString(word) }
	e.Unsure = e.Unsure || broad || slices.ContainsFunc(slices.Concat(e.Writes, e.Reads), relative) ||
		call.Kind != agent.EditCall && slices.ContainsFunc(nameWord().FindAllString(tool, -1), acts)
	return e
}

// Effect says what a call of this kind does, if it does nothing else. named are the paths that the
// agent gives beside the arguments.
func (a Arguments) Effect(kind agent.CallKind, named ...string) (e approvals.Effect) {
	if a.Command() != "" {
		return e
	}
	switch kind {
	case agent.EditCall:
		e.Writes = append(a.paths(), named...)
		for _, header := range patchHeader().FindAllStringSubmatch(a.Text("patchText", "patch", "input"), -1) {
			e.Writes = append(e.Writes, strings.TrimSpace(header[1]))
		}
	case agent.ReadCall, agent.SearchCall:
		e.Reads, e.Unsure = append(a.paths(), named...), a.patternLeaves()
	case agent.FetchCall:
		e.Fetches = a.Text("url")
	}
	return e
}

// paths lists the arguments that, by their names, may be paths.
func (a Arguments) paths() (paths []string) {
	for _, name := range slices.Sorted(maps.Keys(a)) {
		if path := a.Text(name); path != "" && pathName().MatchString(name) {
			paths = append(paths, path)
		}
	}
	return paths
}

// patternLeaves reports whether a search's pattern may lead out of its folder.
func (a Arguments) patternLeaves() bool {
	return slices.ContainsFunc([]string{"pattern", "glob", "include"}, func(name string) bool {
		pattern := a.Text(name)
		return strings.Contains(pattern, "..") || filepath.IsAbs(pattern) || strings.HasPrefix(pattern, "~") || strings.Contains(pattern, "{")
	})
}

// Reason is what the arguments say of a command's purpose.
func (a Arguments) Reason() string {
	if a.Command() == "" {
		return ""
	}
	return a.Text("description", "justification", "reason", "explanation")
}
