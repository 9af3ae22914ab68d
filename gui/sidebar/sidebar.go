// Package sidebar is the window's left panel: New chat, Runs, search, the conversations by day, and Settings.
package sidebar

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/canvas"

	"agentdesk/agent"
	"agentdesk/agent/controller"
	"agentdesk/gui/kit"
	"agentdesk/gui/look"
)

// Width is the panel's width.
const Width = 250

const (
	margin        = 10
	linkHeight    = 33
	rowHeight     = 54
	headingHeight = 39
)

// Options say what the panel's controls do.
type Options struct {
	NewChat, Runs, Settings func()
	NewChatKeys             string // the shortcut, as a hint
	Open                    func(id string)
	Menu                    func(conv agent.Summary, at fyne.Position)
	// More is called once for each list whose end comes in sight while there are more conversations.
	More func()
	// Archive switches between the archived conversations and the others.
	Archive func()
	// Search calls found on the UI thread, unless it is cancelled first.
	Search  func(typed string, found func([]agent.Hit)) (cancel func())
	OpenHit func(agent.Hit)
}

// A Sidebar belongs to the UI thread.
type Sidebar struct {
	kit.Panel
	options        Options
	runs, settings *link
	back           *link // from the archive
	search         *search
	list           *kit.List
	rows           kit.Cells[*row]
	headings       kit.Cells[*kit.Label]

	version       int
	conversations []agent.Summary
	more          bool
	tops          []float32 // of each conversation's row
	groups        []group
	waiting       map[string]int // by conversation
	current       string
}

type group struct {
	name string
	top  float32
}

// New returns an empty sidebar.
func New(options Options) *Sidebar {
	s := &Sidebar{options: options, version: -1, waiting: map[string]int{}}
	newChat := newLink("New chat", true, options.NewChat)
	newChat.set(linkFace{hint: options.NewChatKeys})
	s.runs, s.settings = newLink("Runs", false, options.Runs), newLink("Settings", false, options.Settings)
	s.rows = kit.Cells[*row]{Frame: s.rowFrame, New: func() *row { return newRow(options) }, Bind: s.bind}
	s.headings = kit.Cells[*kit.Label]{
		Frame: func(i int, width float32) kit.Frame {
			return kit.Frame{X: 2 * margin, Y: s.groups[i].top + 16, Width: width - 4*margin, Height: 17}
		},
		New:  func() *kit.Label { return kit.NewShrinkingLabel("", kit.Small()) },
		Bind: func(i int, label *kit.Label) { label.SetText(s.groups[i].name) },
	}
	s.list = kit.NewList(margin, &s.headings, &s.rows)
	s.list.OnMounted = s.askForMore
	s.search, s.back = newSearch(options, s.Refresh), newLink("Archived", true, options.Archive)
	s.back.set(linkFace{hint: "Back"})
	s.back.Hidden = true

	surface, rule := &canvas.Rectangle{}, &canvas.Rectangle{}
	s.Init(s, func(size fyne.Size) {
		const top, searchTop = 12, 12 + 2*linkHeight + 6
		searchHeight := s.search.entry.MinSize().Height
		listTop := float32(int(searchTop + searchHeight + 4))
		p, width, foot := look.Current(), size.Width-1, size.Height-top-linkHeight
		kit.Fill(surface, p.Sidebar, kit.Frame{Width: width, Height: size.Height})
		kit.Fill(rule, p.Line, kit.Frame{X: width, Width: 1, Height: size.Height})
		kit.Place(newChat, margin, top, width-2*margin, linkHeight)
		kit.Place(s.runs, margin, top+linkHeight, width-2*margin, linkHeight)
		kit.Place(s.search.entry, margin, searchTop, width-2*margin, searchHeight)
		if kit.Place(s.back, margin, listTop+4, width-2*margin, linkHeight); s.back.Visible() {
			listTop += linkHeight + 4
		}
		kit.SetVisible(s.list, !s.search.active())
		kit.SetVisible(s.search.list, s.search.active())
		kit.Place(s.list, 0, listTop, width, foot-4-listTop)
		kit.Place(s.search.list, 0, listTop+4, width, foot-8-listTop)
		kit.PlaceLeft(s.search.none, 2*margin, listTop+24, width)
		kit.Place(s.settings, margin, foot, width-2*margin, linkHeight)
	}, surface, rule, newChat, s.runs, s.search.entry, s.back, s.list, s.search.list, s.search.none, s.settings)
	return s
}

// Update shows an overview. current is the conversation on screen, or "" in the Runs view.
func (s *Sidebar) Update(o controller.Overview, current string) {
	if o.Version != s.version {
		s.version, s.conversations, s.more = o.Version, o.Conversations, o.More
		if s.regroup(time.Now()); kit.SetVisible(s.back, o.Archived) {
			s.Refresh()
		}
	}
	clear(s.waiting)
	for i := range o.Waiting {
		s.waiting[o.Waiting[i].Conversation]++
	}
	moved := current != s.current
	s.current = current
	s.list.Reload()
	if moved {
		s.revealCurrent()
	}

	runs, today := linkFace{chosen: current == ""}, linkFace{}
	if len(o.Waiting) > 0 {
		runs.badge = fmt.Sprintf("%d waiting", len(o.Waiting))
	} else if n := len(o.Unfinished()); n > 0 {
		runs.hint = fmt.Sprintf("%d running", n)
	}
	if o.Today.CostUSD != nil {
		today.hint = agent.Dollars(*o.Today.CostUSD) + " today"
	}
	s.runs.set(runs)
	s.settings.set(today)
}

func (s *Sidebar) regroup(now time.Time) {
	s.tops, s.groups = s.tops[:0], s.groups[:0]
	var y float32
	for i := range s.conversations {
		name := "Pinned"
		if !s.conversations[i].Pinned {
			name = dayGroup(s.conversations[i].Updated, now)
		}
		if i == 0 || name != s.groups[len(s.groups)-1].name {
			s.groups = append(s.groups, group{name, y})
			y += headingHeight
		}
		s.tops = append(s.tops, y)
		y += rowHeight
	}
	s.rows.Count, s.headings.Count = len(s.tops), len(s.groups)
}

func dayGroup(then, now time.Time) string {
	year, month, day := now.Date()
	since := func(daysAgo int) bool {
		return !then.Before(time.Date(year, month, day-daysAgo, 0, 0, 0, 0, now.Location()))
	}
	switch then = then.In(now.Location()); {
	case since(0):
		return "Today"
	case since(1):
		return "Yesterday"
	case since(7):
		return "Past week"
	case then.Year() == year:
		return then.Month().String()
	}
	return then.Format("January 2006")
}

func (s *Sidebar) rowFrame(i int, width float32) kit.Frame {
	return kit.Frame{X: margin, Y: s.tops[i], Width: width - 2*margin, Height: rowHeight}
}

func (s *Sidebar) bind(i int, r *row) {
	conv := &s.conversations[i]
	r.conv = conv
	r.set(rowFace{title: cmp.Or(conv.Title, "Draft"), agent: conv.Agent, state: conv.State, waiting: s.waiting[conv.ID], chosen: conv.ID == s.current})
}

func (s *Sidebar) askForMore() {
	const lead = 20 // rows, so that the next ones are there before the end is
	if _, end := s.rows.InSight(); s.more && end+lead >= s.rows.Count {
		s.more = false
		s.options.More()
	}
}

func (s *Sidebar) place() int {
	return slices.IndexFunc(s.conversations, func(c agent.Summary) bool { return c.ID == s.current })
}

func (s *Sidebar) revealCurrent() {
	switch i := s.place(); {
	case i > 0:
		s.list.Reveal(s.rowFrame(i, Width))
	case s.current != "": // the newest, or one too new to be listed
		s.list.Reveal(kit.Frame{})
	}
}

// SearchEntry is where a search is typed.
func (s *Sidebar) SearchEntry() *kit.Entry { return s.search.entry }

// Step opens the conversation that is so many rows below the current one, if there is one.
func (s *Sidebar) Step(rows int) {
	if i := s.place() + rows; i >= 0 && i < len(s.conversations) {
		s.options.Open(s.conversations[i].ID)
	}
}
