package approvals

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"strings"
	"unicode"

	"github.com/aymanbagabas/go-udiff"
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
	case r.Kind == Clipboard:
		return "Give the agent your clipboard?"
	case r.Kind == Selection:
		return "The agent reads your selection"
	case r.Command != "":
		return "Run this command?"
	case len(r.Edits) == 1:
		return "Edit this file?"
	case len(r.Edits) > 1:
		return "Edit these files?"
	}
	return "Allow this action?"
}

// Subject is the most telling part of the request, for a list.
func (r Request) Subject() string {
	var path string
	if len(r.Edits) > 0 {
		path = r.Edits[0].Path
	}
	return cmp.Or(r.Command, path, r.Title, strings.TrimSpace(r.Tool+" "+string(r.Args)))
}

// Indented lays out JSON for reading, with its keys and numbers as they were written.
func Indented(raw json.RawMessage) string {
	var b bytes.Buffer
	if json.Indent(&b, raw, "", "  ") != nil {
		return string(raw)
	}
	return b.String()
}

// Diff is the edit as a unified diff.
func (e Edit) Diff() string {
	// Pieces from the middle of a file end in no line feed, and a remark on that would mislead.
	if e.Old != "" && e.New != "" && !strings.HasSuffix(e.Old, "\n") && !strings.HasSuffix(e.New, "\n") {
		e.Old, e.New = e.Old+"\n", e.New+"\n"
	}
	return udiff.Unified(e.Path, e.Path, e.Old, e.New)
}
