//go:build linux

package e2e

import (
	"image"
	"os/exec"
	"testing"

	"agentdesk/agent/backends/stream/streamtest"
)

func (s *screen) drag(from, to image.Point) {
	s.t.Helper()
	s.point(from)
	s.xdotool("mousedown", "1", "sleep", "0.2")
	s.point(from.Add(to).Div(2))
	s.xdotool("sleep", "0.2")
	s.point(to)
	s.xdotool("sleep", "0.2", "mouseup", "1")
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
	pears, cheap := w.see("Pears"), middle(w.see("cheap"))
	button := image.Pt(965, middle(w.see("python")).Y) // the icon at the right end of that line

	clicks := func(count string) func() {
		return func() {
			w.point(cheap)
			w.xdotool("click", "--repeat", count, "--delay", "40", "1")
			w.press("ctrl+c")
		}
	}
	w.copies("cheap", clicks("2"))
	w.copies("Apples are quite cheap today.", clicks("3"))
	w.copies(code, func() { w.click(button) })

	prompt := image.Pt(screenWidth/2, cheap.Y-45) // left of its bubble
	w.copies("Compare the prices\n\nApples are quite cheap today.\n\n"+code+"\n\nPears", func() {
		w.drag(prompt, image.Pt(pears.Max.X, middle(pears).Y))
		w.press("ctrl+c")
	})
	w.copies(answer, func() {
		w.point(cheap)
		w.xdotool("click", "3")
		w.clickOn("Copy message")
	})
}
