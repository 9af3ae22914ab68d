package agent

import (
	"errors"
	"math"
	"time"

	"agentdesk/approvals"
)

// ErrNotFound is wrapped by errors for a conversation, run or message that is not stored.
var ErrNotFound = errors.New("not found")

// A Summary is what lists and exports say of a conversation.
type Summary struct {
	ID      string    `json:"id"`
	Title   string    `json:"title"`
	Agent   string    `json:"agent"` // a saved name, or an address without its secrets
	Folder  string    `json:"folder,omitempty"`
	State   State     `json:"state,omitempty"` // of its last run
	Created time.Time `json:"created"`
	Updated time.Time `json:"updated"`

	Pinned   bool `json:"pinned,omitempty"`
	Archived bool `json:"archived,omitempty"`
}

// A Conversation is all that is known of one, apart from its messages.
type Conversation struct {
	Summary
	// Carried says that it has messages that its agent has not seen.
	Carried bool
	Handle  string // what its backend last passed to Client.Remember
	Offer   Offer
	Chosen  map[string]string // the user's values, by the ID of each Choice
	Place   Place

	// Revision rises with each change. Reshaped is the last one that moved or removed a message.
	Revision, Reshaped int64
}

// A Checkout says where a conversation's folder is now.
type Checkout struct {
	// Project is the root of the repository that holds the folder, or of the one whose worktree does, or
	// else the folder itself.
	Project string
	Branch  string // or the start of a commit's id; empty outside a repository
	Gone    bool   // the folder has been moved or deleted
	// Tree is the top of the checkout that holds the folder, or else the folder itself, with links resolved.
	Tree string
}

// IsWorktree reports whether the folder is in a linked worktree of its project.
func (c Checkout) IsWorktree() bool { return c.Tree != c.Project }

// An Entry is a stored message and its place.
type Entry struct {
	Message
	Position int64
	Shown    bool
	// Versions lists the ids of the message and of its other versions, oldest first.
	Versions []string
}

// Newest is the position that comes after every message.
const Newest int64 = math.MaxInt64

// A Queued turn is stored but has not left yet. Its ID becomes its run's and its answer's.
type Queued struct {
	ID     string `json:"id"`
	Prompt string `json:"prompt,omitempty"`
	// Again is the id of a stored prompt that is asked again, in place of a new one.
	Again string `json:"again,omitempty"`
	// Remote is the id on the wire, where that is not ID. Without a prompt, that run is only followed.
	Remote string `json:"remote,omitempty"`
	// Files are attached to Prompt.
	Files []File `json:"files,omitempty"`
	// Replaces is the id of a shown message, of which this turn makes a new version.
	Replaces string `json:"replaces,omitempty"`
	// KeepsEvents is as in its Run.
	KeepsEvents bool `json:"keepsEvents,omitempty"`
	// Held says that it waits for the user: the answer that it was to follow never came, a later turn
	// has passed it, or it was imported.
	Held bool `json:"held,omitempty"`
	// Left says that it was sent to steer the live run, whose agent has yet to take it up. It is never stored.
	Left bool `json:"left,omitempty"`
}

// Follows reports whether the turn sends nothing.
func (q Queued) Follows() bool { return q.Remote != "" && q.Again == "" }

// A Hit is a place where a search found its words.
type Hit struct {
	Conversation string    `json:"id"`
	Title        string    `json:"title"`
	Updated      time.Time `json:"updated"`
	Message      string    `json:"message,omitempty"` // empty where the title matched
	// Before, Match and After are one line of the text around the first term.
	Before string `json:"before"`
	Match  string `json:"match"`
	After  string `json:"after"`
}

// A Logged decision is one line of the record: what was shown, what was answered, when and by whom.
type Logged struct {
	Conversation string `json:"conversation"`
	Title        string `json:"title"`
	Agent        string `json:"agent"`
	approvals.Record
}
