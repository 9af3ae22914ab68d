package kit_test

import (
	"slices"
	"strconv"
	"testing"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/driver/desktop"
	"fyne.io/fyne/v2/test"

	"agentdesk/gui/access"
	"agentdesk/gui/icons"
	"agentdesk/gui/kit"
	"agentdesk/gui/kit/kittest"
)

// openWith opens a dialog with the focus on its first control.
func openWith(d *kittest.Desk, objects ...fyne.CanvasObject) *kit.Modal {
	scroll := kit.NewScroll(kit.Column(8, objects...))
	m := kit.NewModal(d.Window.Canvas(), 400, scroll)
	m.Open()
	d.Press(fyne.KeyTab)
	return m
}

func TestWhichKeysPressAButton(t *testing.T) {
	d := kittest.New(t)
	var pressed []string
	button := func(name string) *kit.Button {
		return kit.NewButton(name, kit.Outlined, func() { pressed = append(pressed, name) })
	}
	disabled, deliberate, guarded := button("disabled"), button("deliberate"), button("guarded")
	disabled.Disable()
	deliberate.Deliberate = true
	kit.Guard(guarded)
	openWith(d, button("plain"), disabled, deliberate, guarded, kit.NewIconButton(icons.Plus, "icon", func() { pressed = append(pressed, "icon") }))
	for range 4 {
		d.Press(fyne.KeyReturn)
		d.Type(" x")
		if focused, ok := d.Window.Canvas().Focused().(fyne.Shortcutable); ok {
			focused.TypedShortcut(&desktop.CustomShortcut{KeyName: fyne.KeyY, Modifier: fyne.KeyModifierShortcutDefault | fyne.KeyModifierShift})
		}
		d.Press(fyne.KeyTab)
	}
	test.Tap(disabled)
	if !slices.Equal(pressed, []string{"plain", "plain", "guarded", "icon", "icon"}) {
		t.Errorf("it pressed %q", pressed)
	}
}

func TestDialogsStackAndGiveTheFocusBack(t *testing.T) {
	d, confirmed := kittest.New(t), false
	below := openWith(d, kit.NewButton("Remove", kit.Outlined, func() {
		kit.Confirm(d.Window.Canvas(), "Remove it?", "For good.", "Yes", func() { confirmed = true })
	}))
	for _, key := range []fyne.KeyName{fyne.KeyEscape, fyne.KeyReturn} {
		d.Press(fyne.KeyReturn)
		if tree := d.Tree(); tree.Find(access.Dialog, "Remove it?") == nil || tree.Find(access.Button, "Remove") != nil {
			t.Fatalf("the top dialog says: %s", d.Text())
		}
		d.Press(key)
		d.FocusIs("Remove")
	}
	d.Press(fyne.KeyReturn)
	below.Close()
	if confirmed || d.Window.Canvas().Overlays().Top() != nil {
		t.Errorf("confirmed: %v; the screen says: %s", confirmed, d.Text())
	}
}

func TestOnlyAPassingDialogClosesOnAClickOutside(t *testing.T) {
	for _, passing := range []bool{false, true} {
		m := openWith(kittest.New(t), kit.NewLabel("Hello", kit.Style{}))
		m.Passing = passing
		test.TapAt(m, fyne.NewPos(5, 5))
		if m.IsOpen() == passing {
			t.Errorf("with Passing %v, it is open: %v", passing, m.IsOpen())
		}
	}
}

func TestAPromptReplacesItsTextByTyping(t *testing.T) {
	d, entered := kittest.New(t), ""
	kit.Prompt(d.Window.Canvas(), "Rename it", "old", "Rename", func(text string) { entered = text })
	d.FocusIs("Rename it")
	d.Type("new")
	d.Press(fyne.KeyReturn)
	if entered != "new" {
		t.Errorf("it gave %q", entered)
	}
}

func TestALongDialogScrollsToTheFocusAndByKey(t *testing.T) {
	d := kittest.New(t)
	var rows []fyne.CanvasObject
	for i := range 60 {
		rows = append(rows, kit.NewIconButton(icons.Plus, strconv.Itoa(i), func() {}))
	}
	openWith(d, rows...)
	inSight := func(name string) bool { return !d.Tree().Find(access.Button, name).Is(access.Offscreen) }
	d.Window.Canvas().FocusPrevious()
	if !inSight("59") || inSight("0") {
		t.Error("it has not scrolled to the last control")
	}
	d.Press(fyne.KeyHome)
	if !inSight("0") {
		t.Error("Home has not scrolled to the top")
	}
}

func TestAControlThatHasGoneGetsNoMoreKeys(t *testing.T) {
	d, presses := kittest.New(t), 0
	once, home := kit.NewButton("Once", kit.Outlined, nil), kit.NewButton("Home", kit.Outlined, nil)
	once.OnTapped = func() {
		presses++
		once.Hide()
	}
	openWith(d, once, home).OnFocusLost = func() { d.Window.Canvas().Focus(home) }
	d.Press(fyne.KeyReturn, fyne.KeyReturn)
	d.FocusIs("Home")
	if presses != 1 {
		t.Errorf("it was pressed %d times", presses)
	}
}

func TestAFieldNamesItsControlAndSaysWhatIsWrong(t *testing.T) {
	d := kittest.New(t)
	field := kit.NewField("Age", kit.NewEntry("30"), "In years")
	openWith(d, field.Container)
	if at := d.Tree().Focus; at.Name != "Age" || at.Description != "In years" || at.Is(access.Invalid) {
		t.Errorf("at first it is %+v", at)
	}
	field.SetProblem("Too old")
	if at := d.Tree().Focus; at.Description != "Too old" || !at.Is(access.Invalid) {
		t.Errorf("with a problem it is %+v", at)
	}
}

func TestATipShowsAboveADialog(t *testing.T) {
	d := kittest.New(t)
	openWith(d, kit.NewIconButton(icons.Plus, "A wider rule", func() {}))
	d.See("A wider rule")
}

func TestAControlTakesTheFocusAfterItsRenderersWereDiscarded(t *testing.T) {
	d, entry := kittest.New(t), kit.NewEntry("")
	inner := kit.NewBox(entry, kit.Framed)
	outer := kit.NewBox(kit.Sized(inner, func(float32) float32 { return 40 }), kit.Framed)
	m := kit.NewModal(d.Window.Canvas(), 400, outer)
	m.Open()
	for name, step := range map[string]struct{ hide, show func() }{
		"a dialog opens again": {m.Close, m.Open},
		"a view shows again":   {outer.Hide, func() { kit.SetVisible(outer, true) }},
	} {
		step.hide()
		t.Run("a minute passes", func(t *testing.T) { test.TempWidgetRenderer(t, inner) }) // which discards it at the end
		step.show()
		d.Window.Canvas().Focus(entry)
		if d.Window.Canvas().Focused() != entry {
			t.Errorf("after %s, the entry takes no focus", name)
		}
		d.Window.Canvas().Unfocus()
	}
}
