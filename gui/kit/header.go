package kit

import (
	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/canvas"

	"agentdesk/gui/icons"
	"agentdesk/gui/look"
)

// HeaderHeight is the height of a Header.
const HeaderHeight = 52

// A Header tops a view: a title, a line of detail, and controls on the right.
type Header struct {
	Panel
	// Lead shows the side panel. It is hidden unless that is folded away.
	Lead *IconButton

	title, detail, status *Label
}

// NewHeader returns a header whose controls are given from right to left.
func NewHeader(lead func(), controls ...fyne.CanvasObject) *Header {
	h := &Header{Lead: NewIconButton(icons.Bars, "Show or hide the sidebar", lead), title: NewLabel("", Style{Bold: true}), detail: NewLabel("", Small()),
		status: NewLabel("", Style{Size: look.SmallSize, Tone: Waiting})}
	h.Lead.Hidden = true
	rule := &canvas.Rectangle{}
	h.Init(h, func(size fyne.Size) {
		const middle = HeaderHeight / 2
		Fill(rule, look.Current().Line, Frame{0, size.Height - 1, size.Width, 1})
		left, right := float32(20), size.Width-12
		if h.Lead.Visible() {
			left = PlaceLeft(h.Lead, 10, middle, size.Width) + 6
		}
		for _, control := range controls {
			right = PlaceRight(control, right, middle) - 4
		}
		// What the agent may do matters as much as the title, so each gets at least half.
		right = min(right, PlaceRight(h.status, right-4, middle)-8)
		room := right - left - 10
		left = PlaceLeft(h.title, left, middle, max(room/2, room-wholeSize(h.detail).Width)) + 10
		PlaceLeft(h.detail, left, middle+1, right-left)
	}, append([]fyne.CanvasObject{rule, h.Lead, h.title, h.detail, h.status}, controls...)...)
	return h
}

// Set changes the texts, and repaints only if one differs. status is a passing note.
func (h *Header) Set(title, detail, status string) {
	if title != h.title.Text || detail != h.detail.Text || status != h.status.Text {
		h.title.SetText(title)
		h.detail.SetText(detail)
		h.status.SetText(status)
		h.Refresh()
	}
}

// SetLead shows or hides Lead, and colours it when something waits behind it.
func (h *Header) SetLead(visible, waiting bool) {
	tone := Muted
	if waiting {
		tone = Waiting
	}
	h.Lead.Set(icons.Bars, tone)
	if SetVisible(h.Lead, visible) {
		h.Refresh()
	}
}
