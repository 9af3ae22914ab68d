package composer

import "fyne.io/fyne/v2"

// A recall steps through earlier prompts. Its zero value is that of a composer with the user's own text.
type recall struct {
	prompts []string // newest first
	shown   int      // how many steps back the composer is
}

// recalls takes Up in an empty composer, and then Up and Down until the caret moves or the text changes.
func (c *Composer) recalls(key fyne.KeyName) bool {
	text, r := c.area.Buffer(), c.recall
	if key == fyne.KeyUp && text.Len() == 0 {
		r = recall{prompts: c.options.Earlier()}
	}
	switch {
	case r.prompts == nil || text.Caret() != text.Len() || !text.Selection().Empty():
		return false
	case key == fyne.KeyUp:
		r.shown = min(r.shown+1, len(r.prompts))
	case key == fyne.KeyDown:
		r.shown = max(r.shown-1, 0)
	default:
		return false
	}
	prompt := ""
	if r.shown > 0 {
		prompt = r.prompts[r.shown-1]
	}
	c.SetText(prompt)
	c.recall = r
	c.options.Changed()
	return true
}
