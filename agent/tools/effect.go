package tools

import (
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"agentdesk/agent"
	"agentdesk/approvals"
)

var (
	pathName = regexp.MustCompile(`(?i)path|file$|filename|dir|dest|target`)
	// patchHeader finds each file in the patches that OpenAI's models write, a move's destination included.
	patchHeader = regexp.MustCompile(`(?m)^\s*\*\*\* *(?:Add File|Update File|Delete File|Move to):(.*)$`)
	// elsewhere finds a program that passes an agent or a server on to another machine or a container.
	elsewhere = regexp.MustCompile(`(?i)\b(ssh|mosh|docker|podman|kubectl|devcontainer|wsl|nc|socat|websocat|mcp-remote|mcp-proxy|supergateway)\b`)
)

// RunsHere reports whether the program with this command line does its work on this machine.
func RunsHere(argv []string) bool {
	return !slices.ContainsFunc(argv, func(word string) bool { return elsewhere.MatchString(filepath.Base(word)) })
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
		for _, header := range patchHeader.FindAllStringSubmatch(a.Text("patchText", "patch", "input"), -1) {
			e.Writes = append(e.Writes, strings.TrimSpace(header[1]))
		}
	case agent.ReadCall, agent.SearchCall:
		if !a.patternLeaves() {
			e.Reads = append(a.paths(), named...)
		}
	case agent.FetchCall:
		e.Fetches = a.Text("url")
	}
	return e
}

// paths lists the arguments that, by their names, may be paths.
func (a Arguments) paths() (paths []string) {
	for _, name := range slices.Sorted(maps.Keys(a)) {
		if path := a.Text(name); path != "" && pathName.MatchString(name) {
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
