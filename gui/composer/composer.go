// Package composer is the box in which prompts are written, and the keeper of their drafts.
package composer

import (
	"strings"

	"fyne.io/fyne/v2"

	"agentdesk/gui/access"
	"agentdesk/gui/clipboard"
	"agentdesk/gui/kit"
	"agentdesk/gui/textedit"
)

const (
	mostRows       = 10 // after which the text scrolls
	topMargin      = 4
	sideMargin     = 5
	mentionsMargin = 14
	rimHeight      = topMargin + toolbarHeight // all but the text and the tray
)

// Options say what the composer does.
type Options struct {
	// Send is told whether the prompt is not to wait for a run.
	Send                            func(now bool)
	Stop, Attach, Talk, ShowContext func()
	// Typing is called for each key, and Changed after the user has changed the text.
	Typing, Changed func()
	// Replaced, if set, is called after SetText.
	Replaced func()
	// Pasted, if set, is given the text that a paste has put in.
	Pasted func(text string)
	// Resized is called when the composer wants another height.
	Resized func()
	// Scroll is given the keys that page through the transcript.
	Scroll func(fyne.KeyName)
	// Copy is called for the copy shortcut while nothing is selected in the composer.
	Copy func()
	// EnterSends says whether it does. Otherwise it starts a line.
	EnterSends func() bool

	// Earlier lists the prompts that Up recalls, newest first.
	Earlier func() []string
	// PasteFiles is to attach the files or the picture on the clipboard. If there are any, it calls found.
	PasteFiles func(found func())
	// Project and Commands are asked for each key, so they answer from memory. Completing is called as
	// the list of either opens. Call UpdateList and UpdateChips when they have more to tell.
	Project    func() Project
	Commands   func() []Command
	Completing func(commands bool)
}

// A Composer belongs to the UI thread.
type Composer struct {
	kit.Panel
	options    Options
	area       *kit.Area
	outline    *kit.Outline
	tray       tray
	mentions   *kit.Text
	toolbar    *toolbar
	state      State
	completion completion
	recall     recall
	edits      int // counts the changes of the text
}

// New returns an empty composer.
func New(options Options) *Composer {
	c := &Composer{options: options, outline: kit.NewOutline(14), tray: newTray(), mentions: kit.NewText("", kit.Small()), area: kit.NewTextArea("", 1)}
	c.completion.list = kit.NewPickList()
	c.completion.list.Hide()
	c.area.SetChips(c.chipsIn)
	a := c.area
	a.Bare, a.MaxRows, a.WantsTab = true, mostRows, c.completion.list.Visible
	a.OnChanged, a.OnCaret, a.OnResized = c.changed, c.UpdateList, options.Resized
	a.Annotate = access.Named("Message")
	a.OnKey, a.OnShortcut = c.typedKey, c.typedShortcut
	a.OnTyping = func() {
		c.completion.typed, c.completion.early = true, ""
		options.Typing()
	}
	c.toolbar = newToolbar(options, c.Send)
	c.Init(c, c.arrange, c.outline, c.tray.Container, c.area, c.mentions, c.toolbar)
	return c
}

func (c *Composer) arrange(size fyne.Size) {
	tray, mentions := c.tray.heightFor(size.Width), c.mentions.HeightFor(size.Width-2*mentionsMargin)
	kit.Place(c.outline, 0, 0, size.Width, size.Height)
	kit.Place(c.tray.Container, trayMargin, trayMargin, size.Width-2*trayMargin, tray)
	kit.Place(c.area, sideMargin, topMargin+tray, size.Width-2*sideMargin, size.Height-rimHeight-tray-mentions)
	kit.Place(c.mentions, mentionsMargin, size.Height-toolbarHeight-mentions, size.Width-2*mentionsMargin, mentions)
	kit.Place(c.toolbar, 0, size.Height-toolbarHeight, size.Width, toolbarHeight)
}

// HeightFor is the height that shows the whole text at a width, up to a limit.
func (c *Composer) HeightFor(width float32) float32 {
	return rimHeight + c.tray.heightFor(width) + c.area.HeightFor(width-2*sideMargin) + c.mentions.HeightFor(width-2*mentionsMargin)
}

// SetMentions shows above Send which files the text mentions.
func (c *Composer) SetMentions(line string) {
	if line != c.mentions.Text {
		c.mentions.SetText(line)
		c.options.Resized()
		c.Refresh()
	}
}

// SetAttachments shows the files that go with the next prompt.
func (c *Composer) SetAttachments(attachments []Attachment) {
	if len(attachments)+len(c.tray.Objects) == 0 {
		return
	}
	c.tray.set(attachments)
	c.toolbar.set(c.state, c.Empty())
	c.options.Resized()
	c.Refresh()
}

func (c *Composer) changed() {
	c.edits++
	c.recall = recall{}
	c.options.Changed()
	c.openList()
	c.toolbar.set(c.state, c.Empty())
}

func (c *Composer) typedKey(key *fyne.KeyEvent) bool {
	switch {
	case c.listTakes(key.Name) || !kit.Shifted() && c.recalls(key.Name):
	case key.Name == fyne.KeyPageUp || key.Name == fyne.KeyPageDown:
		c.options.Scroll(key.Name)
	case kit.IsEnter(key.Name) && !kit.Shifted() && c.options.EnterSends():
		c.Submit()
	default:
		return false
	}
	return true
}

func (c *Composer) typedShortcut(shortcut fyne.Shortcut) bool {
	c.completion.typed = false
	switch s := shortcut.(type) {
	case *fyne.ShortcutPaste:
		c.paste(s.Clipboard.Content())
		return true
	case *fyne.ShortcutCopy:
		if c.area.Buffer().Selection().Empty() {
			c.options.Copy()
			return true
		}
	}
	return false
}

// paste inserts text at once, so that it keeps its place among the keys. A file manager also offers the
// paths of its files as text, and those are taken out again when the files are found.
func (c *Composer) paste(text string) {
	if !clipboard.IsText(text) {
		c.options.PasteFiles(func() {})
		return
	}
	c.area.Insert(text)
	if c.options.Pasted != nil {
		c.options.Pasted(text)
	}
	if edits := c.edits; clipboard.MayNameFiles(text) {
		c.options.PasteFiles(func() {
			if c.edits == edits {
				c.area.Undo()
			}
		})
	}
}

// Submit sends, if there is anything to. During a run, the prompt is queued.
func (c *Composer) Submit() { c.Send(false) }

// SubmitNow is Submit for a prompt that is not to wait.
func (c *Composer) SubmitNow() { c.Send(true) }

// Send is SubmitNow if now is set, and otherwise Submit.
func (c *Composer) Send(now bool) {
	if !c.Empty() {
		c.options.Send(now)
	}
}

// Empty reports whether there is nothing to send.
func (c *Composer) Empty() bool { return c.area.Buffer().Blank() && len(c.tray.Objects) == 0 }

// Text is what has been typed and pasted.
func (c *Composer) Text() string { return c.area.Text() }

// Insert adds words at the caret, as dictation does.
func (c *Composer) Insert(words string) {
	at := c.area.Buffer().Selection().Start
	if before := c.area.Buffer().Slice(textedit.Range{Start: at - 1, End: at}); strings.TrimSpace(before) != "" {
		words = " " + words
	}
	c.completion.typed = false
	c.area.Insert(words)
}

// Rewrite replaces the text as the user could have, so that it can be undone.
func (c *Composer) Rewrite(text string) {
	c.completion.typed = false
	c.area.Replace(textedit.Range{End: c.area.Buffer().Len()}, text)
}

// SetText replaces the text and puts the caret at its end, without calling Changed.
func (c *Composer) SetText(text string) {
	c.edits++
	c.recall, c.completion.open, c.completion.early = recall{}, false, ""
	c.area.SetText(text)
	c.toolbar.set(c.state, c.Empty())
	if c.options.Replaced != nil {
		c.options.Replaced()
	}
}

// Set shows the state of the conversation. It repaints only on a change.
func (c *Composer) Set(state State) {
	rows := 1
	if state.Roomy {
		rows = 2
	}
	if state.Placeholder != c.area.Placeholder || rows != c.area.MinRows {
		c.area.Placeholder, c.area.MinRows = state.Placeholder, rows
		c.area.Refresh()
	}
	c.state = state
	c.toolbar.set(state, c.Empty())
}

// An Input takes the keyboard.
type Input interface {
	fyne.Focusable
	fyne.Shortcutable
}

// Input is the part of the composer that is typed in.
func (c *Composer) Input() Input { return c.area }
