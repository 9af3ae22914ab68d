package host

import (
	"unicode/utf8"

	"agentdesk/agent"
	"agentdesk/agent/backends/socket"
	"agentdesk/agent/control"
	"agentdesk/approvals"
)

// The types that only peers use.
const (
	typeJob socket.Type = "job" // ID, Job
	typeAck socket.Type = "ack" // ID of a job, a cancel or a result; Error if it failed
)

// A frame is a socket frame with what topics and peers add.
type frame struct {
	socket.Frame
	// Text hides the frame's own, which is left out when empty. A plain client appends it unchecked.
	Text *string `json:"text,omitempty"`

	Title  string        `json:"title,omitempty"`
	Status string        `json:"status,omitempty"`
	Events []agent.Event `json:"events,omitempty"`

	Job      *control.Job        `json:"job,omitempty"`
	Decision *approvals.Decision `json:"decision,omitempty"`
}

// pieceSize keeps a frame of text under agent.MaxFrame, even if JSON makes six bytes of each.
const pieceSize = 2 << 20

// split cuts events into ones that each fit a frame, and fold to the same answer.
func split(events []agent.Event) (pieces []agent.Event) {
	for _, e := range events {
		switch {
		case e.Kind == agent.Restate && weight(e) > pieceSize:
			pieces = append(append(pieces, agent.Event{Kind: agent.Restate}), split(agent.Replay(e.Parts))...)
			continue
		case e.Kind == agent.Final && len(e.Text) > pieceSize, e.Kind == agent.Text, e.Kind == agent.Thinking:
			for len(e.Text) > pieceSize {
				cut := pieceSize
				for cut > pieceSize-utf8.UTFMax && !utf8.RuneStart(e.Text[cut]) {
					cut--
				}
				pieces = append(pieces, agent.Event{Kind: e.Kind, At: e.At, Text: e.Text[:cut]})
				if e.Text = e.Text[cut:]; e.Kind == agent.Final {
					e.Kind = agent.Text
				}
			}
		}
		pieces = append(pieces, e)
	}
	return pieces
}

// weight is roughly an event's size on the wire.
func weight(e agent.Event) int {
	const envelope = 150
	n := envelope + len(e.Text)
	if e.Tool != nil {
		n += len(e.Tool.Args) + len(e.Tool.Output)
	}
	if e.File != nil {
		n += len(e.File.Data)
	}
	if e.Request != nil {
		n += 2 * len(e.Request.Request.Args)
	}
	for _, part := range agent.Replay(e.Parts) {
		n += weight(part)
	}
	return n
}
