//go:build linux

package e2e

import (
	"fmt"
	"image"
	"os/exec"
	"testing"

	"agentdesk/agent/backends/stream/streamtest"
	"agentdesk/gui/access"
	"agentdesk/gui/access/atspi"
)

// drag selects in the transcript. Each move waits for the caret to follow, or Fyne would merge it with the next.
func (w *window) drag(from, to image.Point) {
	w.t.Helper()
	caretReaches := func(at image.Point) {
		w.tree.Await(fmt.Sprint("the caret to reach ", at), func() bool {
			return at.In(w.tree.Find(access.Paragraph, "*", atspi.Focused).Bounds())
		})
	}
	w.point(from)
	w.xdotool("mousedown", "1")
	caretReaches(from)
	w.point(to)
	caretReaches(to)
	w.xdotool("mouseup", "1")
}

// copies repeats an act until another program can paste the wanted text.
func (w *window) copies(want string, act func()) {
	w.t.Helper()
	var pasted []byte
	defer func() {
		if string(pasted) != want {
			w.t.Logf("the clipboard holds %q", pasted)
		}
	}()
	w.insist("the clipboard to hold "+want, act, func() bool {
		pasted, _ = exec.CommandContext(w.t.Context(), "xclip", "-display", w.display, "-selection", "clipboard", "-out").Output()
		return string(pasted) == want
	})
}

func TestSelectAndCopyWhileAnAnswerIsLive(t *testing.T) {
	t.Parallel()
	need(t, "xclip")
	const (
		code   = "total = price * count"
		answer = "Apples are **quite** cheap today.\n\n```python\n" + code + "\n```\n\nPears cost more."
	)
	u := newUser(t)
	server := streamtest.Start(t, streamtest.Options{Agent: func(run *streamtest.Run) {
		run.Token(answer)
		run.Wait(nil)
	}})
	w := u.launch("--agent", server.Address())
	w.send("Compare the prices")
	w.tree.Find(access.Group, "python code")
	pears, cheap := w.see("Pears"), middle(w.see("cheap"))

	clicks := func(count string) func() {
		return func() {
			w.point(cheap)
			w.xdotool("click", "--repeat", count, "--delay", "40", "1")
			w.press("ctrl+c")
		}
	}
	w.copies("cheap", clicks("2"))
	w.copies("Apples are quite cheap today.", clicks("3"))
	w.copies(code, func() { w.clickOn(access.Button, "Copy") })

	prompt := w.tree.Find(access.Message, "You").Bounds()
	w.copies("Compare the prices\n\nApples are quite cheap today.\n\n"+code+"\n\nPears", func() {
		w.drag(middle(prompt), image.Pt(pears.Max.X, middle(pears).Y)) // from the left of its bubble
		w.press("ctrl+c")
	})
	w.copies(answer, func() {
		w.point(cheap)
		w.xdotool("click", "3")
		w.clickOn(access.MenuItem, "Copy message")
	})
}
