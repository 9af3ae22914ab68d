package commands

import (
	"slices"
	"strings"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/canvas"

	"agentdesk/gui/kit"
	"agentdesk/storage/words"
)

const paletteWidth, paletteHeight, choiceHeight = 540, 396, 33

// A choice is a line of the palette.
type choice struct {
	Command
	menu string
}

type palette struct {
	modal   *kit.Modal
	list    *kit.List
	rows    kit.Cells[*choiceRow]
	none    *kit.Label
	all     []choice
	matches []choice
	current int
}

// ShowPalette opens a list of the commands that apply now, which typing narrows.
func (t Table) ShowPalette(c fyne.Canvas) *kit.Modal {
	p := &palette{none: kit.NewLabel("Nothing matches.", kit.Style{Tone: kit.Muted, Align: fyne.TextAlignCenter})}
	for menu, command := range t.All() {
		if command.offered() {
			p.all = append(p.all, choice{command, menu})
		}
	}
	p.rows = kit.Cells[*choiceRow]{
		Frame: func(i int, width float32) kit.Frame {
			return kit.Frame{Y: float32(i) * choiceHeight, Width: width, Height: choiceHeight}
		},
		New:  func() *choiceRow { return newChoiceRow(p.run) },
		Bind: func(i int, row *choiceRow) { row.set(i, p.matches[i], i == p.current) },
	}
	p.list = kit.NewList(0, &p.rows)
	entry := kit.NewEntry("Type a command, or a conversation’s title")
	entry.OnChanged, entry.OnKey = p.narrow, p.typedKey
	body := kit.Sized(kit.Either(p.list, p.none), func(float32) float32 { return choiceHeight })
	p.modal = kit.NewBareModal(c, paletteWidth, kit.Inset(10, 10, 10, 10, kit.FlexColumn(8, body, entry, body)))
	p.modal.Height, p.modal.Passing = paletteHeight, true
	p.modal.Open()
	p.narrow("")
	c.Focus(entry)
	return p.modal
}

// narrow lists the choices that have every typed word, those that start with them first.
func (p *palette) narrow(typed string) {
	var leading, others []choice
	query := words.Parse(typed)
	for _, c := range p.all {
		switch from, _, found := query.Match(c.Label + " " + c.menu); {
		case strings.TrimSpace(typed) == "" || found && from == 0:
			leading = append(leading, c)
		case found:
			others = append(others, c)
		}
	}
	p.matches = slices.Concat(leading, others)
	p.rows.Count = len(p.matches)
	kit.SetVisible(p.none, len(p.matches) == 0)
	p.moveTo(0)
}

func (p *palette) moveTo(i int) {
	p.current = max(0, min(i, len(p.matches)-1))
	p.list.Reload()
	p.list.Reveal(p.rows.Frame(p.current, 0))
}

func (p *palette) typedKey(key *fyne.KeyEvent) bool {
	if key.Name == fyne.KeyReturn || key.Name == fyne.KeyEnter {
		p.run(p.current)
		return true
	}
	step := kit.Step(key.Name)
	if step != 0 {
		p.moveTo(p.current + step)
	}
	return step != 0
}

func (p *palette) run(i int) {
	if i < len(p.matches) {
		p.modal.Close()
		p.matches[i].Do()
	}
}

type choiceRow struct {
	kit.Tile
	index             int
	chosen            bool
	label, menu, keys *kit.Label
}

func newChoiceRow(run func(int)) *choiceRow {
	r := &choiceRow{label: kit.NewLabel("", kit.Style{}), menu: kit.NewLabel("", kit.Small()), keys: kit.NewLabel("", kit.Small())}
	r.OnTapped = func() { run(r.index) }
	surface := &canvas.Rectangle{}
	r.Init(r, func(size fyne.Size) {
		const margin = 10
		middle := size.Height / 2
		r.Highlight(surface, r.chosen, kit.Frame{Width: size.Width, Height: size.Height})
		right := kit.PlaceRight(r.keys, size.Width-margin-4, middle) - margin
		left := kit.PlaceLeft(r.label, margin, middle, right-2*margin-r.menu.MinSize().Width) + margin
		kit.PlaceLeft(r.menu, left, middle+1, right-left)
	}, surface, r.label, r.menu, r.keys)
	return r
}

func (r *choiceRow) set(index int, c choice, chosen bool) {
	r.index, r.chosen = index, chosen
	r.label.SetText(c.Label)
	r.menu.SetText(c.menu)
	r.keys.SetText(c.hint())
	r.Refresh()
}
