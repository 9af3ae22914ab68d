//go:build linux

package e2e

import (
	"fmt"
	"testing"

	"agentdesk/agent/backends/novu/novutest"
	"agentdesk/gui/access"
)

func TestACardAnswersTheAgent(t *testing.T) {
	t.Parallel()
	type fields = novutest.Fields
	u := newUser(t)
	server := novutest.Start(t, novutest.Options{Agent: func(r *novutest.Run) {
		r.Send(fields{"type": "message", "role": "assistant", "messageId": "card", "content": fields{"card": fields{
			"type": "card", "title": "Your refund", "children": []fields{
				{"type": "actions", "children": []fields{{"type": "button", "id": "receipt", "label": "Email receipt"}}},
			}}}})
		r.Text("You pressed ", r.Action().ActionID)
	}})
	w := u.launch("--agent", server.Address())
	w.send("Give it back")
	w.see("Your refund")
	w.clickOn(access.Button, "Email receipt")
	w.see("You pressed receipt")
}

func TestScrollingUpFetchesAServersOlderPages(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	server := novutest.Start(t, novutest.Options{PageSize: 20})
	chat := server.NewChat("Long ago")
	for i := range 60 {
		chat.Say("assistant", fmt.Sprint("m", i), fmt.Sprint("Message ", i))
	}
	w := u.launch("--agent", server.Address())
	w.command("conversations on the server")
	w.clickOn(access.MenuItem, "Long ago")
	w.see("Message 59")
	w.tree.Await("the first message", func() bool {
		w.press("Prior", "Prior")
		return w.tree.Locate("Message 0") != nil
	})
	w.see("Message 0")
}
