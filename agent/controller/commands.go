package controller

import (
	"time"

	"agentdesk/agent"
	"agentdesk/agent/link"
	"agentdesk/approvals"
)

// This file lists all that a face can ask of the host. When a reply arrives, the Overview and the
// Views show what the command has done.
//
// If the host ends before it replies, a command is sent again to the next host. So each is
// harmless to repeat: the face, not the host, makes up the ids of new conversations and runs.

// A Command is a request that has no result.
type Command = link.Request[link.Nothing]

// inOrder marks a quick command. Those on one conversation are carried out in the order in which
// they were given, and never wait for another conversation's.
type inOrder struct{ Conversation string }

// Queue implements link.Ordered.
func (o inOrder) Queue() string { return o.Conversation }

// A change is a quick command with no result.
type change struct {
	link.Returns[link.Nothing]
	inOrder
}

// A turn is a command that queues a turn, whose run will have the id Run. The reply comes once the
// turn is stored; what goes wrong later shows in the conversation.
type turn struct {
	change
	Run string
}

// Limits that a face may want to state.
const (
	// MaxPrompt leaves room, within one frame, for a prompt's escapes and its envelope.
	MaxPrompt = agent.MaxFrame / 4
	// UndoTime is how long a trashed conversation can be restored.
	UndoTime = 10 * time.Second
)

// Commands on turns.
type (
	// Send stores a prompt and starts its run, or queues it behind the live one.
	Send struct {
		turn
		Prompt string
		Files  []agent.File
		// Mentions adds the project's files that Prompt names with an @. It is for what the user wrote.
		Mentions bool
		// Folder is where those files are, if the conversation has no folder.
		Folder string
		// WasDraft empties the conversation's draft in the same write.
		WasDraft bool
		// Insist starts a queued prompt however the run before it ends. Hold leaves it for SendQueued.
		Insist, Hold bool
		// Now steers the live run with the prompt or, if its agent cannot be steered, stops that run first.
		Now bool
		// Served is for `serve`: the run keeps its events, and ends with the face unless its agent's
		// server can go on with it.
		Served bool
	}
	// Edit sends a new version of a prompt, with the same attachments and its own mentions. The old one,
	// and all that followed it, stays as an earlier version.
	Edit struct {
		turn
		Message, Prompt string
	}
	// Regenerate makes a new version of an answer.
	Regenerate struct {
		turn
		Message string
	}
	// Retry asks the last prompt again. An earlier partial answer stays, where possible as a version.
	Retry struct{ turn }
	// Resend tries again to deliver a prompt that is agent.Unsent, under the same id.
	Resend struct {
		turn
		Message string
	}
	// FollowRemote shows, from its start, a run that another client began on the agent's server.
	FollowRemote struct {
		turn
		Remote string
	}
	// SendQueued starts a queued turn as soon as the conversation is free.
	SendQueued struct {
		turn
		Now bool // as in Send
	}
	// Unqueue removes a turn that has not started.
	Unqueue struct{ turn }
	// Stop ends the run with the id Run, or removes it from the queue. With no id it ends whichever
	// is live or about to start. What has arrived stays.
	Stop struct{ turn }
)

// Commands on conversations.
type (
	// Create starts an empty conversation, unless the id is taken. It is listed once something is typed in it.
	Create struct {
		change
		Agent, Model string
		Folder       string // in place of the agent's own
		// LastAgent prefers the agent that was last used in the folder's project. LastModel fills in an
		// empty Model with the one that was last chosen for the agent there.
		LastAgent, LastModel bool
	}
	// ContinueWith is Create, with a copy of what another conversation shows. A program goes on in the
	// folder that the one before it worked in.
	ContinueWith struct {
		change
		From, Agent string
	}
	// Reset deletes a conversation, and creates Fresh with the same agent and folder.
	Reset struct {
		link.Returns[link.Nothing]
		Conversation, Fresh string
	}
	// Rename changes a conversation's title.
	Rename struct {
		change
		Title string
	}
	// SetFolder changes the working folder of a conversation that has not begun.
	SetFolder struct {
		change
		Folder string
	}
	// MoveFolder names the new place of a folder that has gone, for all conversations in and below it.
	MoveFolder struct {
		change
		From, To string
	}
	// Choose picks a value of one of the agent's choices, from the next prompt on.
	Choose struct {
		change
		Choice, Value string
	}
	// SetPinned keeps a conversation at the top of the list, or ends that.
	SetPinned struct {
		change
		Pinned bool
	}
	// SetArchived moves a conversation out of the list, or back. A new prompt brings it back too.
	SetArchived struct {
		change
		Archived bool
	}
	// Trash stops a conversation's run and hides the conversation. It is deleted soon after UndoTime.
	Trash struct {
		link.Returns[link.Nothing]
		Conversation string
	}
	// Restore undoes Trash.
	Restore struct{ change }
	// Visit notes that a conversation is the one on screen.
	Visit struct{ change }
	// SetDraft stores a conversation's unsent text.
	SetDraft struct {
		change
		Text string
	}
	// GetDraft reads it.
	GetDraft struct {
		link.Returns[string]
		inOrder
	}
	// ShowVersion makes the shown path go through a message, and gives that message's position.
	ShowVersion struct {
		link.Returns[int64]
		inOrder
		Message string
	}
	// RenameAgent moves the conversations and the rules of a saved agent to its new name.
	RenameAgent struct {
		change
		From, To string
	}
)

// Commands that reach an agent without prompting it.
type (
	// FetchOffer asks the agent for its modes and models, which otherwise come with its first answer.
	FetchOffer struct {
		link.Returns[link.Nothing]
		Conversation string
	}
	// Join ties an empty conversation to a chat that exists on the agent's server.
	Join struct {
		change
		Chat string
	}
	// FetchHistory adds the messages that the agent's server has and we lack, counts them, and follows
	// an answer that is still being written there.
	FetchHistory struct {
		link.Returns[int]
		Conversation string
	}
	// Refresh brings a mirrored conversation up to date with its server. With Older, it adds the
	// next older page instead.
	Refresh struct {
		link.Returns[link.Nothing]
		Conversation string
		Older        bool
	}
	// Act tells the agent of a click on one of its cards. It alone is never sent again.
	Act struct {
		link.Returns[link.Nothing]
		Conversation string
		Action       agent.Action
	}
	// ListChats lists a page of what the server of a conversation's agent holds.
	ListChats struct {
		link.Returns[Chats]
		Conversation, Page string
	}
	// Chats is such a page. Next is empty after the last.
	Chats struct {
		Chats []agent.Chat
		Next  string
	}
	// OpenChat gives the id of the conversation that mirrors a chat, which it creates if need be.
	OpenChat struct {
		link.Returns[string]
		Agent string
		Chat  agent.Chat
	}
	// CheckAgent tries an agent, and says what it found.
	CheckAgent struct {
		link.Returns[string]
		Launch agent.Launch
	}
	// CheckServer starts an MCP server, lists its tools and stops it.
	CheckServer struct {
		link.Returns[[]string]
		Server  agent.ServerAccess
		Environ []string
	}
	// FindAgents looks for agents on the host's machine.
	FindAgents struct {
		link.Returns[[]agent.Profile]
		Environ []string
	}
)

// Commands that read the store, and import.
type (
	// List lists all conversations, newest first.
	List struct{ link.Returns[[]agent.Summary] }
	// Find resolves an id, or the start of one, to a conversation.
	Find struct {
		link.Returns[agent.Summary]
		Prefix string
	}
	// LastVisited finds the conversation that was last opened or written to: with Agent, or with any.
	LastVisited struct {
		link.Returns[agent.Summary]
		inOrder
		Agent string
	}
	// FindRun finds the run with the id Run, or else the last one of Conversation, or else the newest
	// unfinished one, or else the one that ended last.
	FindRun struct {
		link.Returns[Run]
		Conversation, Run string
	}
	// ReadTranscript gives each shown message whole, and last an answer that is being written.
	ReadTranscript struct {
		link.Returns[agent.Message]
		Conversation string
	}
	// ReadFile gives a conversation's file with its Data, if the store has any.
	ReadFile struct {
		link.Returns[agent.File]
		Conversation string
		File         agent.File
	}
	// Search finds up to Limit titles and messages, among those that are indexed.
	Search struct {
		link.Returns[[]agent.Hit]
		Text  string
		Limit int
	}
	// Index says how many messages search cannot find yet, and ends when it can.
	Index struct{ link.Returns[int] }
	// Export gives a conversation as a document: "markdown", "json" or "html".
	Export struct {
		link.Returns[Page]
		Conversation, Format string
	}
	// Backup gives a ZIP of all that is stored, with Settings as its settings file.
	Backup struct {
		link.Returns[Page]
		Settings string
	}
	// A Page is the next piece of a file. The last of a backup has the count of its conversations.
	Page struct {
		Data          []byte
		Conversations int
	}
	// Merge adds what the store lacks of each conversation.
	Merge struct {
		link.Returns[[]agent.Outcome]
		Conversations []agent.Whole
	}
	// MergeRules adds, switched off, the rules that the store lacks, and counts them.
	MergeRules struct {
		link.Returns[int]
		Rules []approvals.Rule
	}
	// UsesAgent says whether any conversation is with an agent.
	UsesAgent struct {
		link.Returns[bool]
		Agent string
	}
)
