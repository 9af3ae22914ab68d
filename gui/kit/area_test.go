package kit_test

import (
	"strings"
	"testing"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/driver/desktop"

	"agentdesk/gui/kit"
	"agentdesk/gui/kit/kittest"
)

func openArea(t *testing.T, text string) (*kittest.Desk, *kit.Area) {
	d, area := kittest.New(t), kit.NewTextArea("", 2)
	area.SetText(text)
	kit.NewModal(d.Window.Canvas(), 400, kit.Column(0, area)).Open()
	d.Window.Canvas().Focus(area)
	return d, area
}

func TestThePointerSelectsAndTheMenuCuts(t *testing.T) {
	d, area := openArea(t, "first line here\nsecond")
	start := &desktop.MouseEvent{Position: fyne.NewPos(12, 15), Button: desktop.MouseButtonPrimary}
	selected := func() string { return area.Buffer().Slice(area.Buffer().Selection()) }
	area.MouseDown(start)
	area.Dragged(&fyne.DragEvent{Position: fyne.NewPos(300, 15)})
	d.Window.Canvas().Unfocus() // as a release outside it does
	area.DragEnd()
	if selected() != "first line here" || !area.Focused() {
		t.Errorf("the drag selected %q, and left the focus with %v", selected(), d.Window.Canvas().Focused())
	}
	area.TappedSecondary(&start.PointEvent)
	d.Click("Cut")
	if cut := fyne.CurrentApp().Clipboard().Content(); area.Text() != "\nsecond" || cut != "first line here" {
		t.Errorf("it cut %q, and left %q", cut, area.Text())
	}
}

func TestAnAreaGrowsInItsDialogAndTakesTheWheelOnlyOnceItOverflows(t *testing.T) {
	_, area := openArea(t, "")
	type scrollable interface {
		fyne.CanvasObject
		fyne.Scrollable
	}
	empty := area.Size().Height
	area.Insert("1\n2\n3\n4")
	if area.Size().Height <= empty || kittest.Within[scrollable](area) != nil {
		t.Errorf("four lines make it %v tall, and none %v", area.Size().Height, empty)
	}
	area.Insert(strings.Repeat("\nmore", 50))
	kittest.Within[scrollable](area)[0].Scrolled(&fyne.ScrollEvent{Scrolled: fyne.Delta{DY: 10_000}})
	area.MouseDown(&desktop.MouseEvent{Position: fyne.NewPos(1, 15), Button: desktop.MouseButtonPrimary})
	if caret := area.Buffer().Caret(); caret != 0 {
		t.Errorf("after scrolling up, a click at the top puts the caret at %d", caret)
	}
}
