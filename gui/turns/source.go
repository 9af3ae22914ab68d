// Package turns says what a conversation looks like: it words the controller's messages, queued
// prompts and waiting requests as the transcript's items, one message at a time and only when asked.
package turns

import (
	"cmp"
	"image"

	"agentdesk/agent"
	"agentdesk/agent/backends/demo"
	"agentdesk/agent/controller"
	"agentdesk/approvals"
	"agentdesk/gui/kit"
	"agentdesk/gui/transcript"
)

// Actions are what the buttons in a transcript do.
type Actions struct {
	Retry func(conversation string)
	GoOn  func(conversation string) // after the step limit
	// SendNow sends a queued prompt. During a run it steers that, or else stops it first.
	SendNow  func(conversation, run string)
	Remove   func(conversation, run string)
	Review   func(key string)
	AddAgent func()
	// Mend opens the settings of an agent that is not ready.
	Mend func(agentName string)
	// LogIn offers the ways to log an agent in. It may be nil.
	LogIn func(agentName string)

	// ShowChanges and Rewind are given a turn's number.
	ShowChanges, Rewind func(turn int)
	UndoRewind          func()

	Edit, Regenerate, Resend func(m *agent.Message)
	ShowWhole                func(m *agent.Message) // of an abridged answer
	ShowVersion              func(id string)
	// Continue offers other agents, for a conversation whose own is not here.
	Continue func()

	Use  func(origin string, c agent.Control) // a card's button or select
	Open func(address string)
	Save func(agent.File)
	// Enlarge opens a picture. It may be nil.
	Enlarge func(agent.File)
	// Thumbnail gives a picture's small form, or nil until it has been made.
	Thumbnail func(agent.File) image.Image
}

// A Mapper makes sources, and keeps costly wording from one to the next. It belongs to the UI thread.
type Mapper struct {
	Actions

	outlines recent[string, *outline] // by message
	banners  recent[string, transcript.Item]
}

// Source shows a conversation, and last those of the waiting requests that are its own.
func (m *Mapper) Source(view controller.View, waiting []approvals.Ticket) transcript.Source {
	m.outlines.age()
	m.banners.age()
	s := &source{Mapper: m, view: view}
	if live := view.Live; live != nil {
		s.add(live.ID, func() []transcript.Item { return s.live(live) })
	}
	for _, q := range view.Sending {
		s.add("queued "+q.ID, func() []transcript.Item { return sending(q) })
	}
	for _, q := range view.Queued {
		s.add("queued "+q.ID, func() []transcript.Item { return s.queued(q) })
	}
	for i := range waiting {
		if t := &waiting[i]; t.Conversation == view.Conversation.ID && t.Request.Kind != approvals.Selection {
			s.add(t.Key, func() []transcript.Item { return s.banner(t) })
		}
	}
	if view.Typing != "" {
		s.add("typing", func() []transcript.Item { return []transcript.Item{aside("typing", Gist(view.Typing))} })
	}
	if view.Orphaned && len(view.Messages) > 0 {
		s.add("orphaned", func() []transcript.Item {
			return []transcript.Item{{Key: "notice", Kind: transcript.Notice, Title: "This conversation has no agent here", Text: "Another one can take it up.",
				Actions: []transcript.Action{{Label: "Continue with…", Primary: true, Do: m.Continue}}}}
		})
	}
	return s
}

// A source is the stored messages, and then a tail of all that is not stored yet.
type source struct {
	*Mapper
	view controller.View
	tail []unstored
}

type unstored struct {
	key   string
	items func() []transcript.Item
}

func (s *source) add(key string, items func() []transcript.Item) {
	s.tail = append(s.tail, unstored{key, items})
}

func (s *source) Len() int { return len(s.view.Messages) + len(s.tail) }

func (s *source) Key(i int) string {
	if stored := s.view.Messages; i >= len(stored) {
		return s.tail[i-len(stored)].key
	}
	return s.view.Messages[i].ID
}

func (s *source) Items(i int) []transcript.Item {
	stored := s.view.Messages
	if i >= len(stored) {
		return s.tail[i-len(stored)].items()
	}
	m := &stored[i].Message
	last := i == len(stored)-1 && s.view.Live == nil && len(s.view.Sending) == 0
	return append(s.withControls(s.withChanges(s.items(m, s.view.Conversation.Folder), m), stored[i], last), s.ending(m, last)...)
}

func (s *source) live(m *agent.Message) []transcript.Item {
	items := s.items(m, s.view.Conversation.Folder)
	if len(m.Parts) == 0 && m.State == agent.Running && s.view.Typing == "" {
		return []transcript.Item{aside("progress", cmp.Or(s.view.Status, "Working…"))}
	}
	return append(items, s.ending(m, false)...)
}

func aside(key, text string, actions ...transcript.Action) transcript.Item {
	return transcript.Item{Key: key, Kind: transcript.Plain, Tone: transcript.Muted, Text: text, Actions: actions}
}

// ending says how a turn ended, unless it simply completed. Only the last one can be tried again.
func (s *source) ending(m *agent.Message, last bool) []transcript.Item {
	const key = "ending"
	conv := s.view.Conversation
	var actions []transcript.Action
	if last {
		actions = []transcript.Action{{Label: "Retry", Do: func() { s.Retry(conv.ID) }}}
	}
	switch {
	case m.Failure.AtStepLimit():
		if last {
			actions = append(actions, transcript.Action{Label: "Continue", Primary: true, Do: func() { s.GoOn(conv.ID) }})
		}
		return []transcript.Item{{Key: key, Kind: transcript.Notice, Tone: transcript.Waiting, Title: m.Failure.Heading(), Text: m.Failure.Text, Actions: actions}}
	case m.Failure != nil:
		if last && m.Failure.Cause == agent.Setup {
			actions = append(actions, transcript.Action{Label: "Set up…", Do: func() { s.Mend(conv.Agent) }})
		}
		if last && m.Failure.Cause == agent.LoggedOut && s.LogIn != nil {
			actions = append(actions, transcript.Action{Label: "Log in…", Primary: true, Do: func() { s.LogIn(conv.Agent) }})
		}
		return []transcript.Item{{Key: key, Kind: transcript.Notice, Tone: transcript.Bad, Title: m.Failure.Heading(), Text: m.Explanation(), Actions: actions}}
	case m.State != agent.Done && m.State != agent.Running:
		words := cmp.Or(m.State, agent.Failed).Words()
		return []transcript.Item{aside(key, kit.Capitalized(words), actions...)}
	case last && m.Role == agent.Assistant && conv.Agent == demo.Name:
		return []transcript.Item{{Key: key, Kind: transcript.Notice, Title: "Ready for a real agent?",
			Text:    "Connect a program on this machine, or a server.",
			Actions: []transcript.Action{{Label: "Add agent…", Primary: true, Do: s.AddAgent}}}}
	}
	return nil
}

func sending(q agent.Queued) []transcript.Item {
	progress := aside("progress", "Sending…")
	if q.Prompt == "" || q.Replaces != "" { // a new version takes the place of the old, and not the end
		return []transcript.Item{progress}
	}
	return []transcript.Item{bubble(q.Prompt), progress}
}

func (s *source) queued(q agent.Queued) []transcript.Item {
	id := s.view.Conversation.ID
	item := transcript.Item{Key: "prompt", Kind: transcript.Prompt, Text: q.Prompt, Note: "Queued: it goes when this answer ends",
		Actions: []transcript.Action{{Label: "Remove", Do: func() { s.Remove(id, q.ID) }}, {Label: "Send now", Do: func() { s.SendNow(id, q.ID) }}}}
	switch {
	case q.Again != "":
		item.Text = "The last prompt, again"
	case q.Follows():
		item.Text = "Follow run " + q.Remote
	case q.Prompt == "" && len(q.Files) > 0:
		item.Text = q.Files[0].Name
	}
	if s.view.Live == nil || q.Held {
		item.Note = "Queued, and not sent yet"
	}
	if q.Left {
		item.Note, item.Actions = "Sent: the agent reads it after its current step", nil
	}
	return []transcript.Item{item}
}

func (s *source) banner(t *approvals.Ticket) []transcript.Item {
	item := s.banners.get(t.Key, func(string) transcript.Item { return waitingFor(t.Request) })
	item.Actions = []transcript.Action{{Label: "Review…", Primary: true, Do: func() { s.Review(t.Key) }}}
	return []transcript.Item{item}
}

func waitingFor(r approvals.Request) transcript.Item {
	const countable = 256 << 10 // bytes; to compare more would hold up the window
	item := transcript.Item{Key: "banner", Kind: transcript.Notice, Tone: transcript.Waiting, Title: "Waiting for you"}
	item.Text, item.Subject = Asking(r)
	if r.EditedFile() != "" && r.Size() <= countable {
		item.Lines.Added, item.Lines.Removed = approvals.ChangedLines(r.Edits)
	}
	return item
}

// Asking says on one line what a request is for: words, and then any command or path.
func Asking(r approvals.Request) (words, subject string) {
	subject = Gist(r.Subject())
	switch {
	case isProse(r):
		return subject, ""
	case r.EditedFile() != "":
		return "Edit", subject
	}
	return r.Heading(), subject
}
