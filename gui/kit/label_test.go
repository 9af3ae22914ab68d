package kit_test

import (
	"testing"

	"fyne.io/fyne/v2/test"

	"agentdesk/gui/kit"
)

func TestALabelKeepsItsTextWhenFyneReplacesItsRenderer(t *testing.T) {
	test.NewTempApp(t)
	label := kit.NewLabel("Cost", kit.Style{})
	kit.Place(label, 0, 0, 200, 20)
	if got := label.CreateRenderer().Objects()[0].Size().Width; got < label.FullWidth() {
		t.Errorf("its text is %v wide", got)
	}
}
