// Package composer is the box in which prompts are written, and the keeper of their drafts.
package composer

import (
	"math"
	"slices"
	"strings"
	"time"

	"fyne.io/fyne/v2"

	"agentdesk/gui/kit"
)

const (
	leastText = 38  // the height of one line, with the entry's padding
	mostText  = 230 // after which the text scrolls
	rimHeight = 50  // all but the text

	doubleClick = 500 * time.Millisecond
)

// Options say what the composer does.
type Options struct {
	Send, Stop func()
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

// A Tool is a small button under the text, such as the choice of a model.
type Tool struct {
	Label string
	Menu  bool // it opens one
	Do    func(button fyne.CanvasObject)
}

// A Composer belongs to the UI thread.
type Composer struct {
	kit.Panel
	options    Options
	entry      *entry
	outline    *kit.Outline
	send, stop *kit.Button
	tray       *fyne.Container
	buttons    [6]*kit.Button
	tools      []Tool
	running    bool
	setting    bool // the change of text is ours
}

// New returns an empty composer.
func New(options Options) *Composer {
	c := &Composer{options: options, outline: kit.NewOutline(14), tray: &fyne.Container{Layout: sideBySide{}}}
	c.entry = newEntry(options, c.Submit)
	c.entry.OnChanged = func(string) { c.changed() }
	// Stop takes the place of Send, so the second half of a double click must not count.
	var sent time.Time
	c.send = kit.NewButton("Send", kit.Primary, func() { sent = time.Now(); c.Submit() })
	c.stop = kit.NewButton("Stop", kit.Outlined, func() {
		if time.Since(sent) > doubleClick {
			options.Stop()
		}
	})
	objects := []fyne.CanvasObject{c.outline, c.tray, c.entry, c.send, c.stop}
	for i := range c.buttons {
		c.buttons[i] = kit.NewButton("", kit.Quiet, func() { c.tools[i].Do(c.buttons[i]) })
		objects = append(objects, c.buttons[i])
	}
	c.Init(c, c.arrange, objects...)
	return c
}

func (c *Composer) arrange(size fyne.Size) {
	kit.Place(c.outline, 0, 0, size.Width, size.Height)
	kit.Place(c.tray, 10, 10, size.Width-20, trayHeight-8)
	kit.Place(c.entry, 5, 4+c.trayHeight(), size.Width-10, size.Height-rimHeight-c.trayHeight())
	kit.SetVisible(c.stop, c.running)
	kit.SetVisible(c.send, !c.running || !c.Empty())
	if c.send.Disabled() != c.Empty() {
		c.send.SetEnabled(!c.Empty())
	}
	middle := size.Height - 27
	right := size.Width - 12
	if c.running {
		right = kit.PlaceRight(c.stop, right, middle) - 8
	}
	right = kit.PlaceRight(c.send, right, middle)
	left := float32(5)
	for i, b := range c.buttons {
		const leastTool, mostTool = 60, 230
		if kit.SetVisible(b, i < len(c.tools) && right-left > leastTool); b.Visible() {
			if tool := c.tools[i]; b.Text != tool.Label {
				b.Text, b.Arrow = tool.Label, tool.Menu
				b.Refresh()
			}
			left = kit.PlaceLeft(b, left, middle, min(right-left-8, mostTool)) + 2
		}
	}
}

// HeightFor is the height that shows the whole text at a width, up to a limit.
func (c *Composer) HeightFor(width float32) float32 {
	c.entry.Resize(fyne.NewSize(width-10, max(leastText, c.entry.Size().Height)))
	return c.wantedHeight()
}

func (c *Composer) wantedHeight() float32 {
	return rimHeight + c.trayHeight() + min(max(float32(math.Ceil(float64(c.entry.textHeight()))), leastText), mostText)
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
	if c.send.Disabled() != c.Empty() {
		c.Refresh()
	}
}

// Submit sends, if there is anything to.
func (c *Composer) Submit() {
	if !c.Empty() {
		c.options.Send()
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

// Set names the agent, says whether it is answering, and gives the tools. It repaints only on a change.
func (c *Composer) Set(agentName string, running bool, tools []Tool) {
	if hint := "Message " + agentName; hint != c.entry.PlaceHolder {
		c.entry.SetPlaceHolder(hint)
	}
	same := running == c.running && slices.EqualFunc(tools, c.tools, func(a, b Tool) bool { return a.Label == b.Label })
	if c.running, c.tools = running, tools; !same {
		c.Refresh()
	}
}

// An Input takes the keyboard.
type Input interface {
	fyne.Focusable
	fyne.Shortcutable
}

// Input is the part of the composer that is typed in.
func (c *Composer) Input() Input { return c.entry }
