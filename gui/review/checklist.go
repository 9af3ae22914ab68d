package review

import (
	"fyne.io/fyne/v2"

	"agentdesk/gui/kit"
)

// A choice is one file of a checklist.
type choice struct {
	path, remark  string
	tone          kit.Tone
	ticked, fixed bool
}

// A checklist is any number of files to tick.
type checklist struct {
	kit.Panel
	choices []choice
	changed func()
	rows    kit.Cells[*Row]
	list    *kit.List
}

const choiceHeight, mostChoicesInSight = 28, 10

func newChecklist(choices []choice, changed func()) *checklist {
	c := &checklist{choices: choices, changed: changed}
	c.rows = kit.Cells[*Row]{Count: len(choices), New: NewRow,
		Frame: func(i int, width float32) kit.Frame {
			return kit.Frame{Y: float32(i) * choiceHeight, Width: width, Height: choiceHeight}
		},
		Bind: func(i int, row *Row) {
			row.showChoice(c.choices[i])
			row.OnTapped = func() { c.toggle(i) }
		},
	}
	c.list = kit.NewList("Files", 0, &c.rows)
	c.list.Ticks = true
	outline := kit.NewOutline(8)
	c.Init(c, func(size fyne.Size) {
		outline.Resize(size)
		kit.Place(c.list, 4, 4, size.Width-8, size.Height-8)
		c.list.Reload()
	}, outline, c.list)
	c.Hidden = len(choices) == 0
	return c
}

// HeightFor implements kit.Wrapper.
func (c *checklist) HeightFor(float32) float32 {
	return float32(min(len(c.choices), mostChoicesInSight))*choiceHeight + 8
}

func (c *checklist) toggle(i int) {
	if !c.choices[i].fixed {
		c.choices[i].ticked = !c.choices[i].ticked
		c.list.MoveTo(i)
		c.changed()
	}
}

// paths lists those that are ticked, or those that are not.
func (c *checklist) paths(ticked bool) (paths []string) {
	for _, choice := range c.choices {
		if choice.ticked == ticked {
			paths = append(paths, choice.path)
		}
	}
	return paths
}
