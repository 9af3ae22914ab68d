package kit_test

import (
	"slices"
	"testing"

	"fyne.io/fyne/v2"

	"agentdesk/gui/access"
	"agentdesk/gui/kit"
	"agentdesk/gui/kit/kittest"
)

func picks(taken *string, labels ...string) (picks []kit.Pick) {
	for _, label := range labels {
		picks = append(picks, kit.Pick{Label: label, Do: func() { *taken = label }})
	}
	return picks
}

func TestAChoiceOpensOnItsValueAndReportsAnother(t *testing.T) {
	d := kittest.New(t)
	var changes []int
	choice := kit.NewChoice([]string{"Red", "Green", "Blue"}, 1, func(i int) { changes = append(changes, i) })
	openWith(d, kit.NewField("Colour", choice.Button, "").Container)
	d.Press(fyne.KeyReturn)
	d.FocusIs("Green")
	kittest.Audit(t, "menu", d.Window.Canvas())
	d.Press(fyne.KeyHome, fyne.KeyUp, fyne.KeyReturn)
	if at := d.Tree().Focus; at.Role != access.ComboBox || at.Name != "Colour" || at.Value != "Blue" || !slices.Equal(changes, []int{2}) {
		t.Errorf("it reported %v, and the focus is on %+v", changes, at)
	}
}

func TestAKeyThatRepeatsChoosesNothingInADeliberateMenu(t *testing.T) {
	d, chosen := kittest.New(t), false
	choose := func() { chosen = true }
	opener := kit.NewButton("Rule", kit.Outlined, nil)
	opener.OnTapped = func() {
		kit.ShowMenu(opener, kit.MenuItem{Label: "Deny", Do: choose}, kit.MenuItem{Label: "Allow", Do: choose, Deliberate: true})
	}
	openWith(d, opener)
	d.Press(fyne.KeyReturn, fyne.KeyReturn, fyne.KeyEnd, fyne.KeyReturn)
	d.FocusIs("Allow")
	if chosen {
		t.Error("it chose")
	}
}

func TestThePaletteNarrowsAndTellsAReaderWhatEnterTakes(t *testing.T) {
	d, taken := kittest.New(t), ""
	kit.ShowPalette(d.Window.Canvas(), "Command", picks(&taken, "New chat", "Quit", "Chat settings"))
	d.Type("chat")
	d.FocusIs("Command")
	if d.Tree().Find(access.Alert, "Chat settings") == nil || d.Tree().Find(access.ListItem, "Quit") != nil {
		t.Errorf("it shows: %s", d.Text())
	}
	d.Press(fyne.KeyDown)
	d.FocusIs("New chat")
	d.Type("x")
	d.See("Nothing matches.")
	d.Press(fyne.KeyReturn, fyne.KeyBackspace, fyne.KeyDown, fyne.KeyDown, fyne.KeyReturn)
	if taken != "New chat" || d.Window.Canvas().Overlays().Top() != nil {
		t.Errorf("it took %q", taken)
	}
}

func TestAFinderKeepsItsPickAsMoreArrive(t *testing.T) {
	d, taken := kittest.New(t), ""
	under := kit.NewButton("Model", kit.Outlined, nil)
	openWith(d, under)
	finder := kit.ShowFinder(under, "Search", picks(&taken, "b", "c"), &fyne.Container{})
	d.Press(fyne.KeyDown)
	finder.SetPicks(picks(&taken, "a", "b", "c"))
	d.Press(fyne.KeyReturn)
	if taken != "c" {
		t.Errorf("it took %q", taken)
	}
}

func TestAChoiceWithNoSuchLabelHasNoneChosen(t *testing.T) {
	kittest.New(t)
	for _, labels := range [][]string{nil, {"only"}} {
		choice := kit.NewChoice(labels, len(labels), nil)
		if choice.Index != -1 || choice.Text != "Choose" || choice.Disabled() != (labels == nil) {
			t.Errorf("with %q it is at %d, shows %q, and is disabled: %v", labels, choice.Index, choice.Text, choice.Disabled())
		}
	}
}
