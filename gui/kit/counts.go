package kit

import (
	"strings"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/canvas"

	"agentdesk/agent"
	"agentdesk/gui/access"
	"agentdesk/gui/icons"
	"agentdesk/gui/look"
)

// LineCounts shows the lines that a change adds and removes: "+22 −3".
type LineCounts struct {
	Panel
	added, removed *Label
}

const countGap = 4

// NewLineCounts returns counts of nothing, which take no room.
func NewLineCounts() *LineCounts {
	c := &LineCounts{added: NewLabel("", Style{Size: look.SmallSize, Tone: Good}), removed: NewLabel("", Style{Size: look.SmallSize, Tone: Bad})}
	c.Init(c, func(size fyne.Size) {
		PlaceLeft(c.added, 0, size.Height/2, size.Width)
		PlaceRight(c.removed, size.Width, size.Height/2)
	}, c.added, c.removed)
	return c
}

// Set changes the counts, and reports whether they differ. Their holder must then be refreshed.
func (c *LineCounts) Set(added, removed int) (changed bool) {
	plus, minus := agent.LineCounts(added, removed)
	if plus == c.added.Text && minus == c.removed.Text {
		return false
	}
	c.added.SetText(plus)
	c.removed.SetText(minus)
	c.Least = fyne.NewSize(wholeSize(c.added).Width+wholeSize(c.removed).Width, wholeSize(c.added).Height)
	if plus != "" && minus != "" {
		c.Least.Width += countGap
	}
	c.Refresh()
	return true
}

// Words gives the counts as one text.
func (c *LineCounts) Words() string { return strings.TrimSpace(c.added.Text + " " + c.removed.Text) }

// A Chip is a small outlined button for a Header. It may have an icon, and counts after its text.
type Chip struct {
	Tile
	sign   *Icon
	text   *Label
	counts *LineCounts
}

const chipMargin, chipPadding, chipGap = 5, 10, 6

// NewChip returns a chip.
func NewChip(icon icons.Icon, text string, tapped func()) *Chip {
	c := &Chip{sign: NewIcon(icon, Normal), text: NewLabel(text, Style{Size: look.SmallSize}), counts: NewLineCounts()}
	c.OnTapped, c.sign.Hidden = tapped, icon == ""
	surface, outline := &canvas.Rectangle{}, NewOutline(8)
	c.Init(c, func(size fyne.Size) {
		width, middle := size.Width-chipMargin, size.Height/2
		c.Highlight(surface, false, Frame{0, 0, width, size.Height})
		Place(outline, 0, 0, width, size.Height)
		left := float32(chipPadding)
		if c.sign.Visible() {
			left = PlaceLeft(c.sign, left-2, middle, width) + chipGap - 2
		}
		PlaceLeft(c.text, left, middle, width)
		PlaceRight(c.counts, width-chipPadding, middle)
	}, outline, surface, c.sign, c.text, c.counts)
	c.Annotate = func(n *access.Node) { n.Name, n.Description = text, c.counts.Words() }
	c.measure()
	return c
}

func (c *Chip) measure() {
	c.Least = fyne.NewSize(wholeSize(c.text).Width+2*chipPadding+chipMargin, 26)
	if c.sign.Visible() {
		c.Least.Width += icons.Side + chipGap - 4
	}
	if c.counts.Least.Width > 0 {
		c.Least.Width += c.counts.Least.Width + chipGap
	}
}

// SetCounts is LineCounts.Set.
func (c *Chip) SetCounts(added, removed int) (changed bool) {
	if !c.counts.Set(added, removed) {
		return false
	}
	c.measure()
	c.Refresh()
	return true
}
