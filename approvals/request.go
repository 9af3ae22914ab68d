// Package approvals holds the requests that wait for a person, the decisions that
// settle them and the rules that decide in a person's place. It imports nothing else
// of AgentDesk.
package approvals

import (
	"encoding/json"
	"errors"
	"slices"
	"strings"
	"time"
)

// A Kind says what a request wants from the person.
type Kind string

// The kinds of request.
const (
	Approval  Kind = "approval"  // leave to act
	File      Kind = "file"      // a text file of the person's choice
	Form      Kind = "form"      // values that fit Schema
	Clipboard Kind = "clipboard" // the clipboard's text, shown before it is given
	Selection Kind = "selection" // the text selected in the asking conversation; no dialog opens
	Address   Kind = "address"   // a visit to the web page at URL, which a yes opens
	// Trust is leave for a project's own hooks, plugins, servers and allow rules, whose files are its Edits.
	// A yes holds in the project until they change, and a no in the conversation.
	Trust Kind = "trust"
)

// A Request is everything that the person is shown. It never changes once asked.
type Request struct {
	// ID is the protocol's own. An agent that repeats a request uses the same one.
	ID    string `json:"id"`
	Kind  Kind   `json:"kind"`
	Title string `json:"title,omitempty"` // the agent's summary, reason or question
	// Reason is why the agent wants to run a command, where Title does not say.
	Reason string `json:"reason,omitempty"`
	Plan   string `json:"plan,omitempty"` // as Markdown, if the request is for leave to carry it out
	URL    string `json:"url,omitempty"`  // of an Address request

	Call    string          `json:"call,omitempty"` // the ID of the tool call that it is about, if there is one
	Tool    string          `json:"tool,omitempty"`
	Args    json.RawMessage `json:"args,omitempty"`
	Command string          `json:"command,omitempty"` // set when Args hold a shell command
	Edits   []Edit          `json:"edits,omitempty"`
	Schema  json.RawMessage `json:"schema,omitempty"`
	// Fragments are the edits as the agent gave them, where Edits have the file's lines around them. A
	// rule goes by these, so that it still holds when those lines change.
	Fragments []Edit `json:"-"`

	// Options are the agent's own choices beyond a plain yes and no.
	Options []Option `json:"options,omitempty"`
	// TakesReason and TakesArgs say what the protocol can carry back.
	TakesReason bool `json:"takesReason,omitempty"`
	TakesArgs   bool `json:"takesArgs,omitempty"`
	// Broad marks a tool whose name says nothing of what it will do, such as a shell.
	Broad bool `json:"broad,omitempty"`

	Deadline time.Time `json:"deadline,omitzero"`

	Effect Effect `json:"-"`
}

// An Effect is what a backend knows that a call will do. It is never stored or sent, so no agent can claim one.
type Effect struct {
	// Local says that it is done on this machine. Server identifies the MCP server that does it on another.
	Local  bool
	Server string
	// Folder is where a command runs, if that is given but not among its arguments.
	Folder string
	// At most one of these is set, for a call that does nothing else. If that is Unsure, they count
	// only for rules that deny.
	Writes, Reads []string
	Fetches       string
	Unsure        bool
}

// An Edit is a change to a file. Old and New are all of the file or, if Line is set, whole lines of it.
type Edit struct {
	Path string `json:"path"`
	Old  string `json:"old"`
	New  string `json:"new"`
	Line int    `json:"line,omitempty"` // the number of the first, from 1

	Created bool `json:"created,omitempty"`
	Deleted bool `json:"deleted,omitempty"`
}

// An Option is a choice that the agent itself offers, such as its own "always allow".
type Option struct {
	ID     string `json:"id"`
	Label  string `json:"label"`
	Allows bool   `json:"allows"`
	Covers string `json:"covers,omitempty"` // what we know it to reach, beyond this call
}

// A Decider is who or what settled a request.
type Decider string

// The deciders. Only ByUser and ByRule can approve.
const (
	ByUser       Decider = "user"
	ByRule       Decider = "rule"
	ByTimeout    Decider = "timeout"
	ByWithdrawal Decider = "withdrawal"
	ByDisconnect Decider = "disconnect"
	ByExpiry     Decider = "expiry"    // its run, or the process that held it, ended
	ByOther      Decider = "elsewhere" // the agent's server says so; only ever on record
	ByLimit      Decider = "limit"     // too many were waiting
	ByFailure    Decider = "failure"
)

// A Decision settles a request. Its zero value denies.
type Decision struct {
	Approved bool      `json:"approved"`
	By       Decider   `json:"by"`
	At       time.Time `json:"at,omitzero"`

	Option string          `json:"option,omitempty"` // the ID of the agent's own option, if one was chosen
	Reason string          `json:"reason,omitempty"` // why it was denied
	Args   json.RawMessage `json:"args,omitempty"`   // edited arguments, or a form's values
	Name   string          `json:"name,omitempty"`   // the picked file's base name
	// Text is the picked file, the clipboard or the selection. It is sent but never recorded.
	Text string `json:"text,omitempty"`

	Rules []UsedRule `json:"rules,omitempty"` // that made it
}

// A UsedRule is a rule as it read when it decided.
type UsedRule struct {
	ID   int64  `json:"id"`
	Name string `json:"name"`
}

// Admit makes a person's decision of d, and refuses one that the protocol could not carry:
// an approval whose edits were dropped on the way would run what the person had corrected.
func (r Request) Admit(d Decision) (Decision, error) {
	d.By, d.Rules = ByUser, nil
	if d.Option != "" && !slices.ContainsFunc(r.Options, func(o Option) bool { return o.ID == d.Option && o.Allows == d.Approved }) {
		return d, errors.New("the agent did not offer that choice")
	}
	switch {
	case !d.Approved:
		d.Args, d.Name, d.Text = nil, "", ""
	case d.Args == nil:
	case r.Kind != Form && !r.TakesArgs:
		return d, errors.New("this agent cannot take edited arguments")
	case !json.Valid(d.Args):
		return d, errors.New("the edited arguments are not valid JSON")
	}
	return d, nil
}

// NeedsPrompt reports whether d denies with words that the protocol cannot carry back.
func (r Request) NeedsPrompt(d Decision) bool { return !d.Approved && d.Reason != "" && !r.TakesReason }

// Answered reports whether someone decided, as opposed to the request going away.
func (d Decision) Answered() bool { return d.By == ByUser || d.By == ByRule }

// Summary words the decision for a transcript or a log.
func (d Decision) Summary() string {
	switch d.By {
	case ByTimeout:
		return "Timed out"
	case ByWithdrawal:
		return "Withdrawn"
	case ByDisconnect:
		return "Dropped with the connection"
	case ByExpiry:
		return "Expired"
	case ByLimit, ByFailure:
		return "Refused"
	}
	summary := "Denied"
	if d.Approved {
		summary = "Approved"
	}
	switch d.By {
	case ByRule:
		summary += " by a rule"
	case ByOther:
		summary += " elsewhere"
	}
	return summary
}

// Explanation is Summary with the rules that decided.
func (d Decision) Explanation() string {
	var names []string
	for _, rule := range d.Rules {
		names = append(names, rule.Name)
	}
	if names == nil {
		return d.Summary()
	}
	return d.Summary() + " (" + strings.Join(names, "; ") + ")"
}

// A Record is a request and, once it is settled, its decision.
type Record struct {
	Key      string    `json:"key,omitempty"` // its Ticket's
	Asked    time.Time `json:"asked,omitzero"`
	Request  Request   `json:"request"`
	Decision *Decision `json:"decision,omitempty"`
}

// Summary words the decision on a settled request.
func (r Record) Summary() string {
	if r.Request.Kind == Approval && r.Decision.Args != nil {
		return "Approved with edits"
	}
	return r.Decision.Explanation()
}
