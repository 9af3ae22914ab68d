package kit

import (
	"math"
	"slices"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/canvas"

	"agentdesk/gui/access"
	"agentdesk/gui/icons"
	"agentdesk/gui/look"
)

// HeaderHeight is the height of a Header.
const HeaderHeight = 48

// A Fact is a few muted words beside a title. One with no text takes no room.
type Fact struct {
	Icon  icons.Icon // may be empty
	Text  string
	Minor bool // a narrow header leaves it out to make room for the title
}

// A Header tops a view: a title, some facts, and controls on the right. With no title it has no rule either.
type Header struct {
	Panel
	// Lead shows the side panel. It is hidden unless that is folded away.
	Lead *IconButton

	title, status *Label
	facts         []Fact
	signs         [mostFacts]*Icon
	labels        [mostFacts]*Label
}

const (
	barsWithDot icons.Icon = "M2 4h5.5M2 8h7.5M2 12h12M10.5 4a2 2 0 0 0 4 0a2 2 0 0 0-4 0zM11.5 4a1 1 0 0 0 2 0a1 1 0 0 0-2 0z"

	mostFacts = 5
	factGap   = 12
	signWidth = icons.Side + 3
	leadTip   = "Show or hide the sidebar"
)

// NewHeader returns a header whose controls are given from right to left.
func NewHeader(lead func(), controls ...fyne.CanvasObject) *Header {
	h := &Header{Lead: NewIconButton(icons.Bars, leadTip, lead), title: NewLabel("", Style{Bold: true}),
		status: NewLabel("", Style{Size: look.SmallSize, Tone: Waiting})}
	h.Lead.Hidden, h.Annotate = true, access.As(access.Toolbar, "Header")
	rule := &canvas.Rectangle{}
	objects := []fyne.CanvasObject{rule, h.Lead, h.title}
	for i := range mostFacts {
		h.signs[i], h.labels[i] = NewIcon("", Muted), NewLabel("", Small())
		objects = append(objects, h.signs[i], h.labels[i])
	}
	objects = append(objects, h.status)
	for _, control := range slices.Backward(controls) { // Tab goes from left to right
		objects = append(objects, control)
	}
	h.Init(h, func(size fyne.Size) {
		const middle = HeaderHeight / 2
		Fill(rule, look.Current().Line, Frame{0, size.Height - 1, size.Width, 1})
		rule.Hidden = h.title.Text == ""
		left, right := float32(20), size.Width-10
		if h.Lead.Visible() {
			left = PlaceLeft(h.Lead, 10, middle, size.Width) + 6
		}
		for _, control := range controls {
			right = PlaceRight(control, right, middle)
		}
		right = PlaceRight(h.status, right-4, middle) - 8
		h.placeTexts(left, right, middle)
	}, objects...)
	return h
}

// placeTexts shortens the longest texts first, since what the agent may do matters as much as the title.
func (h *Header) placeTexts(left, right, middle float32) {
	shown := h.factsThatFit(right - left)
	widest := h.widestText(shown, right-left)
	left = PlaceLeft(h.title, left, middle, widest)
	for i := range mostFacts {
		visible := slices.Contains(shown, i)
		SetVisible(h.labels[i], visible)
		SetVisible(h.signs[i], visible && h.facts[i].Icon != "")
		if !visible {
			continue
		}
		left += factGap
		if h.signs[i].Visible() {
			PlaceLeft(h.signs[i], left, middle, signWidth)
			left += signWidth
		}
		left = PlaceLeft(h.labels[i], left, middle, widest)
	}
}

// factsThatFit lists facts by index. A narrow header leaves out minor ones, from the last, until the title can
// be read. It leaves out all where they would be cut to a few letters.
func (h *Header) factsThatFit(room float32) (shown []int) {
	const narrow, readableTitle, fewLetters = 660, 220, 64
	for i := range h.facts {
		shown = append(shown, i)
	}
	for i, fact := range slices.Backward(h.facts) {
		if fact.Minor && h.Size().Width < narrow && h.widestText(shown, room) < readableTitle {
			shown = slices.Delete(shown, i, i+1)
		}
	}
	if h.widestText(shown, room) < fewLetters {
		return nil
	}
	return shown
}

// widestText is the limit under which the title and some facts fit into room.
func (h *Header) widestText(facts []int, room float32) float32 {
	widths := []float32{wholeSize(h.title).Width}
	for _, i := range facts {
		room -= factGap
		if h.facts[i].Icon != "" {
			room -= signWidth
		}
		widths = append(widths, wholeSize(h.labels[i]).Width)
	}
	return fairShare(widths, room)
}

// fairShare is the largest limit on each width under which all fit into room.
func fairShare(widths []float32, room float32) float32 {
	slices.Sort(widths)
	for i, width := range widths {
		if share := room / float32(len(widths)-i); width > share {
			return float32(int(share))
		}
		room -= width
	}
	return math.MaxInt16 // all fit whole
}

// Set changes the texts, and repaints only if one differs. status is a passing note.
func (h *Header) Set(title, status string, facts ...Fact) {
	facts = slices.DeleteFunc(facts, func(f Fact) bool { return f.Text == "" })
	facts = facts[:min(len(facts), mostFacts)]
	if title == h.title.Text && status == h.status.Text && slices.Equal(facts, h.facts) {
		return
	}
	h.facts = facts
	h.title.SetText(title)
	h.status.SetText(status)
	for i, fact := range facts {
		h.signs[i].Set(fact.Icon, Muted)
		h.labels[i].SetText(fact.Text)
	}
	h.Refresh()
}

// SetLead shows or hides Lead, and marks it when something waits behind it.
func (h *Header) SetLead(visible, waiting bool) {
	icon, tone, tip := icons.Bars, Muted, leadTip
	if waiting {
		icon, tone, tip = barsWithDot, Waiting, leadTip+". A request is waiting"
	}
	h.Lead.Tip = tip
	h.Lead.Set(icon, tone)
	if SetVisible(h.Lead, visible) {
		h.Refresh()
	}
}
