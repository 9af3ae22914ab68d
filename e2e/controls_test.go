//go:build linux

package e2e

import (
	"fmt"
	"image"
	"slices"
	"strings"

	"agentdesk/gui/access"
	"agentdesk/gui/access/atspi"
	"agentdesk/gui/access/atspitest"
)

// These methods find things through the window's accessibility tree, and act with the real pointer and keys.

// see waits until the tree shows a phrase and the screen has ink there, and says where that is.
func (w *window) see(phrase string) (box image.Rectangle) {
	w.t.Helper()
	w.tree.Await(fmt.Sprintf("%q to be painted", phrase), func() bool {
		boxes := w.tree.Locate(phrase)
		i := slices.IndexFunc(boxes, w.hasInk)
		if i >= 0 {
			box = boxes[i]
		}
		return i >= 0
	})
	return box
}

// seeRow waits for a row of a list whose smaller print has a phrase.
func (w *window) seeRow(phrase string) {
	w.t.Helper()
	w.tree.Await(fmt.Sprintf("a row with %q", phrase), func() bool {
		return slices.ContainsFunc(w.tree.All(access.ListItem, "*"), func(row *atspitest.Node) bool {
			return strings.Contains(row.Description, phrase) && w.hasInk(row.Bounds())
		})
	})
}

// seeNo waits until a phrase has left the screen.
func (w *window) seeNo(phrase string) {
	w.t.Helper()
	w.tree.Await(fmt.Sprintf("%q to leave the screen", phrase), func() bool { return len(w.tree.Locate(phrase)) == 0 })
	if !w.running() {
		w.t.Fatal("the program has ended")
	}
}

// ready waits until a control is on screen and takes input, which a request's buttons do not at first.
// In its name, * stands for any text.
func (w *window) ready(role access.Role, name string) *atspitest.Node {
	w.t.Helper()
	return w.tree.Find(role, name, atspi.Showing, atspi.Enabled)
}

// clickOn clicks the middle of a control, once it is ready.
func (w *window) clickOn(role access.Role, name string) {
	w.t.Helper()
	var box image.Rectangle
	w.tree.Await(fmt.Sprintf("%q to have a place", name), func() bool {
		box = w.ready(role, name).Bounds()
		return !box.Empty()
	})
	w.click(middle(box))
}

// fill types at the end of a field that has the focus, or is about to get it. It returns when the text has
// arrived, since a click could overtake keys that wait for a screen reader.
func (w *window) fill(name, text string) {
	w.t.Helper()
	field := w.tree.Find(access.TextField, name, atspi.Focused)
	want := field.Text() + text
	w.write(text)
	w.tree.Await(fmt.Sprintf("%q to hold %q", name, want), func() bool { return field.Text() == want })
}

// approve clicks Approve in the request that shows a phrase.
func (w *window) approve(phrase string) {
	w.t.Helper()
	w.see(phrase)
	w.see("decide later")
	w.clickOn(access.Button, "Approve")
}

// pick answers a request for a file by typing its path.
func (w *window) pick(path string) {
	w.t.Helper()
	w.see("Choose a file for the agent")
	w.ready(access.Button, "Choose file…")
	w.clickOn(access.TextField, "*paste a path*")
	w.fill("*paste a path*", path)
	w.clickOn(access.Button, "Send file")
}
