package gui

import (
	"errors"
	"slices"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/canvas"

	"agentdesk/agent/controller"
	"agentdesk/gui/kit"
	"agentdesk/gui/look"
)

// An olderHost is the trouble that the host of an older version still has runs.
type olderHost interface {
	error
	Stop() error
}

// A banner shows, until it passes or is dismissed, that something is wrong with the host, the store
// or the settings, or that a command has to wait.
type banner struct {
	kit.Panel
	row           *fyne.Container
	text          *kit.Text
	stop, dismiss *kit.Button
	resized       func()

	warning   string // from the launch
	overview  controller.Overview
	dismissed []string
	waiting   bool // what it shows is no failure
}

func newBanner(warning error, stop func(olderHost), resized func()) *banner {
	b := &banner{text: kit.NewText("", kit.Style{}), resized: resized}
	if warning != nil {
		b.warning = kit.Sentence(warning)
	}
	b.text.MaxLines, b.Hidden = 4, true
	b.text.Announced = true
	b.dismiss = kit.NewButton("Dismiss", kit.Quiet, func() {
		b.dismissed = append(b.dismissed, b.text.Text)
		b.set(b.overview)
	})
	b.stop = kit.NewButton("Stop it now", kit.Outlined, func() {
		if older, ok := errors.AsType[olderHost](b.overview.Trouble); ok {
			stop(older)
		}
	})
	b.row = kit.Inset(8, 12, 8, 20, kit.Row(12, b.text, b.text, b.stop, b.dismiss))
	surface := &canvas.Rectangle{}
	b.Init(b, func(size fyne.Size) {
		fill := look.Current().BadFill
		if b.waiting {
			fill = look.Current().WaitingFill
		}
		kit.Fill(surface, fill, kit.Frame{Width: size.Width, Height: size.Height})
		b.row.Resize(size)
	}, surface, b.row)
	return b
}

func (b *banner) heightFor(width float32) float32 {
	if b.Hidden {
		return 0
	}
	return kit.HeightFor(b.row, width)
}

func (b *banner) set(o controller.Overview) {
	b.overview = o
	var trouble string
	if o.Trouble != nil {
		trouble = kit.Sentence(o.Trouble)
	}
	failures := []string{trouble, o.Repair, b.warning}
	// One that has passed is news again if it comes back.
	b.dismissed = slices.DeleteFunc(b.dismissed, func(text string) bool { return !slices.Contains(failures, text) })
	failures = slices.DeleteFunc(failures, func(text string) bool { return text == "" || slices.Contains(b.dismissed, text) })

	_, older := errors.AsType[olderHost](o.Trouble)
	text, tone := "", kit.Normal
	switch {
	case older:
		text = trouble + ". Wait here until it has finished, or stop it and keep what it has written."
	case o.Delay != "":
		text = "Waiting for " + o.Delay + "…"
	case len(failures) > 0:
		text, tone = failures[0], kit.Bad
	}
	if text == b.text.Text {
		return
	}
	b.waiting = tone != kit.Bad
	b.text.Set(text, tone)
	kit.SetVisible(b.stop, older)
	kit.SetVisible(b.dismiss, !b.waiting)
	kit.SetVisible(b, text != "")
	b.resized()
	b.Refresh()
}
