package approvals

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"unicode"
)

// Visible replaces each character that would hide, or change the direction of, the text
// around it with a mark such as ⟦U+202E⟧. Line feeds, tabs and plain spaces stay.
func Visible(text string) string {
	if !strings.ContainsFunc(text, hidden) {
		return text
	}
	var b strings.Builder
	for _, r := range text {
		if hidden(r) {
			fmt.Fprintf(&b, "⟦U+%04X⟧", r)
		} else {
			b.WriteRune(r)
		}
	}
	return b.String()
}

func hidden(r rune) bool {
	const brailleBlank = 0x2800
	if r < unicode.MaxASCII {
		return r < ' ' && r != '\n' && r != '\t'
	}
	return r == brailleBlank || unicode.In(r, unicode.Cc, unicode.Cf, unicode.Co, unicode.Z,
		unicode.Variation_Selector, unicode.Other_Default_Ignorable_Code_Point)
}

// Heading says in our own words what kind of thing is asked.
func (r Request) Heading() string {
	switch {
	case r.Kind == File:
		return "Choose a file for the agent?"
	case r.Kind == Form:
		return "The agent has a question"
	case r.Kind == Address:
		return "Open this address?"
	case r.Kind == Clipboard:
		return "Give the agent your clipboard?"
	case r.Kind == Selection:
		return "The agent reads your selection"
	case r.Kind == Trust:
		return "Use this project’s own agent settings?"
	case r.Plan != "":
		return "Go ahead with this plan?"
	case r.Command != "":
		return "Run this command?"
	case r.EditedFile() != "":
		return "Edit this file?"
	case len(r.Edits) > 0:
		return "Edit these files?"
	}
	return "Allow this action?"
}

// Heading is the request's, made more exact by the advice.
func (t Ticket) Heading() string {
	if t.Advice != nil && len(t.Advice.Parts) == 1 {
		switch t.Advice.Parts[0].Proposal().Kind {
		case FetchRule:
			return "Fetch this address?"
		case ReadRule:
			return "Read outside the project?"
		}
	}
	return t.Request.Heading()
}

// OfServer is the Tool of an MCP server's own question. For one of its tools, a slash and the name follow.
func OfServer(server string) string { return serverPrefix + server }

const serverPrefix = "mcp:"

// ThroughServer reports whether the request is an MCP server's, or about one of its tools.
func (r Request) ThroughServer() bool { return strings.HasPrefix(r.Tool, serverPrefix) }

func (r Request) fromServer() bool { return r.ThroughServer() && !strings.Contains(r.Tool, "/") }

// kindsOfAction stand in for the name of a tool that its agent does not name.
var kindsOfAction = []string{"delete", "move", "fetch", "think", "execute", "switch_mode"}

// LabelledTool gives Tool as people are shown it, and a label that says what it is. The name is empty if it says nothing.
func (r Request) LabelledTool() (label, name string) {
	switch {
	case r.Broad && r.Tool == "other":
		return "", ""
	case r.Broad && slices.Contains(kindsOfAction, r.Tool):
		return "Kind of action", r.Tool
	case r.fromServer():
		return "MCP server", strings.TrimPrefix(r.Tool, serverPrefix)
	}
	return "Tool", r.Tool
}

// SaysLabel says whose words Says gives.
func (r Request) SaysLabel() string {
	if r.fromServer() {
		return "The server says"
	}
	return "The agent says"
}

// Says gives the agent's own words on the request, without the command or the plan that they may repeat.
func (r Request) Says() string {
	says := strings.Replace(r.Title, r.Plan, "", 1)
	for _, command := range []string{"`" + r.Command + "`", r.Command} {
		if rest, repeats := strings.CutPrefix(says, command); repeats && (rest == "" || unicode.IsSpace(rune(rest[0]))) {
			says = rest
		}
	}
	if says == r.Tool && r.Command != "" {
		says = ""
	}
	if !strings.Contains(says, r.Reason) {
		says = r.Reason + "\n" + says
	}
	return strings.Join(slices.Compact(strings.Split(strings.TrimSpace(says), "\n")), "\n")
}

// EditedFile is the path of the file that the request would change, if it does only that.
func (r Request) EditedFile() string {
	if r.Kind == Trust || r.Command != "" || len(r.Edits) == 0 || slices.ContainsFunc(r.Edits, func(e Edit) bool { return e.Path != r.Edits[0].Path }) {
		return ""
	}
	return r.Edits[0].Path
}

// Size is roughly how many bytes there are to show.
func (r Request) Size() int {
	size := len(r.Title) + len(r.Command) + len(r.Args)
	for _, e := range r.Edits {
		size += len(e.Old) + len(e.New)
	}
	return size
}

// Subject is the most telling part of the request, for a list.
func (r Request) Subject() string {
	var path string
	if r.Kind == Trust {
		var paths []string
		for _, e := range r.Edits {
			paths = append(paths, e.Path)
		}
		path = "the project’s " + strings.Join(paths, ", ")
	} else if len(r.Edits) > 0 {
		path = r.Edits[0].Path
	}
	return cmp.Or(r.Command, r.URL, path, r.Title, strings.TrimSpace(r.Tool+" "+string(r.Args)))
}

// Indented lays out JSON for reading, with its keys and numbers as they were written.
func Indented(raw json.RawMessage) string {
	var b bytes.Buffer
	if json.Indent(&b, raw, "", "  ") != nil {
		return string(raw)
	}
	return b.String()
}
