package controller

import (
	"context"

	"agentdesk/agent"
	"agentdesk/agent/link"
	"agentdesk/approvals"
)

// This file has the feed, by which the host keeps a face up to date, and what the host asks of a face.

// An Update is the host's news for one face. It has only what has changed.
type Update struct {
	Listing *Listing           `json:",omitempty"`
	Asked   []approvals.Ticket `json:",omitempty"`
	Advised []approvals.Ticket `json:",omitempty"` // requests whose Advice has changed
	Settled []string           `json:",omitempty"` // the keys of requests that no longer wait
	Health  *Health            `json:",omitempty"`
	Changes []Change           `json:",omitempty"`
}

// PerFolder is how many conversations of a folder a Listing has, besides the pinned, unread and running.
const PerFolder = 6

// A Listing is all conversations and runs at a glance. Only a window is sent one.
type Listing struct {
	// Conversations has the newest of each folder, and of those with no folder: pinned first, then newest.
	Conversations []agent.Summary
	Projects      map[string]string // by folder
	Worktrees     map[string]bool   // the folders that are in one
	Unread        []string          // the ids of those whose last run ended unseen
	Archived      bool              // they are the archived ones
	More          bool              // ListMore would add to those with no folder
	Runs          []Run             // the unfinished ones, then recent ones
	Today         agent.Usage
}

// A Run is a run as one face sees it.
type Run struct {
	agent.Run
	// EndsWithFace says that it is unfinished, and stops when this face goes.
	EndsWithFace bool
	// Suspended says that an earlier host left it unfinished, and no face has resumed it yet.
	Suspended bool
}

// Health is what the user must hear of the store.
type Health struct {
	Trouble string // its last failure, until a write succeeds again
	Repair  string // what was done about damage
}

// A Change is the news of one conversation. Its fields apply in their order.
type Change struct {
	Conversation string
	Gone         bool         `json:",omitempty"`
	State        *State       `json:",omitempty"`
	Description  *Description `json:",omitempty"`
	// Cleared drops the loaded messages.
	Cleared bool         `json:",omitempty"`
	Page    *MessagePage `json:",omitempty"`
	// Written are messages that were added, changed or hidden.
	Written []agent.Entry `json:",omitempty"`
	// Live is the progress of State.Running.
	Live *Progress `json:",omitempty"`
}

// State is all of a conversation but its messages.
type State struct {
	Conversation agent.Conversation
	Checkout     agent.Checkout
	EditRules    EditRules
	Changes      agent.Changes
	Running      *agent.Run
	// Sending are prompts about to start a run. Queued wait for the running one to end or, if they
	// are held, for SendQueued.
	Sending, Queued []agent.Queued
	Presence        agent.Presence
	Spent           agent.Usage
}

// A MessagePage has the messages just before a position, oldest first.
type MessagePage struct {
	Before  int64
	Entries []agent.Entry
	Older   bool // there are more before them
}

// Progress is the next events of a run.
type Progress struct {
	// Fresh says that the events start again from the beginning of the answer. Whole then says that
	// they are not abridged.
	Fresh, Whole bool `json:",omitempty"`
	// Current says that all that was said before a Follow began has now been given.
	Current bool          `json:",omitempty"`
	Events  []agent.Event `json:",omitempty"`
}

// The notices by which a Controller says what it wants to be sent.
type (
	// Subscribe asks for a Listing, which makes the face a window. A window resumes suspended runs.
	Subscribe struct {
		Archived bool
		Limit    int      // for conversations with no folder
		Whole    []string // folders that are not held to PerFolder
	}
	// Watch names the conversations whose live events are wanted, and those whose other changes are.
	Watch struct{ Watched, Kept []string }
)

// The requests behind its views.
type (
	// Load asks for up to Limit messages before a position, and for their changes from then on. The
	// conversation must be watched or kept.
	Load struct {
		change
		Before int64
		Limit  int
	}
	// ShowWhole asks for all of an abridged answer, stored or live.
	ShowWhole struct {
		change
		Message string
	}
	// Follow gives one run's events, whether it is queued, live or finished. End is last, and means that
	// the answer is stored. A queued turn that is removed or held back ends as stopped.
	Follow struct {
		link.Returns[Progress]
		Conversation, Run string
		// Abridged leaves out most of what a long run said before it was followed.
		Abridged bool
	}
	// Leave ends when the host has nothing more to ask of the face.
	Leave struct{ link.Returns[link.Nothing] }
)

// What the host asks of a face.
type (
	// Prepare asks how to start an agent. It may wait for the keyring.
	Prepare struct {
		link.Returns[agent.Launch]
		Agent, Folder string
		Servers       map[string]bool // the conversation's SwitchedServers
	}
	// Describe asks what an agent is.
	Describe struct {
		link.Returns[Description]
		Agent string
	}
)

// A Description is what the settings say of an agent.
type Description struct {
	Abilities agent.Abilities
	Folder    string // where a new conversation works, if the agent is a program
	Orphaned  bool   // the agent is neither saved nor an address, as after an import
}

// A Launcher knows the user's agents. Settings, secrets and the environment are a face's own, and
// the host sees them only through this.
type Launcher interface {
	Describe(agentName string) Description
	Launch(agentName, folder string) agent.Launch
	// SwitchServers gives a launch with a conversation's SwitchedServers.
	SwitchServers(launch agent.Launch, switched map[string]bool) agent.Launch
	ServerToken(ctx context.Context, r ServerToken) (string, error)
}
