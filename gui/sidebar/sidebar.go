// Package sidebar is the window's left panel: New chat, search, Runs, the conversations by project, and Settings.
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
	"agentdesk/gui/access"
	"agentdesk/gui/icons"
	"agentdesk/gui/kit"
	"agentdesk/gui/look"
)

// Width is the panel's width.
const Width = 236

const (
	margin    = 8
	rowHeight = 32
	groupGap  = 11
)

// Options say what the panel's controls do.
type Options struct {
	NewChat, Runs, Settings func()
	NewChatKeys             string // the shortcut, as a hint
	// NewChatIn starts a chat in a project, or in none for the empty string.
	NewChatIn func(project string)
	Open      func(id string)
	Menu      func(conv agent.Summary, at fyne.Position)
	// More is called once for each list whose end comes in sight while there are more conversations.
	More func()
	// ListWhole is given the folders whose conversations are all wanted.
	ListWhole func(folders []string)
	// Archive switches between the archived conversations and the others.
	Archive func()
	// Search calls found on the UI thread, unless it is cancelled first.
	Search  func(typed string, found func([]agent.Hit)) (cancel func())
	OpenHit func(agent.Hit)
}

// Showing says what the rest of the window shows.
type Showing struct {
	Conversation string // empty in the Runs view
	Project      string // the conversation's
	Starting     bool   // nothing has been sent in it
}

// A Sidebar belongs to the UI thread.
type Sidebar struct {
	kit.Panel
	options                 Options
	newChat, runs, settings *link
	back                    *link // from the archive
	search                  *search
	list                    *kit.List
	rows                    kit.Cells[*row]

	version   int
	projects  map[string]string // by folder
	worktrees map[string]bool   // by folder
	more      bool
	groups    []*group
	lines     []line
	expanded  map[string]bool // by project
	unread    map[string]bool // by conversation
	waiting   map[string]int  // by conversation
	showing   Showing
}

// New returns an empty sidebar.
func New(options Options) *Sidebar {
	s := &Sidebar{options: options, version: -1, expanded: map[string]bool{}, unread: map[string]bool{}, waiting: map[string]int{}}
	s.newChat, s.runs, s.settings = newLink(face{}, options.NewChat), newLink(face{}, options.Runs), newLink(face{}, options.Settings)
	s.back = newLink(face{text: "Archived", style: kit.Style{Bold: true}, hint: "Back"}, options.Archive)
	s.back.Hidden = true
	s.rows = kit.Cells[*row]{Frame: s.rowFrame, New: newRow, Bind: s.bind}
	s.list = kit.NewList("Conversations", margin, &s.rows)
	s.list.OnMounted, s.Annotate = s.askForMore, access.As(access.Group, "Sidebar")
	s.search = newSearch(options, s.Refresh)
	s.showLinks(controller.Overview{})

	surface, rule := &canvas.Line{}, &canvas.Rectangle{}
	s.Init(s, func(size fyne.Size) {
		const edge = 10
		p, width := look.Current(), size.Width-1
		kit.Cover(surface, p.Sidebar, kit.Frame{Width: width, Height: size.Height})
		kit.Fill(rule, p.Line, kit.Frame{X: width, Width: 1, Height: size.Height})
		top, foot := float32(edge), size.Height-edge-rowHeight
		for _, o := range []fyne.CanvasObject{s.newChat, s.search.field, s.runs, s.back} {
			if o.Visible() {
				kit.Place(o, margin, top, width-2*margin, rowHeight)
				top += rowHeight
			}
		}
		kit.SetVisible(s.list, !s.search.active())
		kit.SetVisible(s.search.list, s.search.active())
		kit.Place(s.list, 0, top, width, foot-4-top)
		kit.Place(s.search.list, 0, top+groupGap, width, foot-4-top-groupGap)
		kit.Place(s.search.none, margin+padding, top+16, width-2*(margin+padding), rowHeight)
		kit.Place(s.settings, margin, foot, width-2*margin, rowHeight)
	}, surface, rule, s.newChat, s.search.field, s.runs, s.back, s.list, s.search.list, s.search.none, s.settings)
	return s
}

// Update shows an overview.
func (s *Sidebar) Update(o controller.Overview, showing Showing) {
	listed, moved := o.Version != s.version, showing.Conversation != s.showing.Conversation
	s.showing = showing
	clear(s.waiting)
	for i := range o.Waiting {
		s.waiting[o.Waiting[i].Conversation]++
	}
	if listed {
		s.takeListing(o)
	}
	if listed || moved {
		s.layOut()
	} else {
		s.list.Reload()
	}
	if moved {
		s.revealCurrent()
	}
	s.showLinks(o)
}

func (s *Sidebar) takeListing(o controller.Overview) {
	s.version, s.projects, s.more, s.groups = o.Version, o.Projects, o.More, groupsOf(o.Listing)
	s.worktrees = o.Worktrees
	clear(s.unread)
	for _, id := range o.Unread {
		s.unread[id] = true
	}
	if kit.SetVisible(s.back, o.Archived) {
		s.Refresh()
	}
}

// layOut keeps the top line of a scrolled list where it is, and the keyboard on its line, whatever comes and goes above them.
func (s *Sidebar) layOut() {
	before, current := s.lines, s.list.Current()
	s.lines = linesOf(s.groups, s.expanded, func(conv *agent.Summary) bool {
		return conv.ID == s.showing.Conversation || conv.State == agent.Running || s.unread[conv.ID]
	})
	s.rows.Count = len(s.lines)
	var shift float32
	if first, _ := s.rows.InSight(); first > 0 && first < len(before) {
		if i := s.find(before[first]); i >= 0 {
			shift = s.lines[i].top - before[first].top
		}
	}
	if current < len(before) {
		if i := s.find(before[current]); i >= 0 {
			s.list.SetCurrent(i)
		}
	}
	s.list.Shift(shift)
}

// find is the index that a line of an earlier listing has now, or -1.
func (s *Sidebar) find(earlier line) int {
	key := earlier.key()
	return slices.IndexFunc(s.lines, func(l line) bool { return l.key() == key })
}

func (s *Sidebar) showLinks(o controller.Overview) {
	runs := face{icon: icons.Inbox, text: "Runs", chosen: s.showing.Conversation == "" && s.version >= 0}
	if len(o.Waiting) > 0 {
		runs.badge = fmt.Sprintf("%d waiting", len(o.Waiting))
	} else if n := len(o.Unfinished()); n > 0 {
		runs.hint = fmt.Sprintf("%d running", n)
	}
	settings := face{icon: icons.Sliders, text: "Settings"}
	if o.Today.CostUSD != nil {
		settings.hint = o.Today.Cost() + " today"
	}
	s.newChat.set(face{icon: icons.Plus, text: "New chat", hint: s.options.NewChatKeys, chosen: s.showing.Starting && s.place() < 0})
	s.runs.set(runs)
	s.settings.set(settings)
}

func (s *Sidebar) rowFrame(i int, width float32) kit.Frame {
	return kit.Frame{X: margin, Y: s.lines[i].top, Width: width - 2*margin, Height: rowHeight}
}

func (s *Sidebar) bind(i int, r *row) {
	g, conv := s.lines[i].group, s.lines[i].conv
	r.key, r.OnMenu = s.lines[i].key(), nil
	switch s.lines[i].kind {
	case headingLine:
		r.set(s.headingFace(g))
		r.OnTapped = func() {
			if g.icon != icons.Pin {
				s.options.NewChatIn(g.project)
			}
		}
	case switchLine:
		f := face{text: "Show more", style: kit.Small()}
		if s.expanded[g.project] {
			f.text = "Show fewer"
		}
		r.set(f)
		r.OnTapped = func() { s.toggle(g.project) }
	case conversationLine:
		title := cmp.Or(conv.Title, "Draft")
		f := face{text: title, tip: title + " · " + conv.Agent, hint: kit.Ago(conv.Updated, time.Now()), action: icons.Ellipsis,
			chosen: conv.ID == s.showing.Conversation, worktree: s.worktrees[conv.Folder]}
		if f.worktree {
			f.tip += " · in a worktree"
		}
		r.set(f.marked(conv.State, s.waiting[conv.ID], s.unread[conv.ID]))
		r.OnTapped = func() { s.options.Open(conv.ID) }
		r.OnMenu = func(at fyne.Position) { s.options.Menu(*conv, at) }
	}
}

func (s *Sidebar) headingFace(g *group) face {
	f := face{icon: g.icon, text: g.name, style: kit.Style{Size: 13, Bold: true}}
	switch g.icon {
	case icons.Chat:
		f.action, f.tip = icons.Plus, "New chat, in no project"
	case icons.Folder:
		f.action, f.tip = icons.Plus, "New chat in "+kit.FolderPath(g.project)
		if g.project == s.showing.Project {
			f.mark, f.markTone = icons.Plus, kit.Muted
		}
	}
	return f
}

// toggle shows or hides a project's older conversations.
func (s *Sidebar) toggle(project string) {
	s.expanded[project] = !s.expanded[project]
	var whole []string
	for folder, project := range s.projects {
		if s.expanded[project] {
			whole = append(whole, folder)
		}
	}
	s.options.ListWhole(whole)
	s.layOut()
}

func (s *Sidebar) askForMore() {
	const lead = 20 // rows, so that the next ones are there before the end is
	if _, end := s.rows.InSight(); s.more && end+lead >= s.rows.Count {
		s.more = false
		s.options.More()
	}
}

// place is the index of the current conversation's line, or -1.
func (s *Sidebar) place() int {
	return slices.IndexFunc(s.lines, func(l line) bool { return l.conv != nil && l.conv.ID == s.showing.Conversation })
}

func (s *Sidebar) revealCurrent() {
	if i := s.place(); i >= 0 {
		s.list.SetCurrent(i)
		frame := s.rowFrame(i, Width)
		if s.lines[i-1].kind == headingLine {
			frame.Y, frame.Height = frame.Y-rowHeight-groupGap, 2*rowHeight+groupGap
		}
		s.list.Reveal(frame)
	}
}

// FocusList gives the list the keyboard, on the conversation that is open.
func (s *Sidebar) FocusList() {
	s.search.field.Entry.SetText("")
	s.Refresh()
	s.revealCurrent()
	kit.CanvasFor(s).Focus(s.list)
}

// SearchEntry is where a search is typed.
func (s *Sidebar) SearchEntry() *kit.Area { return s.search.field.Entry }

// Step opens the conversation below the current one for 1, or the one above it for -1, if there is one.
func (s *Sidebar) Step(direction int) {
	for i := s.place() + direction; i >= 0 && i < len(s.lines); i += direction {
		if conv := s.lines[i].conv; conv != nil {
			s.options.Open(conv.ID)
			return
		}
	}
}
