package agent

import (
	"encoding/json"
	"fmt"
	"time"

	"agentdesk/approvals"
)

// Limits on what an agent may send.
const (
	MaxFrame  = 32 << 20 // one event or frame
	MaxAnswer = 64 << 20 // all parts of one answer
)

// A Kind says what an Event does, and what a Part holds.
type Kind string

// The kinds of event. Request, Status and End come from the host, the others from backends.
const (
	Text       Kind = "text"       // Text extends the answer
	Thinking   Kind = "thinking"   // Text extends the reasoning
	Final      Kind = "final"      // Text, unless empty, replaces the answer's text
	Tool       Kind = "tool"       // Tool adds or updates a call, and Text extends its output
	Plan       Kind = "plan"       // Plan replaces the plan
	Attached   Kind = "file"       // File adds a file
	Connect    Kind = "connection" // Connection adds or updates a connection
	Carded     Kind = "card"       // Card adds a card
	Cited      Kind = "source"     // Source adds a citation
	Custom     Kind = "data"       // Datum adds a value that only the agent's own apps understand
	Notice     Kind = "notice"     // Text is a remark on the session that is no part of the answer, as on compaction
	Summarized Kind = "summary"    // Text is what the model is sent from here on, in place of older turns
	Unheard    Kind = "unheard"    // a part only: a spoken answer was cut here, and Text is what was not heard
	Spent      Kind = "usage"      // Usage replaces the figures that it sets; they are the run's totals
	Skip       Kind = "skip"       // nothing but Offset
	Restate    Kind = "restate"    // Parts replace everything, when the events before are gone
	Request    Kind = "request"    // Request adds a request or settles it
	Status     Kind = "status"     // Text is a passing note on the connection; never stored
	End        Kind = "end"        // State and Failure close the answer
)

// SummaryNote marks the place of a Summarized part.
const SummaryNote = "Older turns were summarised to fit the model's context"

// An Event is one step of an answer, the same for every protocol.
type Event struct {
	Kind Kind `json:"type"`
	// Offset is the position to resume after, in a protocol that can resume. It is stored
	// with the event, so where one frame yields several events only the last carries it.
	Offset int64     `json:"offset,omitempty"`
	At     time.Time `json:"at,omitzero"`      // set by the host
	Origin string    `json:"origin,omitempty"` // of the part that the event adds

	Text       string            `json:"text,omitempty"`
	Tool       *ToolCall         `json:"tool,omitempty"`
	Plan       []Step            `json:"plan,omitempty"`
	File       *File             `json:"file,omitempty"`
	Connection *Connection       `json:"connection,omitempty"`
	Card       *Card             `json:"card,omitempty"`
	Source     *Source           `json:"source,omitempty"`
	Datum      *Datum            `json:"data,omitempty"`
	Usage      *Usage            `json:"usage,omitempty"`
	Parts      []Part            `json:"parts,omitempty"`
	Request    *approvals.Record `json:"request,omitempty"`
	State      State             `json:"state,omitempty"`
	Failure    *Failure          `json:"failure,omitempty"`
	// Opaque, on an event of any kind, is kept with the answer's last part.
	Opaque json.RawMessage `json:"opaque,omitempty"`
}

// A Cause tells apart the ways in which a run can go wrong.
type Cause string

// The causes.
const (
	Transport Cause = "transport" // the agent could not be reached, or did not speak its protocol
	Own       Cause = "agent"     // the agent reported an error of its own
	Cut       Cause = "cut"       // the run broke off with no final event, or was forgotten
	Setup     Cause = "setup"     // a setting or a program is missing
	LoggedOut Cause = "login"     // the agent wants a login
	Limit     Cause = "limit"     // a size limit or a budget was reached
	Unstopped Cause = "unstopped" // the run was stopped here, but the agent could not be told
)

// A Failure is an error worded for the person who reads the conversation.
type Failure struct {
	Cause Cause  `json:"cause"`
	Text  string `json:"text"`
}

// Failf returns a *Failure. Say what happened and, where there is one, what to do.
func Failf(cause Cause, format string, args ...any) error {
	return &Failure{cause, fmt.Sprintf(format, args...)}
}

func (f *Failure) Error() string { return f.Text }

// Heading names the cause in a few words.
func (f *Failure) Heading() string {
	switch f.Cause {
	case Own:
		return "The agent reported an error"
	case Cut:
		return "Interrupted"
	case Setup:
		return "The agent is not ready"
	case LoggedOut:
		return "The agent needs a login"
	case Limit:
		return "Stopped at a limit"
	case Unstopped:
		return "Stopped, but the agent may still be working"
	}
	return "Connection problem"
}
