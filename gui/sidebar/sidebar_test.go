package sidebar

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/test"

	"agentdesk/agent"
	"agentdesk/agent/controller"
	"agentdesk/approvals"
	"agentdesk/gui/icons"
	"agentdesk/gui/look"
)

func shown(t testing.TB, options Options) *Sidebar {
	test.NewTempApp(t).Settings().SetTheme(look.Theme{})
	s := New(options)
	test.NewTempWindow(t, s).Resize(fyne.NewSize(Width, 800))
	return s
}

// rowAt is the row that a line gets.
func (s *Sidebar) rowAt(i int) *row {
	r := newRow()
	s.bind(i, r)
	return r
}

func (s *Sidebar) read() string {
	marks := map[icons.Icon]string{icons.Dot: " running", icons.Cross: " failed", icons.Tick: " unread"}
	var lines []string
	for i := range s.lines {
		f := s.rowAt(i).face
		lines = append(lines, strings.TrimSpace(f.text+marks[f.mark]+" "+f.badge))
	}
	return strings.Join(lines, ", ")
}

func TestConversationsAreGroupedAndMarked(t *testing.T) {
	var started []string
	s := shown(t, Options{NewChatIn: func(project string) { started = append(started, project) }})
	o := controller.Overview{
		Conversations: []agent.Summary{
			{Title: "kept", Folder: "/a/shop", Pinned: true},
			{Title: "Lisbon", State: agent.Done},
			{Title: "tax", Folder: "/worktree", State: agent.Running, ID: "asks"},
			{Title: "footer", Folder: "/site", State: agent.Failed},
			{Title: "cart", Folder: "/a/shop", State: agent.Running},
			{Title: "twin", Folder: "/b/shop", State: agent.Done, ID: "unseen"},
		},
		Projects: map[string]string{"/a/shop": "/a/shop", "/worktree": "/a/shop", "/site": "/site", "/b/shop": "/b/shop"},
		Unread:   []string{"unseen"},
		Waiting:  []approvals.Ticket{{Conversation: "asks"}, {Conversation: "asks"}},
	}
	s.Update(o, Showing{})
	if got := s.read(); got != "Pinned, kept, a/shop, tax 2, cart running, site, footer failed, b/shop, twin unread, Chats, Lisbon" {
		t.Errorf("it reads: %s", got)
	}
	for _, heading := range []int{0, 2, 9} {
		s.rowAt(heading).OnTapped()
	}
	if !slices.Equal(started, []string{"/a/shop", ""}) {
		t.Errorf("the headings started chats in %q", started)
	}
}

func manyProjects(projects, each int) (o controller.Overview) {
	o.Projects = map[string]string{}
	for i := range projects * each {
		folder := fmt.Sprint("/project", i/each)
		o.Projects[folder] = folder
		o.Conversations = append(o.Conversations, agent.Summary{ID: strconv.Itoa(i), Title: strconv.Itoa(i), Folder: folder, Updated: time.Now()})
	}
	return o
}

func TestAProjectShowsItsNewestUntilAskedForMore(t *testing.T) {
	var whole []string
	s, o := shown(t, Options{ListWhole: func(folders []string) { whole = folders }}), manyProjects(1, 8)
	o.Conversations[7].State = agent.Running
	s.Update(o, Showing{})
	if got := s.read(); got != "project0, 0, 1, 2, 3, 4, 7 running, Show more" {
		t.Fatalf("at first it reads: %s", got)
	}
	s.rowAt(7).OnTapped()
	if got := s.read(); got != "project0, 0, 1, 2, 3, 4, 5, 6, 7 running, Show fewer" || !slices.Equal(whole, []string{"/project0"}) {
		t.Errorf("it asked for %q, and reads: %s", whole, got)
	}
}

func TestALongListMountsAScreenfulKeepsItsPlaceAndAsksForMoreAtItsEnd(t *testing.T) {
	asked, opened := 0, ""
	s := shown(t, Options{More: func() { asked++ }, Open: func(id string) { opened = id }})
	o, showing := manyProjects(200, 5), Showing{Conversation: "504"}
	o.More = true
	s.Update(o, showing)
	first, end := s.rows.InSight()
	if first > s.place() || end <= s.place() || end-first > 25 || asked != 0 {
		t.Errorf("rows %d to %d are mounted, and more was asked for %d times", first, end, asked)
	}
	s.Step(1)
	if opened != "505" {
		t.Errorf("a step down, past a heading, opened %q", opened)
	}
	top := s.lines[first].key()
	o.Version, o.Conversations = 1, o.Conversations[50:]
	s.Update(o, showing)
	if first, _ = s.rows.InSight(); s.lines[first].key() != top {
		t.Errorf("the top line was %v, and is %v", top, s.lines[first].key())
	}
	s.list.ScrollToEnd()
	s.Update(o, showing)
	if asked != 1 {
		t.Errorf("at the end, more was asked for %d times", asked)
	}
}

func BenchmarkTwoHundredProjects(b *testing.B) {
	s, o := shown(b, Options{}), manyProjects(200, controller.PerFolder)
	showing := Showing{Conversation: "0", Starting: true}
	b.Run("frame", func(b *testing.B) {
		for b.Loop() {
			s.Update(o, showing)
		}
	})
	b.Run("listing", func(b *testing.B) {
		for b.Loop() {
			o.Version++
			s.Update(o, showing)
		}
	})
	b.Run("page", func(b *testing.B) {
		for b.Loop() {
			key := fyne.KeyPageDown
			if _, end := s.rows.InSight(); end == s.rows.Count {
				key = fyne.KeyHome
			}
			s.list.TypedKey(&fyne.KeyEvent{Name: key})
		}
	})
}
