//go:build linux

package atspi_test

import (
	"context"
	"math"
	"slices"
	"strings"
	"testing"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/test"

	"agentdesk/gui/access"
	"agentdesk/gui/access/atspi"
	"agentdesk/gui/access/atspitest"
	"agentdesk/gui/kit"
	"agentdesk/gui/look"
	"agentdesk/gui/pump"
	"agentdesk/gui/transcript"
)

// A desktop is a window of Fyne's test driver on a real accessibility bus. Its UI thread is not the test's.
type desktop struct {
	*atspitest.Bus
	canvas    fyne.Canvas
	pump      *pump.Pump
	publisher *access.Publisher
}

func open(t *testing.T, content func() fyne.CanvasObject) *desktop {
	d := &desktop{Bus: atspitest.Start(t, ""), pump: pump.New(func(update func()) { go update() })}
	t.Setenv("DBUS_SESSION_BUS_ADDRESS", d.Address)
	test.NewTempApp(t).Settings().SetTheme(look.Theme{Variant: "light"})
	window := test.NewTempWindow(t, content())
	window.Resize(fyne.NewSize(600, 400))
	d.canvas, d.publisher = window.Canvas(), access.NewPublisher(window.Canvas(), d.pump, "Test")
	t.Cleanup(func() {
		d.do(func() { d.publisher.SetBridge(nil) })
		d.pump.Close()
	})
	d.pump.Go(func(ctx context.Context) error {
		return atspi.Watch(ctx, func(ctx context.Context, address string) {
			bridge, err := atspi.Connect(ctx, address, "Test", d.publisher.Act)
			if err == nil {
				d.pump.Post(func() {
					d.publisher.SetScreen(1000, 0, true)
					d.publisher.SetBridge(bridge)
				})
				err = bridge.Run()
			}
			if err != nil && ctx.Err() == nil {
				t.Error(err)
			}
		})
	}, nil)
	return d
}

// do changes the window, and publishes it.
func (d *desktop) do(change func()) {
	done := make(chan struct{})
	d.pump.Post(func() {
		change()
		d.publisher.Publish()
		close(done)
	})
	<-done
}

func TestFieldsReportTypingButNoSecret(t *testing.T) {
	var name, key *kit.Area
	d := open(t, func() fyne.CanvasObject {
		name, key = kit.NewEntry(""), kit.NewEntry("")
		key.Secret = true
		return kit.Column(0, kit.NewField("Name", name, "Any will do").Container, kit.NewField("Key", key, "").Container)
	})
	field := d.Find(access.TextField, "Name")
	field.Focus()
	field.SetText("é😀 b")
	d.do(func() { name.TypedKey(&fyne.KeyEvent{Name: fyne.KeyBackspace}) })
	d.Await("the deletion and the caret", func() bool {
		return slices.Contains(d.Events(), "TextChanged delete 3 b") || slices.Contains(d.Events(), "TextChanged insert 0 é😀 ")
	})
	var done bool
	if err := field.Call("Text.SetSelection", int32(0), int32(1), int32(2)).Store(&done); err != nil || !done {
		t.Fatalf("selecting: %v", err)
	}
	d.do(func() { name.Insert("\x00") })
	if got := field.Text(); got != "é\ufffd " || field.Description != "Any will do" || field.Bounds().Min.X < 1000 {
		t.Errorf("%s lies at %v", field, field.Bounds())
	}

	secret := d.Find(access.SecretField, "Key")
	secret.Focus()
	secret.SetText("hunter2")
	d.Await("the masked text", func() bool { return slices.Contains(d.Events(), "TextChanged insert 0 ●●●●●●●") })
	if all := d.Dump() + strings.Join(d.Events(), "\n"); strings.Contains(all, "hunter") {
		t.Errorf("the secret is in:\n%s", all)
	}
}

func TestAnActionDoesOnlyWhatAClickCould(t *testing.T) {
	var button *kit.Button
	var dialog *kit.Modal
	clicks := 0
	d := open(t, func() fyne.CanvasObject {
		button = kit.NewButton("Go", kit.Primary, func() { clicks++ })
		return kit.Column(0, button)
	})
	node := d.Find(access.Button, "Go")
	for _, step := range []struct {
		state  string
		change func()
		acts   bool
	}{
		{"disabled", button.Disable, false},
		{"enabled", button.Enable, true},
		{"covered", func() { dialog = kit.Confirm(d.canvas, "Sure?", "", "Yes", func() {}) }, false},
		{"uncovered", func() { dialog.Close() }, true},
		{"hidden", button.Hide, false},
	} {
		d.do(func() { clicks = 0 })
		d.pump.Post(step.change) // so the reader may not know of it yet
		if step.acts {
			d.do(func() {})
		}
		acted := node.Do(access.Click)
		d.do(func() {
			if acted != step.acts || (clicks == 1) != step.acts {
				t.Errorf("%s, the button acted %d times and said %t", step.state, clicks, acted)
			}
		})
	}
}

func TestAlertsAreAnnouncedOnce(t *testing.T) {
	var problem *kit.Text
	d := open(t, func() fyne.CanvasObject {
		problem = kit.NewText("", kit.Style{Tone: kit.Bad})
		return kit.Column(0, problem)
	})
	d.Find(access.Window, "Test")
	d.do(func() { problem.SetText("No such file") })
	d.Hear("No such file")
	var dialog *kit.Modal
	d.do(func() { dialog = kit.Confirm(d.canvas, "Sure?", "", "Yes", func() {}) })
	d.Await("the dialog's focus", func() bool { return slices.Contains(d.Events(), "StateChanged focused 1") })
	d.do(func() {
		dialog.Close()
		d.publisher.Announce("Done")
	})
	d.Hear("Done")
	if said := d.Announcements(); !slices.Equal(said, []string{"No such file", "Done"}) {
		t.Errorf("announced %q", said)
	}
}

func TestMessagesAreTextWithLinksAndCode(t *testing.T) {
	d := open(t, func() fyne.CanvasObject {
		view := transcript.New()
		view.Display("", transcript.Items{{Text: "Één `go vet` at [the shop](https://example.com/) " + strings.Repeat("word ", 30)}})
		return view
	})
	paragraph := d.Find(access.Paragraph, "")
	const byWord, byLine = uint32(1), uint32(3)
	var piece string
	var start, end int32
	if err := paragraph.Call("Text.GetStringAtOffset", int32(8), byWord).Store(&piece, &start, &end); err != nil || piece != "vet " || start != 7 {
		t.Errorf("the word is %q, from %d: %v", piece, start, err)
	}
	err := paragraph.Call("Text.GetStringAtOffset", int32(8), byLine).Store(&piece, &start, &end)
	if err != nil || !strings.HasPrefix(piece, "Één go vet at the shop word") || len(piece) >= len(paragraph.Text()) {
		t.Errorf("the line is %q: %v", piece, err)
	}
	var attributes map[string]string
	err = paragraph.Call("Text.GetAttributes", int32(8)).Store(&attributes, &start, &end)
	if err != nil || attributes["family-name"] != "monospace" || start != 4 || end != 10 {
		t.Errorf("from %d to %d, the code has %v: %v", start, end, attributes, err)
	}
	var address string
	if err := d.Find(access.Link, "the shop").Call("Hyperlink.GetURI", int32(0)).Store(&address); address != "https://example.com/" {
		t.Errorf("the link leads to %q: %v", address, err)
	}
	for _, offset := range []int32{-5, 1 << 30} {
		for _, method := range []string{"GetTextAtOffset", "GetTextBeforeOffset", "GetTextAfterOffset", "GetStringAtOffset"} {
			if err := paragraph.Call("Text."+method, offset, byWord).Err; err != nil {
				t.Errorf("%s at %d: %v", method, offset, err)
			}
		}
	}
}

func TestNoArgumentOfAClientEndsTheProgram(t *testing.T) {
	var field *kit.Area
	d := open(t, func() fyne.CanvasObject {
		view, secret := transcript.New(), kit.NewEntry("")
		view.Display("", transcript.Items{{Text: "É\x00\xff [l\xc3](https://example.com/) $x^2$\n\n|a|b|\n|-|-|\n|é|2|\n\n```\n\n```"}})
		field, secret.Secret = kit.NewEntry("\xff"), true
		return kit.FlexColumn(0, view, field, secret, view)
	})
	d.Find(access.Link, "*")
	for _, n := range d.Nodes() {
		for _, pair := range [][2]int32{{math.MinInt32, 1}, {2, -1}, {3, 1}, {math.MaxInt32, math.MaxInt32}} {
			i, j := pair[0], pair[1]
			for method, args := range map[string][]any{
				"Text.GetText": {i, j}, "Text.AddSelection": {i, j}, "Text.GetSelection": {i}, "Text.GetAttributes": {i},
				"Text.GetTextAfterOffset": {i, uint32(j)}, "Text.GetRangeExtents": {i, j, uint32(j)}, "Text.GetOffsetAtPoint": {i, j, uint32(j)},
				"EditableText.InsertText": {i, "\né\n", j}, "EditableText.DeleteText": {i, j}, "Hypertext.GetLink": {i},
				"Action.GetName": {i}, "Accessible.GetChildAtIndex": {i}, "Component.GetAccessibleAtPoint": {i, j, uint32(j)},
			} {
				if err := n.Call(method, args...).Err; err != nil {
					t.Fatalf("%s%v on %s: %v", method, args, n, err)
				}
			}
		}
	}
	d.Find(access.TextField, "*").SetText("one\ntwo")
	d.do(func() {
		if field.Text() != "one two" {
			t.Errorf("a field of one line holds %q", field.Text())
		}
	})
}
