package composer

import (
	"path"
	"strings"
	"unicode"

	"fyne.io/fyne/v2"

	"agentdesk/agent/mention"
	"agentdesk/approvals"
	"agentdesk/gui/fuzzy"
	"agentdesk/gui/kit"
	"agentdesk/gui/textedit"
)

// A Command is a line of the list that a slash opens.
type Command struct {
	Name, Hint, Description string
	Source                  string // whose it is
}

// A Project is what is known of the files that can be mentioned.
type Project struct {
	Files   *fuzzy.Index // nil where there are none, and until they have been listed
	Listing bool         // they are being listed for the first time
}

// A completion is the list that is open while a mention or a command is typed.
type completion struct {
	list *kit.PickList
	open bool
	// start is the offset of the @ or the slash.
	start int
	// typed says that a key, and not a paste, is about to change the text.
	typed bool
	// waiting says that the files are not listed yet, and early is an Enter or a Tab that came meanwhile.
	waiting bool
	early   fyne.KeyName
}

// A word is the mention or the command that the caret is at the end of.
type word struct {
	textedit.Range
	command   bool
	query     string
	completed func(name string) string
}

func (c *Composer) wordAtCaret() (w word, ok bool) {
	const longest = 512
	text := c.area.Buffer()
	if !text.Selection().Empty() {
		return w, false
	}
	from := max(0, text.Caret()-longest)
	before := text.Slice(textedit.Range{Start: from, End: text.Caret()})
	if name, ok := strings.CutPrefix(before, "/"); ok && from == 0 && !strings.ContainsFunc(name, unicode.IsSpace) {
		return word{textedit.Range{End: text.Caret()}, true, name, func(name string) string { return "/" + name }}, true
	}
	draft, ok := mention.Typing(before)
	return word{textedit.Range{Start: from + draft.Start, End: text.Caret()}, false, draft.Query, draft.Completed}, ok
}

// openList follows a change of the text. The list opens only for what is typed.
func (c *Composer) openList() {
	l := &c.completion
	w, ok := c.wordAtCaret()
	opens := ok && l.typed
	if opens && (!l.open || l.start != w.Start) {
		c.options.Completing(w.command)
	}
	l.open, l.start, l.typed = opens, w.Start, false
	l.list.Set(nil)
}

// UpdateList fills the open list again, after the files or the commands have changed.
func (c *Composer) UpdateList() {
	l := &c.completion
	w, ok := c.wordAtCaret()
	l.open = l.open && ok && w.Start == l.start
	l.waiting = l.open && !w.command && c.options.Project().Listing
	var picks []kit.Pick
	switch {
	case !l.open:
	case l.waiting:
		picks = []kit.Pick{{Detail: "Listing the project’s files…"}}
	case w.command:
		picks = c.commandPicks(w)
	default:
		picks = c.filePicks(w)
	}
	// A click on the list takes the focus away before it counts.
	shown := picks != nil && c.Visible() && (c.area.Focused() || l.list.Hovered())
	if shown || l.list.Visible() {
		l.list.Set(picks)
		kit.SetVisible(l.list.Box, shown)
		c.options.Resized()
	}
	if key := l.early; key != "" && !l.waiting {
		l.early = ""
		c.typedKey(&fyne.KeyEvent{Name: key})
	}
}

func (c *Composer) filePicks(w word) (picks []kit.Pick) {
	const most = 50
	files := c.options.Project().Files
	if files == nil {
		return nil
	}
	for _, found := range files.Find(w.query, most) {
		folder, _ := path.Split(strings.TrimSuffix(found, "/"))
		picks = append(picks, kit.Pick{Label: approvals.Visible(found[len(folder):]), Detail: approvals.Visible(folder),
			Do: func() { c.complete(w, found) }})
	}
	return picks
}

// commandPicks wants the query at the start of a name or of one of its parts, so that a path such as
// /tmp is not taken for a command.
func (c *Composer) commandPicks(w word) []kit.Pick {
	var exact, leading, others []kit.Pick
	query := strings.ToLower(w.query)
	for _, command := range c.options.Commands() {
		pick := kit.Pick{Label: strings.TrimSpace("/" + command.Name + " " + command.Hint), Detail: command.Description, Hint: command.Source,
			Do: func() { c.complete(w, command.Name) }}
		switch name := strings.ToLower(command.Name); {
		case name == query:
			exact = append(exact, pick)
		case strings.HasPrefix(name, query):
			leading = append(leading, pick)
		case strings.Contains(name, ":"+query) || strings.Contains(name, "-"+query) || strings.Contains(name, "_"+query):
			others = append(others, pick)
		}
	}
	return append(append(exact, leading...), others...)
}

func (c *Composer) complete(w word, name string) {
	if c.area.Buffer().Slice(textedit.Range{Start: w.End, End: w.End + 1}) == " " {
		w.End++
	}
	c.completion.typed = false
	c.area.Replace(w.Range, w.completed(name)+" ")
	kit.CanvasFor(c).Focus(c.area)
}

// listTakes offers a key to the list.
func (c *Composer) listTakes(key fyne.KeyName) bool {
	l := &c.completion
	chooses := (kit.IsEnter(key) || key == fyne.KeyTab) && !kit.Shifted()
	switch {
	case !l.list.Visible():
		return false
	case key == fyne.KeyEscape || key == fyne.KeyTab && !chooses:
		l.open = false
		c.UpdateList()
	case chooses && l.waiting:
		l.early = key
	case chooses:
		l.list.Run()
	default:
		return l.list.Move(key)
	}
	return true
}

// List is the list of completions. It must lie on top of the composer's siblings.
func (c *Composer) List() fyne.CanvasObject { return c.completion.list.Box }

// PlaceList puts the list above or below the composer, whichever has more room in their parent.
func (c *Composer) PlaceList(parent fyne.Size) {
	const gap = 6
	list, at, size := c.completion.list, c.Position(), c.Size()
	if !list.Visible() || !c.Visible() {
		kit.SetVisible(list.Box, false)
		return
	}
	above, below := at.Y-2*gap, parent.Height-at.Y-size.Height-2*gap
	height := min(kit.HeightFor(list.Box, size.Width), max(above, below))
	top := at.Y - gap - height
	if below > above {
		top = at.Y + size.Height + gap
	}
	kit.Place(list.Box, at.X, top, size.Width, height)
}

// UpdateChips finds the mentions in the text again, after the project's files have changed.
func (c *Composer) UpdateChips() { c.area.SetChips(c.chipsIn) }

func (c *Composer) chipsIn(paragraph string) (chips []textedit.Range) {
	listed := func(path string) bool {
		files := c.options.Project().Files
		return files != nil && files.Has(path)
	}
	for _, m := range mention.Find(paragraph, listed) {
		chips = append(chips, textedit.Range{Start: m.Start, End: m.End})
	}
	return chips
}
