// Package kittest drives dialogs in Fyne's test driver as a user would: by what is written on
// them. The test's goroutine is the UI thread.
package kittest

import (
	"cmp"
	"image/png"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/test"

	"agentdesk/gui/access"
	"agentdesk/gui/kit"
	"agentdesk/gui/look"
	"agentdesk/gui/pump"
)

const patience = 20 * time.Second

// A Desk is an empty window, with no session bus, and the pump that feeds it.
type Desk struct {
	Window fyne.Window
	Pump   *pump.Pump
	// Frame, if set, runs each time that the desk has caught up with the pump.
	Frame func()

	t       testing.TB
	updates chan func()
}

// New returns a desk that lasts as long as the test.
func New(t testing.TB) *Desk {
	t.Setenv("DBUS_SESSION_BUS_ADDRESS", "unix:path="+filepath.Join(t.TempDir(), "none"))
	test.NewTempApp(t).Settings().SetTheme(look.Theme{Variant: "light"})
	d := &Desk{Window: test.NewTempWindow(t, &fyne.Container{}), t: t, updates: make(chan func(), 1), Frame: func() {}}
	d.Window.Resize(fyne.NewSize(1280, 800))
	d.Pump = pump.New(func(update func()) { d.updates <- update })
	t.Cleanup(d.Pump.Close)
	return d
}

// Until runs the UI thread until a condition holds.
func (d *Desk) Until(what string, holds func() bool) {
	d.t.Helper()
	deadline := time.Now().Add(patience)
	for d.Frame(); !holds(); d.Frame() {
		select {
		case update := <-d.updates:
			update()
		case <-time.After(2 * time.Millisecond):
		}
		if time.Now().After(deadline) {
			d.t.Fatalf("gave up waiting for %s; the screen says: %s", what, d.Text())
		}
	}
}

// All lists the visible objects of one type in the top dialog, or else in the window.
func All[T fyne.CanvasObject](d *Desk) []T {
	return Within[T](cmp.Or(d.Window.Canvas().Overlays().Top(), d.Window.Content()))
}

// Within lists the visible objects of one type in a tree, each before those that it holds.
func Within[T fyne.CanvasObject](tree fyne.CanvasObject) (found []T) {
	var walk func(o fyne.CanvasObject)
	walk = func(o fyne.CanvasObject) {
		if o == nil || !o.Visible() {
			return
		}
		if match, ok := o.(T); ok {
			found = append(found, match)
		}
		var children []fyne.CanvasObject
		switch o := o.(type) {
		case *fyne.Container:
			children = o.Objects
		case fyne.Widget:
			children = test.WidgetRenderer(o).Objects()
		}
		for _, child := range children {
			walk(child)
		}
	}
	walk(tree)
	return found
}

// Text is all that is written on the top dialog, outside transcript panes.
func (d *Desk) Text() string {
	return strings.Join(Texts(cmp.Or(d.Window.Canvas().Overlays().Top(), d.Window.Content())), " ")
}

// Texts lists what is written in a tree, outside transcript panes.
func Texts(tree fyne.CanvasObject) (texts []string) {
	for _, o := range Within[fyne.Widget](tree) {
		switch o := o.(type) {
		case *kit.Label:
			texts = append(texts, o.Text)
		case *kit.Text:
			texts = append(texts, o.Lines()...)
		case *kit.Badge:
			texts = append(texts, o.Text)
		case *kit.Button:
			texts = append(texts, strings.TrimSpace(o.Text+" "+o.Hint))
		case *kit.Area:
			if !o.Secret {
				texts = append(texts, o.Text())
			}
		}
	}
	return slices.DeleteFunc(texts, func(text string) bool { return text == "" })
}

// See waits for a phrase.
func (d *Desk) See(phrase string) {
	d.t.Helper()
	d.Until(phrase, func() bool { return strings.Contains(d.Text(), phrase) })
}

// Button is the first with this label, or nil.
func (d *Desk) Button(label string) *kit.Button {
	buttons := All[*kit.Button](d)
	if i := slices.IndexFunc(buttons, func(b *kit.Button) bool { return b.Text == label }); i >= 0 {
		return buttons[i]
	}
	return nil
}

// Click waits for each button in turn, and clicks it.
func (d *Desk) Click(labels ...string) {
	d.t.Helper()
	for _, label := range labels {
		d.Until("the button "+label, func() bool { return d.Button(label) != nil })
		test.Tap(d.Button(label))
	}
}

// Tick toggles the check box whose label starts so.
func (d *Desk) Tick(label string) {
	d.t.Helper()
	for _, box := range All[*kit.Check](d) {
		if strings.HasPrefix(box.Text, label) {
			box.SetChecked(!box.Checked)
			return
		}
	}
	d.t.Fatalf("no check box %q in: %s", label, d.Text())
}

// Type sends characters where a real window would: to the focus, or else to the canvas.
func (d *Desk) Type(text string) {
	for _, r := range text {
		if c := d.Window.Canvas(); c.Focused() != nil {
			c.Focused().TypedRune(r)
		} else if c.OnTypedRune() != nil {
			c.OnTypedRune()(r)
		}
	}
}

// Press is Type for keys.
func (d *Desk) Press(keys ...fyne.KeyName) { Press(d.Window.Canvas(), keys...) }

// Press sends keys where a real window would.
func Press(c fyne.Canvas, keys ...fyne.KeyName) {
	for _, name := range keys {
		switch key := (&fyne.KeyEvent{Name: name}); {
		case name == fyne.KeyTab:
			c.FocusNext()
		case c.Focused() != nil:
			c.Focused().TypedKey(key)
		case c.OnTypedKey() != nil:
			c.OnTypedKey()(key)
		}
	}
}

// Fits checks that the top dialog's buttons, other than those that scroll, lie inside the
// smallest window, and audits it. With AGENTDESK_SCREENSHOTS set to a folder, it saves pictures there.
func (d *Desk) Fits(name string, buttons ...string) {
	d.t.Helper()
	small, large := fyne.NewSize(640, 480), d.Window.Canvas().Size()
	d.Window.Resize(small)
	for _, label := range buttons {
		b := d.Button(label)
		if b == nil {
			d.t.Fatalf("no button %q in: %s", label, d.Text())
		}
		at := fyne.CurrentApp().Driver().AbsolutePositionForObject(b)
		if end := at.Add(b.Size()); at.X < 0 || at.Y < 0 || end.X > small.Width || end.Y > small.Height {
			d.t.Errorf("%q lies from %v to %v", label, at, end)
		}
	}
	Audit(d.t, name, d.Window.Canvas())
	d.photograph(name+"-small", "dark")
	d.Window.Resize(large)
	d.photograph(name, "light")
}

func (d *Desk) photograph(name, variant string) {
	folder := os.Getenv("AGENTDESK_SCREENSHOTS")
	if folder == "" {
		return
	}
	fyne.CurrentApp().Settings().SetTheme(look.Theme{Variant: variant})
	d.Window.Canvas().Capture() // panes learn their scale from the first painting
	file, err := os.Create(filepath.Join(folder, name+".png"))
	if err != nil {
		d.t.Fatal(err)
	}
	defer file.Close()
	if err := png.Encode(file, d.Window.Canvas().Capture()); err != nil {
		d.t.Fatal(err)
	}
}

// Tree is what a screen reader is told now.
func (d *Desk) Tree() *access.Tree { return new(access.Builder).Build(d.Window.Canvas(), "") }

// FocusIs fails the test unless a screen reader would be on a node of that name.
func (d *Desk) FocusIs(name string) {
	d.t.Helper()
	if got := d.Tree().Focus; got == nil || got.Name != name {
		d.t.Fatalf("the focus is on %+v, want %q", got, name)
	}
}
