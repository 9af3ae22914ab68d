package sidebar

import (
	"strings"

	"fyne.io/fyne/v2"

	"agentdesk/agent"
	"agentdesk/approvals"
	"agentdesk/gui/access"
	"agentdesk/gui/kit"
	"agentdesk/gui/turns"
)

const hitHeight = 54

// A search is the entry above the list, and the hits that take the list's place while it has text.
type search struct {
	field *kit.SearchField
	list  *kit.List
	none  *kit.Text
	rows  kit.Cells[*hitRow]

	hits   []agent.Hit
	asked  int // counts the queries, so that only the last one shows
	cancel func()
	// While pending, the hits are those of an earlier query, and an Enter waits for the new ones.
	pending, entered bool
}

func newSearch(options Options, switched func()) *search {
	s := &search{field: kit.NewSearchField("Search"), none: kit.NewText("Nothing found.", kit.Small()), cancel: func() {}}
	open := func(i int) {
		s.list.MoveTo(i)
		options.OpenHit(s.hits[i])
	}
	s.rows = kit.Cells[*hitRow]{
		Frame: func(i int, width float32) kit.Frame {
			return kit.Frame{X: margin, Y: float32(i) * hitHeight, Width: width - 2*margin, Height: hitHeight}
		},
		New: newHitRow,
		Bind: func(i int, row *hitRow) {
			row.set(s.hits[i])
			row.OnTapped = func() { open(i) }
		},
	}
	s.list = kit.NewList("Search results", margin, &s.rows)
	s.list.Driven = func() bool { return kit.CanvasFor(s.field).Focused() == s.field.Entry }
	s.none.Hidden, s.none.Announced = true, true
	s.field.Entry.OnChanged = func() {
		s.cancel()
		s.asked++
		s.pending, s.entered = true, false
		asked := s.asked
		s.cancel = options.Search(s.field.Entry.Text(), func(hits []agent.Hit) {
			if asked == s.asked {
				s.hits, s.rows.Count, s.pending = hits, len(hits), false
				kit.SetVisible(s.none, len(hits) == 0 && s.active())
				s.list.MoveTo(0)
				switched()
				if s.entered && len(hits) > 0 {
					open(0)
				}
			}
		})
	}
	s.field.Entry.OnKey = func(key *fyne.KeyEvent) bool {
		switch {
		case key.Name == fyne.KeyEscape:
			s.field.Entry.Change("")
			return false
		case s.list.MoveByKey(key.Name):
		case kit.IsEnter(key.Name) && s.pending:
			s.entered = true
		case kit.IsEnter(key.Name) && len(s.hits) > 0:
			open(s.list.Current())
		default:
			return false
		}
		return true
	}
	return s
}

func (s *search) active() bool { return strings.TrimSpace(s.field.Entry.Text()) != "" }

// A hitRow is a conversation's title over the words around the match.
type hitRow struct {
	kit.Cell
	hit                         agent.Hit
	title, before, match, after *kit.Label
}

func newHitRow() *hitRow {
	marked := kit.Small()
	marked.Bold, marked.Tone = true, kit.Accent
	r := &hitRow{title: kit.NewShrinkingLabel("", kit.Style{}),
		before: kit.NewLabel("", kit.Small()), match: kit.NewLabel("", marked), after: kit.NewLabel("", kit.Small())}
	r.Init(r, func(size fyne.Size) {
		kit.Place(r.title, padding, 7, size.Width-2*padding, 20)
		x := float32(padding)
		for _, label := range []*kit.Label{r.before, r.match, r.after} {
			x = kit.PlaceLeft(label, x, 38, max(size.Width-padding-x, 0))
		}
	}, r.title, r.before, r.match, r.after)
	return r
}

func (r *hitRow) set(hit agent.Hit) {
	if hit == r.hit {
		return
	}
	r.hit = hit
	r.title.SetText(turns.Gist(hit.Title))
	r.before.SetText(approvals.Visible(lastWords(hit.Before)))
	r.match.SetText(turns.Gist(hit.Match))
	r.after.SetText(approvals.Visible(hit.After))
	r.Refresh()
}

// lastWords shortens what comes before a match, so that the match is in sight. It cuts between words if it can.
func lastWords(text string) string {
	const most = 12 // characters
	runes := []rune(strings.TrimLeft(text, " "))
	if len(runes) <= most {
		return string(runes)
	}
	if _, words, found := strings.Cut(string(runes[len(runes)-most-1:]), " "); found {
		return "…" + words
	}
	return "…" + string(runes[len(runes)-most:])
}

// Describe implements access.Describer.
func (r *hitRow) Describe(n *access.Node) {
	r.Cell.Describe(n)
	n.Name, n.Description = r.title.Text, r.before.Text+r.match.Text+r.after.Text
	n.Key += " " + r.hit.Conversation
}
