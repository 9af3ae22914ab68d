package kittest

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"testing"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/canvas"

	"agentdesk/gui/access"
	"agentdesk/gui/look"
)

// Audit checks the top dialog, or else the window, for someone who has no pointer or no sight. Each control must
// have a name, and Tab must reach it, show its focus, and come round again. It leaves the focus where it was.
func Audit(t testing.TB, screen string, c fyne.Canvas) {
	t.Helper()
	a := audit{canvas: c, layer: cmp.Or(c.Overlays().Top(), c.Content()), reached: map[access.ID]bool{}}
	before := c.Focused()
	a.tabRound()
	a.checkControls()
	a.checkPointerTargets()
	c.Focus(before)
	for _, problem := range a.problems {
		t.Errorf("%s: %s", screen, problem)
	}
}

type audit struct {
	canvas   fyne.Canvas
	layer    fyne.CanvasObject
	builder  access.Builder
	reached  map[access.ID]bool
	problems []string
}

func (a *audit) complain(format string, args ...any) {
	a.problems = append(a.problems, fmt.Sprintf(format, args...))
}

func (a *audit) tree() *access.Tree { return a.builder.Build(a.canvas, "") }

func (a *audit) tabRound() {
	a.canvas.Unfocus()
	unfocused := rings(a.layer)
	var stops []fyne.Focusable
	for {
		a.canvas.FocusNext()
		stop := a.canvas.Focused()
		if stop == nil || slices.Contains(stops, stop) {
			return
		}
		stops = append(stops, stop)
		node := a.tree().Focus
		if node == nil || node.Name == "" {
			a.complain("Tab stops at a %T that has no name", stop)
			continue
		}
		a.reached[node.ID] = true
		if keeper, ok := stop.(fyne.Tabbable); ok && keeper.AcceptsTab() {
			a.complain("%q keeps Tab to itself", node.Name)
		}
		if !slices.ContainsFunc(rings(a.layer), func(r *canvas.Rectangle) bool { return !slices.Contains(unfocused, r) }) {
			a.complain("the focus on %q does not show", node.Name)
		}
	}
}

// rings lists what could show a focus: strong outlines, and lines or carets in the accent colour.
func rings(tree fyne.CanvasObject) []*canvas.Rectangle {
	p := look.Current()
	return slices.DeleteFunc(Within[*canvas.Rectangle](tree), func(r *canvas.Rectangle) bool {
		return r.StrokeWidth < 2 && (r.FillColor != p.Accent || min(r.Size().Width, r.Size().Height) > 2)
	})
}

func (a *audit) checkControls() {
	for n := range a.tree().Root.All() {
		if n.Role < access.Button || n.Is(access.Covered) {
			continue
		}
		switch {
		case strings.TrimSpace(n.Name) == "":
			a.complain("a control at %v, in %q, has no name", n.Bounds, n.Parent.Name)
		case n.Actions == nil && n.Focus == nil: // it is only there to be read
		case !n.Is(access.Disabled) && !a.reaches(n):
			a.complain("the keyboard does not reach %q", n.Name)
		}
	}
}

// reaches allows for the arrows, which lead on inside a list, a document and the names of the menus.
func (a *audit) reaches(n *access.Node) bool {
	if a.reached[n.ID] {
		return true
	}
	for around := n.Parent; around != nil; around = around.Parent {
		switch around.Role {
		case access.List, access.Document:
			driven := around.Role == access.List && around.Focus == nil
			return driven || slices.ContainsFunc(slices.Collect(around.All()), func(in *access.Node) bool { return a.reached[in.ID] })
		case access.Menu:
			return n.Role == access.Tab
		}
	}
	return false
}

type pointerTarget interface {
	fyne.CanvasObject
	fyne.Tappable
}

// checkPointerTargets finds what takes a click without being in the tree.
func (a *audit) checkPointerTargets() {
	for _, o := range Within[pointerTarget](a.layer) {
		_, described := o.(access.Describer)
		if kind := fmt.Sprintf("%T", o); !described && !strings.HasPrefix(kind, "*widget.") { // Fyne's scroll bars
			a.complain("a %s takes clicks, and tells a reader nothing", kind)
		}
	}
}
