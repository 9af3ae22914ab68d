package mention

import (
	"slices"
	"strings"

	"agentdesk/agent/pattern"
)

// A Resource is one that an MCP server holds. A prompt names it as @SERVER:URI.
type Resource struct{ Server, URI string }

var (
	resourceName = pattern.Lazy(`^([^\s:]+):([A-Za-z][A-Za-z0-9+.-]*:.+)$`)
	notInName    = pattern.Lazy(`[\s:"]+`)
)

// ServerName is a server's name as a mention has it.
func ServerName(name string) string { return notInName().ReplaceAllString(name, "-") }

// Name is the mention without its @.
func (r Resource) Name() string { return r.Server + ":" + r.URI }

// ParseResource reads what Name gives.
func ParseResource(name string) (r Resource, ok bool) {
	match := resourceName().FindStringSubmatch(name)
	if match == nil {
		return r, false
	}
	return Resource{match[1], match[2]}, true
}

// Resources lists, once each, the words of a text that have the form of a resource's mention.
func Resources(text string) (found []Resource) {
	for _, match := range whole().FindAllStringSubmatch(text, -1) {
		name := strings.Trim(strings.TrimRight(match[1][1:], closing), `"`)
		if r, ok := ParseResource(name); ok && len(found) <= Max && !slices.Contains(found, r) {
			found = append(found, r)
		}
	}
	return found
}
