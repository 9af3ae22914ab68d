package kit

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"fyne.io/fyne/v2"

	"agentdesk/gui/access"
	"agentdesk/gui/icons"
	"agentdesk/storage/words"
)

const pickHeight = 32

// A Pick is a line of a picker.
type Pick struct {
	Label  string
	Detail string // muted, beside the label; typing searches it too
	Hint   string // muted, at the right end
	Chosen bool
	Do     func()
	// Reached, if set, runs when the pick becomes the one that Enter would take.
	Reached func()
}

// A picker is a list that typing narrows. It costs only the lines in sight.
type picker struct {
	modal   *Modal
	search  *SearchField
	list    *List
	rows    Cells[*pickRow]
	none    *Label
	all     []Pick
	matches []Pick
	moved   bool // by a key
}

// ShowPicker opens a list under an object that is on screen. A long one has a field to search it.
func ShowPicker(under fyne.CanvasObject, placeholder string, picks []Pick) *Modal {
	const few, narrowest, widest = 8, 220, 520
	width := float32(narrowest)
	for _, pick := range picks[:min(len(picks), 3*few)] {
		width = max(width, Style{}.Width(oneLine(pick.Label))+Small().Width(oneLine(pick.Detail+pick.Hint))+84)
	}
	searchable := len(picks) > few
	if searchable {
		width = max(width, 2*narrowest)
	}
	p := newPicker(canvasOf(under), min(width, widest), min(len(picks), few+1), placeholder, picks)
	p.search.Hidden = !searchable
	p.anchorTo(under)
	return p.open()
}

func (p *picker) anchorTo(under fyne.CanvasObject) {
	p.modal.anchorAt(anchor{fyne.CurrentApp().Driver().AbsolutePositionForObject(under), under.Size()})
}

// ShowPalette opens a list with a search field in the middle of the window.
func ShowPalette(c fyne.Canvas, placeholder string, picks []Pick) *Modal {
	const width, lines = 540, 11
	return newPicker(c, width, lines, placeholder, picks).open()
}

func newPicker(c fyne.Canvas, width float32, lines int, placeholder string, picks []Pick, below ...fyne.CanvasObject) *picker {
	p := &picker{all: picks, search: NewSearchField(placeholder), none: NewLabel("Nothing matches.", Style{Tone: Muted, Align: fyne.TextAlignCenter})}
	p.rows = Cells[*pickRow]{
		Frame: func(i int, width float32) Frame { return Frame{0, float32(i) * pickHeight, width, pickHeight} },
		New:   newPickRow,
		Bind:  func(i int, row *pickRow) { row.set(p.matches[i], p.run) },
	}
	p.list = NewList("Choices", 0, &p.rows)
	p.list.Driven = func() bool { return c.Focused() == nil || c.Focused() == p.search.Entry }
	p.list.OnMoved = func() {
		if len(p.matches) > 0 {
			call(p.matches[p.list.Current()].Reached)
		}
	}
	p.search.Entry.OnChanged = func() { p.narrow(p.search.Entry.Text()) }
	p.search.Entry.OnKey = p.typedKey
	body := Sized(Either(p.list, Described(access.As(access.Alert, ""), p.none)), func(float32) float32 {
		if p.modal.anchor == nil { // in the middle of the window, a card that shrank would move
			return float32(lines) * pickHeight
		}
		return float32(max(1, min(lines, len(p.matches)))) * pickHeight
	})
	p.modal = NewBareModal(c, width, Inset(6, 6, 6, 6, FlexColumn(6, body, append([]fyne.CanvasObject{p.search, body}, below...)...)))
	p.modal.Passing, p.modal.Annotate = true, access.Named(placeholder)
	p.modal.OnKey = func(key *fyne.KeyEvent) { p.typedKey(key) }
	return p
}

func (p *picker) open() *Modal {
	p.modal.Open()
	p.narrow("")
	p.list.MoveTo(slices.IndexFunc(p.all, func(pick Pick) bool { return pick.Chosen }))
	if p.search.Visible() {
		p.modal.canvas.Focus(p.search.Entry)
	}
	return p.modal
}

// narrow lists the picks that have every typed word, those that start with them first.
func (p *picker) narrow(typed string) {
	var leading, others []Pick
	query, blank := words.Parse(typed), strings.TrimSpace(typed) == ""
	for _, pick := range p.all {
		if blank {
			leading = append(leading, pick)
			continue
		}
		switch from, _, found := query.Match(pick.Label + " " + pick.Detail); {
		case found && from == 0:
			leading = append(leading, pick)
		case found:
			others = append(others, pick)
		}
	}
	p.matches = slices.Concat(leading, others)
	p.rows.Count = len(p.matches)
	count := ""
	if !blank {
		count = fmt.Sprintf("%d of %d", len(p.matches), len(p.all))
	}
	p.search.SetNote(count)
	SetVisible(p.none, len(p.matches) == 0)
	p.modal.Fit()
	p.list.MoveTo(0)
}

func (p *picker) typedKey(key *fyne.KeyEvent) bool {
	switch {
	case IsEnter(key.Name):
		if len(p.matches) > 0 {
			p.run(p.matches[p.list.Current()])
		}
	case p.list.MoveByKey(key.Name):
		p.moved = true
	default:
		return false
	}
	return true
}

func (p *picker) run(pick Pick) {
	p.modal.Close()
	pick.Do()
}

type pickRow struct {
	Cell
	label, detail, hint *Label
	tick                *Icon
}

func newPickRow() *pickRow {
	r := &pickRow{label: NewLabel("", Style{}), detail: NewLabel("", Small()), hint: NewLabel("", Small()), tick: NewIcon(icons.Tick, Accent)}
	r.Init(r, func(size fyne.Size) {
		const margin = 10
		middle := size.Height / 2
		right := PlaceRight(r.tick, size.Width-margin, middle)
		right = PlaceRight(r.hint, right-4, middle) - 4
		room := right - 2*margin
		left := PlaceLeft(r.label, margin, middle, max(room*2/3, room-r.detail.MinSize().Width)) + margin
		PlaceLeft(r.detail, left, middle+1, right-left)
	}, r.label, r.detail, r.hint, r.tick)
	return r
}

func (r *pickRow) set(pick Pick, run func(Pick)) {
	r.OnTapped = nil
	if pick.Do != nil {
		r.OnTapped = func() { run(pick) }
	}
	r.label.SetText(pick.Label)
	r.detail.SetText(pick.Detail)
	r.hint.SetText(pick.Hint)
	SetVisible(r.tick, pick.Chosen)
	r.Refresh()
}

// Describe implements access.Describer.
func (r *pickRow) Describe(n *access.Node) {
	r.Cell.Describe(n)
	n.Name, n.Description = cmp.Or(r.label.Text, r.detail.Text), strings.TrimSpace(r.detail.Text+" "+r.hint.Text)
	n.Key += " " + n.Name
	if r.tick.Visible() {
		n.Name += ", chosen"
	}
}
