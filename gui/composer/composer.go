// Package composer is the box in which prompts are written, and the keeper of their drafts.
package composer

import (
	"math"
	"strings"

	"fyne.io/fyne/v2"

	"agentdesk/gui/kit"
)

const (
	leastText = 36 // the height of one line, with the entry's padding
	roomyText = 56
	mostText  = 230 // after which the text scrolls
	topMargin = 4
	rimHeight = topMargin + toolbarHeight // all but the text
)

// Options say what the composer does.
type Options struct {
	// Send is told whether the prompt is not to wait for a run.
	Send                            func(now bool)
	Stop, Attach, Talk, ShowContext func()
	// Typing is called for each key, and Changed after the user has changed the text.
	Typing, Changed func()
	// Resized is called when the composer wants another height.
	Resized func()
	// Scroll is given the keys that page through the transcript.
	Scroll func(fyne.KeyName)
	// Copy is called for the copy shortcut while nothing is selected in the composer.
	Copy func()
	// EnterSends says whether it does. Otherwise it starts a line.
	EnterSends func() bool
}

// A Composer belongs to the UI thread.
type Composer struct {
	kit.Panel
	options Options
	entry   *entry
	outline *kit.Outline
	tray    *fyne.Container
	toolbar *toolbar
	state   State
	setting bool // the change of text is ours
}

// New returns an empty composer.
func New(options Options) *Composer {
	c := &Composer{options: options, outline: kit.NewOutline(14), tray: &fyne.Container{Layout: sideBySide{}}}
	c.entry = newEntry(options, c.Submit)
	c.entry.OnChanged = func(string) { c.changed() }
	c.toolbar = newToolbar(options, c.submit)
	c.Init(c, c.arrange, c.outline, c.tray, c.entry, c.toolbar)
	return c
}

func (c *Composer) arrange(size fyne.Size) {
	kit.Place(c.outline, 0, 0, size.Width, size.Height)
	kit.Place(c.tray, 10, 10, size.Width-20, trayHeight-8)
	kit.Place(c.entry, 5, topMargin+c.trayHeight(), size.Width-10, size.Height-rimHeight-c.trayHeight())
	kit.Place(c.toolbar, 0, size.Height-toolbarHeight, size.Width, toolbarHeight)
}

// HeightFor is the height that shows the whole text at a width, up to a limit.
func (c *Composer) HeightFor(width float32) float32 {
	c.entry.Resize(fyne.NewSize(width-10, max(leastText, c.entry.Size().Height)))
	return c.wantedHeight()
}

func (c *Composer) wantedHeight() float32 {
	least := float32(leastText)
	if c.state.Roomy {
		least = roomyText
	}
	return rimHeight + c.trayHeight() + min(max(float32(math.Ceil(float64(c.entry.textHeight()))), least), mostText)
}

func (c *Composer) trayHeight() float32 { return float32(min(len(c.tray.Objects), 1) * trayHeight) }

// SetAttachments shows the files that go with the next prompt.
func (c *Composer) SetAttachments(attachments []Attachment) {
	if len(attachments)+len(c.tray.Objects) == 0 {
		return
	}
	c.tray.Objects = nil
	for _, a := range attachments {
		c.tray.Objects = append(c.tray.Objects, newChip(a))
	}
	c.tray.Refresh()
	c.toolbar.set(c.state, c.Empty())
	c.options.Resized()
	c.Refresh()
}

func (c *Composer) changed() {
	if !c.setting {
		c.options.Changed()
	}
	c.entry.Refresh() // it wraps the text only after it has reported the change
	if c.wantedHeight() != c.Size().Height {
		c.options.Resized()
	}
	c.toolbar.set(c.state, c.Empty())
}

// Submit sends, if there is anything to. During a run, the prompt is queued.
func (c *Composer) Submit() { c.submit(false) }

// SubmitNow is Submit for a prompt that is not to wait.
func (c *Composer) SubmitNow() { c.submit(true) }

func (c *Composer) submit(now bool) {
	if !c.Empty() {
		c.options.Send(now)
	}
}

// Empty reports whether there is nothing to send.
func (c *Composer) Empty() bool {
	return strings.TrimSpace(c.entry.Text) == "" && len(c.tray.Objects) == 0
}

// Text is what has been typed and pasted.
func (c *Composer) Text() string { return c.entry.pastes.unfold(c.entry.Text) }

// Insert adds words at the caret, as dictation does.
func (c *Composer) Insert(words string) {
	if before := c.entry.Text[:c.entry.Caret()]; strings.TrimRight(before, " \n") == before && before != "" {
		words = " " + words
	}
	c.entry.paste(words)
}

// SetText replaces the text and puts the caret at its end, without calling Changed.
func (c *Composer) SetText(text string) {
	c.setting = true
	c.entry.SetText(c.entry.pastes.refold(text))
	c.entry.Entry.TypedKey(&fyne.KeyEvent{Name: fyne.KeyPageDown})
	c.setting = false
}

// Set shows the state of the conversation. It repaints only on a change.
func (c *Composer) Set(state State) {
	if state.Placeholder != c.entry.PlaceHolder {
		c.entry.SetPlaceHolder(state.Placeholder)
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
func (c *Composer) Input() Input { return c.entry }
