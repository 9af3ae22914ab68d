package workspace

import (
	"path/filepath"
	"strings"

	"agentdesk/agent"
)

// NamedBy returns the files below a root that the calls of some answers have named, other than to read or
// search them. The agent has worked in folder.
func NamedBy(answers []agent.Message, folder, root string) map[string]bool {
	named, actual := map[string]bool{}, Resolved(folder)
	for _, answer := range answers {
		for _, part := range answer.Parts {
			for _, path := range mentions(part.Tool) {
				// The file may be gone, so links are followed only as far as the working folder.
				if rest, err := filepath.Rel(folder, path); err == nil && filepath.IsLocal(rest) {
					path = rest
				}
				if rest, err := filepath.Rel(root, from(actual, path)); err == nil {
					named[nameOf(filepath.ToSlash(rest))] = true
				}
			}
		}
	}
	return named
}

// mentions lists all in a call that could be the path of a file that it changes.
func mentions(call *agent.ToolCall) []string {
	if call == nil || call.Sort() == agent.ReadCall || call.Sort() == agent.SearchCall {
		return nil
	}
	text := call.Subject
	if text == "" {
		text = string(call.Args)
	}
	paths := strings.FieldsFunc(text, func(r rune) bool { return strings.ContainsRune(" \t\n;&|<>()=,'\"", r) })
	for _, place := range call.Locations {
		paths = append(paths, place.Path)
	}
	for _, edit := range call.Edits {
		paths = append(paths, edit.Path)
	}
	return append(paths, call.Subject)
}
