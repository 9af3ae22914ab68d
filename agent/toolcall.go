package agent

import (
	"bytes"
	"cmp"
	"encoding/json"
	"slices"

	"agentdesk/approvals"
)

// A CallKind says what sort of work a tool call is. The empty one is any other.
type CallKind string

// The kinds of call.
const (
	ReadCall     CallKind = "read"
	SearchCall   CallKind = "search"
	EditCall     CallKind = "edit"
	CommandCall  CallKind = "command"
	FetchCall    CallKind = "fetch"
	SubagentCall CallKind = "subagent"
)

// A ToolCall is one use of a tool. In an Event, only ID is needed: fields that are left
// out keep their value. The decision on it is in the request that names it as its Call.
type ToolCall struct {
	ID       string          `json:"id"`
	Name     string          `json:"name,omitempty"`
	Kind     CallKind        `json:"kind,omitempty"`
	Subject  string          `json:"subject,omitempty"` // the command, path, pattern or address that it works on
	Progress Progress        `json:"progress,omitempty"`
	Args     json.RawMessage `json:"args,omitempty"`
	Output   string          `json:"output,omitempty"` // a command's may have terminal colours

	Locations []Location       `json:"locations,omitempty"`
	Edits     []approvals.Edit `json:"edits,omitempty"`
	Exit      *int             `json:"exit,omitempty"` // a command's status, if the agent says
	// Parent is the ID of the SubagentCall that made this one.
	Parent string `json:"parent,omitempty"`
	// Pictures are those that a tool on the user's side returned, fitted for a model. A message keeps them
	// as files of its own, from which Rounds fills this in.
	Pictures []File `json:"-"`
}

// A Location is a place in a file. Line counts from 1, and 0 is the whole file.
type Location struct {
	Path string `json:"path"`
	Line int    `json:"line,omitempty"`
}

// update takes over the fields that next sets.
func (c *ToolCall) update(next *ToolCall) {
	c.Name, c.Kind, c.Subject = cmp.Or(next.Name, c.Name), cmp.Or(next.Kind, c.Kind), cmp.Or(next.Subject, c.Subject)
	c.Progress, c.Output = cmp.Or(next.Progress, c.Progress), cmp.Or(next.Output, c.Output)
	c.Exit, c.Parent = cmp.Or(next.Exit, c.Exit), cmp.Or(next.Parent, c.Parent)
	if len(next.Args) > 0 {
		c.Args = next.Args
	}
	if len(next.Locations) > 0 {
		c.Locations = next.Locations
	}
	if len(next.Edits) > 0 {
		c.Edits = next.Edits
	}
}

// dropKnown clears the fields, apart from Output, that held has already.
func (c *ToolCall) dropKnown(held *ToolCall) {
	c.Name, c.Kind, c.Subject = changed(c.Name, held.Name), changed(c.Kind, held.Kind), changed(c.Subject, held.Subject)
	c.Progress, c.Parent = changed(c.Progress, held.Progress), changed(c.Parent, held.Parent)
	if c.Exit != nil && held.Exit != nil && *c.Exit == *held.Exit {
		c.Exit = nil
	}
	if bytes.Equal(c.Args, held.Args) {
		c.Args = nil
	}
	if slices.Equal(c.Locations, held.Locations) {
		c.Locations = nil
	}
	if slices.Equal(c.Edits, held.Edits) {
		c.Edits = nil
	}
}

func changed[T ~string](value, held T) T {
	if value == held {
		return ""
	}
	return value
}

func (c *ToolCall) onlyID() bool {
	return c.size() == len(c.ID) && c.Progress == "" && c.Kind == "" && c.Exit == nil
}

// size counts the bytes of its texts.
func (c *ToolCall) size() int {
	size := len(c.ID) + len(c.Name) + len(c.Subject) + len(c.Args) + len(c.Output) + len(c.Parent)
	for _, l := range c.Locations {
		size += len(l.Path)
	}
	for _, e := range c.Edits {
		size += len(e.Path) + len(e.Old) + len(e.New)
	}
	return size
}
