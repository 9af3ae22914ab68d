package kit

// A Choice shows one of several labels, and opens a menu of them all.
type Choice struct {
	*Button
	Index int // of the chosen label; -1 for none

	labels []string
}

// NewChoice returns a choice. Put its Button in a container. Its changed function may be nil.
func NewChoice(labels []string, index int, changed func(int)) *Choice {
	c := &Choice{Button: NewButton("", Outlined, nil), labels: labels}
	c.Arrow, c.inForm = true, true
	c.Select(index)
	c.SetEnabled(len(labels) > 0)
	c.OnTapped = func() {
		items := make([]MenuItem, len(labels))
		for i, label := range labels {
			items[i] = MenuItem{Label: label, Chosen: i == c.Index, Do: func() {
				c.Select(i)
				if changed != nil {
					changed(i)
				}
			}}
		}
		ShowMenu(c.Button, items...)
	}
	return c
}

// Select shows the label at index, or none if there is no such label. It reports no change.
func (c *Choice) Select(index int) {
	if index < 0 || index >= len(c.labels) {
		c.Index = -1
		c.SetText("Choose")
		return
	}
	c.Index = index
	c.SetText(c.labels[index])
}
