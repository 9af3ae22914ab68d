package agent

import (
	"slices"
	"strings"
	"time"
)

// A Run is one turn of an agent, unfinished or not. Its ID is also its answer's.
type Run struct {
	ID           string
	Conversation string
	Title, Agent string // the conversation's
	Identity     string // of the agent, as it was set up when the run began
	Prompt       string // the id of the message that it answers, if any
	Remote       string // its id on the wire
	Policy       Policy
	Resumable    bool // its protocol can follow it again after the host has ended
	// KeepsEvents says that its events stay in the store, one by one, after it has finished.
	KeepsEvents bool
	State       State
	Failure     *Failure
	Preview     string // how its text ends, once it is finished
	Started     time.Time
	Ended       time.Time
	Usage       Usage
}

// Survives reports whether the run goes on at its agent's server without the host.
func (r Run) Survives() bool { return r.Resumable && r.Policy == Keep }

// Blank is the run's answer before its first event.
func (r Run) Blank() Message {
	return Message{ID: r.ID, Parent: r.Prompt, Role: Assistant, State: r.State, Failure: r.Failure,
		Created: r.Started, Ended: r.Ended, Usage: r.Usage}
}

// Preview is the end of the message's text, on one line.
func (m Message) Preview() string {
	const length = 240
	for _, p := range slices.Backward(m.Parts) {
		if p.Kind == Text {
			words := strings.Fields(strings.ToValidUTF8(p.Text[max(0, len(p.Text)-length):], ""))
			if len(p.Text) > length && len(words) > 1 {
				words[0] = "…"
			}
			return strings.Join(words, " ")
		}
	}
	return ""
}

// Restatement gives the events that bring a Fold to where the message stands.
func (m Message) Restatement() []Event {
	events := []Event{{Kind: Restate, Parts: m.Parts}}
	if m.Usage != (Usage{}) {
		events = append(events, Event{Kind: Spent, Usage: new(m.Usage)})
	}
	return events
}

// Ending gives the event that ended the message.
func (m Message) Ending() Event {
	return Event{Kind: End, At: m.Ended, State: m.State, Failure: m.Failure}
}
