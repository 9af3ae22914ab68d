package agent

import (
	"context"
	"encoding/json"
	"strings"
	"time"
)

// A Mirror is a Backend whose server owns the conversation. That server may add, change and delete
// messages at any time, and the backend keeps Config.Copy in step. Its methods may be called from
// any goroutine, also during a Run.
type Mirror interface {
	// Fetch asks the server for what the copy lacks, and listens from then on.
	Fetch(ctx context.Context) error
	// Absorb writes the news to the copy, without the network. It is called only between runs, by
	// the conversation's owner. It leaves out a turn that is still under way, and reports that there
	// is one: a Run with Resume and no prompt then follows it.
	Absorb() (underWay bool, err error)
	// Older puts the next older page in front of the copy.
	Older(ctx context.Context) error
	// Act tells the agent of a click on a card.
	Act(ctx context.Context, a Action) error
	// Chats lists a page of the agent's conversations on the server, newest first. The first page
	// is "", and so is the one after the last.
	Chats(ctx context.Context, page string) (chats []Chat, next string, err error)
}

// An Action is the use of a card's Control.
type Action struct {
	Origin  string // the card's
	Control string
	Value   string
}

// A Chat is a conversation as its server lists it.
type Chat struct {
	Handle   string
	Title    string
	Updated  time.Time
	Resolved bool
}

// A Copy is the stored side of a mirrored conversation. In its methods a Message is the server's:
// its ID is an Origin, and it holds only the parts that have that one.
type Copy interface {
	Place() (Place, error)
	// Messages returns them all, as they are stored.
	Messages() ([]Message, error)
	// Find returns the message that has a key.
	Find(Key) (m Message, found bool, err error)
	// Save replaces the messages that are held, appends the others and moves the place, all or
	// nothing. A message with neither parts nor a failure is deleted.
	Save(move func(*Place), messages ...Message) error
	// Prepend is Save for older messages. Those that are held stay as they are.
	Prepend(move func(*Place), messages ...Message) error
	// Deliver notes a prompt's Origin and how far it got, and makes it the last message.
	Deliver(promptID, origin string, state Delivery) error

	// SignalNews says that there is news, so that Absorb is called once no run is live.
	SignalNews()
	Show(Presence)
}

// A Place is how far a copy reaches.
type Place struct {
	// After is the offset of the newest event in it. The end of a run moves it past the answer.
	After int64 `json:"after,omitempty"`
	// Before names the next older page, and is empty at the beginning of the conversation.
	Before   string `json:"before,omitempty"`
	Resolved bool   `json:"resolved,omitempty"` // the server counts the matter as closed
	// Notes are the backend's own.
	Notes json.RawMessage `json:"notes,omitempty"`
}

// A Presence is the passing state of a mirrored conversation.
type Presence struct {
	Typing string // what the agent is doing, while it does
	Note   string // on the connection, such as "Reconnecting…"
}

// A Delivery is how far a prompt got on its way to a Mirror's server.
type Delivery string

// The states of delivery.
const (
	Sending Delivery = "sending"
	Sent    Delivery = "sent"
	Unsent  Delivery = "failed"
)

// Origin is that of the message's first part.
func (m Message) Origin() string {
	if len(m.Parts) == 0 {
		return ""
	}
	return m.Parts[0].Origin
}

// SetApart puts a Paragraph before each text part but the first, for an answer that spans several
// of a server's messages.
func SetApart(parts []Part) {
	var before string
	for i, p := range parts {
		if p.Kind == Text {
			parts[i].Text, before = before+strings.TrimPrefix(p.Text, Paragraph), Paragraph
		}
	}
}
