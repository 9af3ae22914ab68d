package sidebar

import (
	"slices"
	"testing"

	"fyne.io/fyne/v2"

	"agentdesk/agent"
)

func TestEnterOpensAHitOfTheQueryThatWasTyped(t *testing.T) {
	var (
		answer func()
		opened []string
	)
	entry := shown(t, Options{
		Search: func(typed string, found func([]agent.Hit)) func() {
			answer = func() { found([]agent.Hit{{Conversation: typed}}) }
			return func() {}
		},
		OpenHit: func(hit agent.Hit) { opened = append(opened, hit.Conversation) },
	}).SearchEntry()
	entry.Change("car")
	answer()
	entry.Change("cart")
	entry.TypedKey(&fyne.KeyEvent{Name: fyne.KeyReturn})
	answer()
	if !slices.Equal(opened, []string{"cart"}) {
		t.Errorf("it opened %q", opened)
	}
}
