package chat

import (
	"cmp"
	"errors"
	"time"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/canvas"

	"agentdesk/agent"
	"agentdesk/agent/backends/demo"
	"agentdesk/gui/icons"
	"agentdesk/gui/kit"
	"agentdesk/gui/turns"
)

// The suggestions lie below the composer of a conversation that has not begun.
type suggestions struct {
	pane   *Pane
	scroll *kit.Scroll
	column *fyne.Container
	shown  suggestionsKey
}

// A suggestionsKey changes whenever the suggestions do.
type suggestionsKey struct {
	inquiry              *inquiry
	programs             *[]agent.Profile
	conversation         string
	abilities            agent.Abilities
	asked, waiting, none bool
}

func newSuggestions(p *Pane) *suggestions {
	s := &suggestions{pane: p, column: kit.Column(6)}
	s.scroll = kit.NewScroll(s.column)
	return s
}

func (s *suggestions) update() {
	p := s.pane
	q, none := p.inquiry, len(p.options.Settings().Agents) == 0
	key := suggestionsKey{q, p.programs, p.view.Conversation.ID, p.view.Abilities, q.sessions.asked, q.sessions.cancel != nil, none}
	if key == s.shown {
		return
	}
	isDemo := p.view.Conversation.Agent == demo.Name
	if isDemo && none && q != s.shown.inquiry {
		p.findPrograms()
	}
	s.shown, s.column.Objects = key, nil
	switch {
	case isDemo:
		s.addTour()
		if none && p.programs != nil {
			s.addPrograms(*p.programs)
		}
	case p.view.Abilities.Sessions:
		s.addSessions(q)
	case p.view.Abilities.Calls:
		s.add(caption("Hold " + string(TalkKey) + " or click the microphone, and speak."))
	}
	s.column.Refresh()
	s.scroll.Refresh()
}

func (s *suggestions) add(objects ...fyne.CanvasObject) {
	s.column.Objects = append(s.column.Objects, objects...)
}

func caption(text string) *kit.Text { return kit.NewText(text, kit.Small()) }

func (s *suggestions) addTour() {
	s.add(kit.NewText("The demo is a script, not a model. For real answers, add an agent.", kit.Style{Tone: kit.Muted}),
		kit.Inset(4, 0, 18, 0, kit.Row(8, nil,
			kit.NewButton("Take the tour", kit.Outlined, s.pane.startTour), kit.NewButton("Add agent…", kit.Primary, s.pane.options.AddAgent))))
}

func (s *suggestions) addPrograms(found []agent.Profile) {
	if len(found) > 0 {
		s.add(caption("Found on this machine"))
		for _, profile := range found {
			s.add(newSuggestion(icons.Plus, "Use "+profile.Name, profile.Address, func() { s.pane.options.UseAgent(profile) }))
		}
		return
	}
	var rows []fyne.CanvasObject
	for _, protocol := range s.pane.options.Launcher.Protocols {
		for _, install := range protocol.Installs {
			rows = append(rows, kit.Split(110, 8, kit.NewShrinkingLabel(install.Name, kit.Style{}), kit.NewSnippet(install.Command)))
		}
	}
	if len(rows) > 0 {
		s.add(caption("To install a coding agent, run its command in a terminal. Then add it."))
		s.add(rows...)
	}
}

func (s *suggestions) addSessions(q *inquiry) {
	const most = 50
	p, name := s.pane, s.pane.view.Conversation.Agent
	switch {
	case !q.sessions.asked:
		s.add(newSuggestion(icons.Terminal, "Continue a session that was begun in a terminal…", "", func() {
			p.Consult()
			p.Focus()
		}))
	case q.sessions.cancel != nil && len(q.found) > 0:
		s.add(caption("Loading the session…"))
	case q.sessions.cancel != nil:
		s.add(caption("Asking " + name + " for its sessions…"))
	case errors.Is(q.failure, agent.ErrNoSessionList): // which is no fault
	case q.failure != nil:
		s.add(caption("Its sessions could not be listed: " + turns.Gist(q.failure.Error())))
		var buttons []fyne.CanvasObject
		if errors.Is(q.failure, agent.ErrLoggedOut) {
			buttons = append(buttons, kit.NewButton("Log in…", kit.Outlined, func() { p.logIn(name) }))
		}
		s.add(kit.Row(8, nil, append(buttons, kit.NewButton("Try again", kit.Outlined, func() {
			p.listSessions()
			p.Focus()
		}))...))
	case len(q.found) == 0:
		s.add(caption(name + " has no other sessions in this folder."))
	default:
		s.add(caption("Begun in a terminal"))
		for _, session := range q.found[:min(len(q.found), most)] {
			note := name
			if !session.Updated.IsZero() {
				note += " · " + kit.Ago(session.Updated, time.Now())
			}
			s.add(newSuggestion(icons.Terminal, turns.Gist(cmp.Or(session.Title, session.ID)), note, func() { p.openSession(session) }))
		}
	}
}

// A suggestion is a line that acts on a click.
type suggestion struct{ kit.Tile }

func newSuggestion(icon icons.Icon, text, note string, tapped func()) *suggestion {
	r, surface := &suggestion{}, &canvas.Rectangle{}
	sign, label, hint := kit.NewIcon(icon, kit.Muted), kit.NewLabel(text, kit.Style{}), kit.NewLabel(note, kit.Small())
	r.OnTapped, r.Least = tapped, fyne.NewSize(0, 28)
	r.Init(r, func(size fyne.Size) {
		const gap = 8
		middle := size.Height / 2
		r.Highlight(surface, false, kit.Frame{Width: size.Width, Height: size.Height})
		left := kit.PlaceLeft(sign, gap/2, middle, size.Width) + gap
		hintWidth := float32(int(min(hint.MinSize().Width+1, size.Width/3)))
		right := size.Width - gap/2 - hintWidth
		kit.PlaceLeft(hint, right, middle, hintWidth)
		kit.PlaceLeft(label, left, middle, right-left-gap)
	}, surface, sign, label, hint)
	return r
}
