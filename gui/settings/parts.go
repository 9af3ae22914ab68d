package settings

import (
	"context"
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"

	"fyne.io/fyne/v2"

	"agentdesk/approvals"
	"agentdesk/gui/access"
	"agentdesk/gui/kit"
)

const (
	gutter = 14 // right of what scrolls, for its bar
	// listPage is how many rows a list adds at a time.
	listPage = 40
	// testTimeout allows for a program that has to be downloaded before it starts.
	testTimeout = 90 * time.Second
)

func scrolling(content fyne.CanvasObject) *kit.Scroll {
	return kit.NewScroll(kit.Inset(0, gutter, 2, 0, content))
}

// card is a row of a list: a title and lines of detail, with controls on the right.
func card(title *kit.Text, details []*kit.Text, controls ...fyne.CanvasObject) fyne.CanvasObject {
	title.MaxLines = 2
	text := kit.Column(2, title)
	for _, detail := range details {
		detail.MaxLines = 4
		text.Objects = append(text.Objects, detail)
	}
	box := kit.NewBox(kit.Inset(9, 10, 9, 12, kit.Buttons(text, controls...)), kit.Framed)
	box.Annotate = access.As(access.Group, title.Text)
	return box
}

func strong(text string) *kit.Text {
	return kit.NewText(approvals.Visible(text), kit.Style{Bold: true})
}

func small(parts ...string) *kit.Text {
	return kit.NewText(approvals.Visible(strings.Join(parts, " · ")), kit.Small())
}

// switchOn is the button of something that was merged from elsewhere. It shows only while that is off.
func (d *Dialog) switchOn(off bool, turnOn func(context.Context) error) *kit.Button {
	b := kit.NewButton("Switch on", kit.Primary, func() { d.change(turnOn, d.complain) })
	b.Hidden = !off
	return b
}

// list holds cards, or says that there are none.
func list(cards []fyne.CanvasObject, none string) *fyne.Container {
	if len(cards) == 0 {
		return kit.Inset(40, 24, 0, 24, kit.NewText(none, kit.Style{Tone: kit.Muted, Align: fyne.TextAlignCenter}))
	}
	return kit.Column(8, cards...)
}

// leftAligned keeps controls at their own width.
func leftAligned(controls ...fyne.CanvasObject) *fyne.Container { return kit.Row(8, nil, controls...) }

// showOutcome shows err, or else how something went well. Either may quote an agent.
func showOutcome(status *kit.Text, success string, err error) {
	if err != nil {
		status.Set(approvals.Visible(kit.Sentence(err)), kit.Bad)
	} else {
		status.Set(approvals.Visible(success), kit.Good)
	}
}

// try runs a connection test, and shows how it goes in status.
// It passes on the outcome, unless it was cancelled.
func (d *Dialog) try(status *kit.Text, fit func(), test func(context.Context) (string, error), then func(error)) (cancel func()) {
	var found string
	cancelled := false
	status.Set("Testing…", kit.Muted)
	fit()
	stop := d.opts.Pump.Go(func(ctx context.Context) (err error) {
		ctx, stop := context.WithTimeout(ctx, testTimeout)
		defer stop()
		if found, err = test(ctx); err != nil && ctx.Err() != nil {
			return fmt.Errorf("No answer came within %.0f seconds.", testTimeout.Seconds())
		}
		return err
	}, func(err error) {
		if !cancelled {
			showOutcome(status, found, err)
			then(err)
			fit()
		}
	})
	return func() {
		cancelled = true
		stop()
	}
}

// A form is a modal with fields that can be tested and then saved.
type form struct {
	dialog   *Dialog
	modal    *kit.Modal
	fields   *fyne.Container
	status   *kit.Text
	save     *kit.Button
	stopTest func()
}

func newForm(d *Dialog, title string, test, save func()) *form {
	f := &form{dialog: d, fields: kit.Column(14), status: kit.NewText("", kit.Style{}), stopTest: func() {}}
	f.status.MaxLines, f.status.Announced = 5, true
	f.save = kit.NewButton("Save", kit.Primary, save)
	scroll := scrolling(f.fields)
	tester := kit.NewButton("Test connection", kit.Outlined, test)
	tester.Hidden = test == nil
	footer := kit.Buttons(leftAligned(tester),
		kit.NewButton("Cancel", kit.Outlined, func() { f.modal.Close() }), f.save)
	f.modal = kit.NewBareModal(d.canvas(), 620, kit.Inset(20, 22-gutter, 20, 22, kit.FlexColumn(14, scroll,
		kit.NewShrinkingLabel(title, kit.Heading()), scroll, kit.Inset(0, gutter, 0, 0, kit.Column(10, f.status, footer)))))
	f.modal.OnClosed = func() { f.stopTest() }
	return f
}

func (f *form) complain(err error) {
	f.stopTest()
	showOutcome(f.status, "", err)
	f.modal.Fit()
}

func (f *form) test(test func(context.Context) (string, error)) { f.testThen(test, func(error) {}) }

func (f *form) testThen(test func(context.Context) (string, error), then func(error)) {
	f.stopTest()
	f.stopTest = f.dialog.try(f.status, f.modal.Fit, test, then)
}

// store saves what the form holds. The form stays, as it was filled in, if that fails.
func (f *form) store(save func(context.Context) error, saved func()) {
	f.storeOr(save, saved, f.complain)
}

func (f *form) storeOr(save func(context.Context) error, saved func(), failed func(error)) {
	f.save.Disable()
	f.dialog.change(save, func(err error) {
		f.save.Enable()
		if err != nil {
			failed(err)
			return
		}
		f.modal.Close()
		saved()
	})
}

func entryWith(text, placeholder string) *kit.Area {
	e := kit.NewEntry(placeholder)
	e.SetText(text)
	return e
}

// amountEntry takes US dollars. Empty stands for zero.
func amountEntry(usd float64, placeholder string) *kit.Area {
	if usd == 0 {
		return kit.NewEntry(placeholder)
	}
	return entryWith(strconv.FormatFloat(usd, 'f', -1, 64), placeholder)
}

func parseAmount(typed string) (float64, error) {
	typed = strings.TrimSpace(typed)
	if typed == "" {
		return 0, nil
	}
	usd, err := strconv.ParseFloat(strings.TrimPrefix(typed, "$"), 64)
	if err != nil || !(usd >= 0) || math.IsInf(usd, 0) {
		return 0, errors.New(strconv.Quote(typed) + " is not an amount of dollars such as 0.50.")
	}
	return usd, nil
}
