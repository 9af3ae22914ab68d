//go:build linux

package atspitest

import (
	"fmt"
	"image"
	"regexp"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/godbus/dbus/v5"

	"agentdesk/gui/access"
	"agentdesk/gui/access/atspi"
)

const (
	prefix       = "org.a11y.atspi."
	launcherName = "org.a11y.Bus"
	launcherPath = "/org/a11y/bus"
	registryName = prefix + "Registry"
	rootPath     = "/org/a11y/atspi/accessible/root"

	// patience is how long any one condition may take on a busy machine.
	patience = 90 * time.Second
)

type reference struct {
	Bus  string
	Path dbus.ObjectPath
}

// A Node is one of the window's, as it was when the tree was read. Its methods ask the window again.
type Node struct {
	Role              access.Role
	Name, Description string
	atspi.States
	Parent *Node // nil for the window

	bus     *Bus
	object  dbus.BusObject
	hasText bool
}

// newestProgram is the name on the bus of the newest copy of our program, or "". A real reader registers there too.
func (b *Bus) newestProgram() string {
	var apps []reference
	_ = b.conn.Object(registryName, rootPath).Call(prefix+"Accessible.GetChildren", 0).Store(&apps) // a failure lists none
	for _, app := range slices.Backward(apps) {
		var toolkit string
		if b.conn.Object(app.Bus, app.Path).StoreProperty(prefix+"Application.ToolkitName", &toolkit) == nil && toolkit == "Fyne" {
			return app.Bus
		}
	}
	return ""
}

// Nodes reads the tree of the newest window, each node before its children. With no window there are none.
func (b *Bus) Nodes() (nodes []*Node) {
	program := b.newestProgram()
	if program == "" {
		return nil
	}
	var items []struct {
		Object, Application, Parent reference
		Index, Children             int32
		Interfaces                  []string
		Name                        string
		Role                        uint32
		Description                 string
		States                      []uint32
	}
	if b.conn.Object(program, "/org/a11y/atspi/cache").Call(prefix+"Cache.GetItems", 0).Store(&items) != nil {
		return nil // the program has ended
	}
	byReference := map[reference]*Node{}
	for _, item := range items {
		n := &Node{Name: item.Name, Description: item.Description, Parent: byReference[item.Parent],
			States: atspi.States(item.States[1])<<32 | atspi.States(item.States[0]),
			bus:    b, object: b.conn.Object(item.Object.Bus, item.Object.Path), hasText: slices.Contains(item.Interfaces, prefix+"Text")}
		for atspi.RoleOf(n.Role).Number != item.Role {
			n.Role++
		}
		nodes, byReference[item.Object] = append(nodes, n), n
	}
	return nodes
}

// Await waits until a condition holds. If it never does, the test fails and shows the tree.
func (b *Bus) Await(what string, holds func() bool) {
	b.t.Helper()
	if !poll(holds) {
		b.t.Fatalf("gave up waiting for %s; the window has:\n%s", what, b.Dump())
	}
}

func poll(holds func() bool) bool {
	pause := 10 * time.Millisecond
	for deadline := time.Now().Add(patience); !holds(); pause = min(2*pause, 250*time.Millisecond) {
		if time.Now().After(deadline) {
			return false
		}
		time.Sleep(pause)
	}
	return true
}

// All lists the nodes with a role and a name that no dialog covers now. In the name, * stands for any text.
func (b *Bus) All(role access.Role, name string) []*Node {
	pattern := regexp.MustCompile("(?s)^" + strings.ReplaceAll(regexp.QuoteMeta(name), `\*`, ".*") + "$")
	return slices.DeleteFunc(b.Nodes(), func(n *Node) bool {
		return n.Role != role || !n.Has(atspi.Visible) || !pattern.MatchString(n.Name)
	})
}

// Find waits for a node as All would list it, which has all of some states, and returns the last one.
func (b *Bus) Find(role access.Role, name string, states ...atspi.State) (found *Node) {
	b.t.Helper()
	b.Await(fmt.Sprintf("the %s %q %v", atspi.RoleOf(role).Name, name, states), func() bool {
		found = b.last(role, name, states...)
		return found != nil
	})
	return found
}

func (b *Bus) last(role access.Role, name string, states ...atspi.State) *Node {
	for _, n := range slices.Backward(b.All(role, name)) {
		if !slices.ContainsFunc(states, func(s atspi.State) bool { return !n.Has(s) }) {
			return n
		}
	}
	return nil
}

// Gone waits until All would list no such node.
func (b *Bus) Gone(role access.Role, name string) {
	b.t.Helper()
	b.Await(fmt.Sprintf("the %s %q to go", atspi.RoleOf(role).Name, name), func() bool { return len(b.All(role, name)) == 0 })
}

// Click waits until the last such node takes a click, which a request's buttons do not at first.
// When it returns, the tree shows what the click did at once.
func (b *Bus) Click(role access.Role, name string) {
	b.t.Helper()
	b.Await(fmt.Sprintf("the %s %q to take a click", atspi.RoleOf(role).Name, name), func() bool {
		n := b.last(role, name)
		return n != nil && n.Do(access.Click)
	})
}

// Text is all that shows in the window, under a dialog too, one node a line. Announcements are not part of it.
func (b *Bus) Text() string {
	var lines []string
	for _, n := range b.Nodes() {
		announcement := n.Role == access.Announcement
		scrolledAway := n.Has(atspi.Visible) && !n.Has(atspi.Showing)
		if !announcement && !scrolledAway {
			lines = append(lines, strings.TrimSpace(strings.Join(slices.Compact([]string{n.Name, n.Text()}), " ")))
		}
	}
	return strings.Join(lines, "\n")
}

// See waits until Text has a phrase.
func (b *Bus) See(phrase string) {
	b.t.Helper()
	b.Await(fmt.Sprintf("%q to show", phrase), func() bool { return strings.Contains(b.Text(), phrase) })
}

// SeeNo waits until there is a window whose Text lacks a phrase.
func (b *Bus) SeeNo(phrase string) {
	b.t.Helper()
	b.Await(fmt.Sprintf("%q to go", phrase), func() bool {
		text := b.Text()
		return text != "" && !strings.Contains(text, phrase)
	})
}

// Locate says where a phrase shows in the window, in a node's text or else in its name. What is scrolled away
// or under a dialog does not count, nor does the name of a node that holds others, which is not drawn.
func (b *Bus) Locate(phrase string) (boxes []image.Rectangle) {
	for _, n := range b.Nodes() {
		if !n.Has(atspi.Showing) || n.Role < access.Label {
			continue
		}
		var box image.Rectangle
		if before, _, found := strings.Cut(n.Text(), phrase); found {
			start := utf8.RuneCountInString(before)
			box = n.rangeBounds(start, start+utf8.RuneCountInString(phrase))
		} else if strings.Contains(n.Name, phrase) {
			box = n.Bounds()
		}
		if !box.Empty() {
			boxes = append(boxes, box)
		}
	}
	return boxes
}

// Dump describes the tree, one node a line.
func (b *Bus) Dump() string {
	var out strings.Builder
	for _, n := range b.Nodes() {
		for above := n.Parent; above != nil; above = above.Parent {
			out.WriteString("  ")
		}
		fmt.Fprintln(&out, n)
	}
	return out.String()
}

func (n *Node) String() string {
	s := fmt.Sprintf("%s %q", atspi.RoleOf(n.Role).Name, n.Name)
	if text := n.Text(); text != "" {
		s += fmt.Sprintf(" text %q", text)
	}
	if n.Description != "" {
		s += fmt.Sprintf(" (%q)", n.Description)
	}
	for _, state := range []atspi.State{atspi.Focused, atspi.Checked, atspi.Selected, atspi.Expanded, atspi.InvalidEntry} {
		if n.Has(state) {
			s += ", " + state.String()
		}
	}
	for _, state := range []atspi.State{atspi.Enabled, atspi.Showing} {
		if !n.Has(state) {
			s += ", not " + state.String()
		}
	}
	return s
}

// Call calls one of AT-SPI's methods on the node, such as "Text.GetStringAtOffset".
func (n *Node) Call(method string, args ...any) *dbus.Call {
	return n.object.Call(prefix+method, 0, args...)
}

// Text is the node's whole text, or "" if it has none or has gone.
func (n *Node) Text() (text string) {
	if n.hasText {
		_ = n.Call("Text.GetText", int32(0), int32(-1)).Store(&text)
	}
	return text
}

// Bounds is where the node lies on the screen. It is empty if the node has gone.
func (n *Node) Bounds() image.Rectangle {
	var b struct{ X, Y, Width, Height int32 }
	_ = n.Call("Component.GetExtents", uint32(0)).Store(&b)
	return image.Rect(int(b.X), int(b.Y), int(b.X+b.Width), int(b.Y+b.Height))
}

// rangeBounds is roughly where some characters of the text lie. It is empty for those that are not laid out.
func (n *Node) rangeBounds(start, end int) image.Rectangle {
	var x, y, width, height int32
	_ = n.Call("Text.GetRangeExtents", int32(start), int32(end), uint32(0)).Store(&x, &y, &width, &height)
	return image.Rect(int(x), int(y), int(x+width), int(y+height))
}

// Do runs an action, and reports whether the node took it.
func (n *Node) Do(action string) (done bool) {
	type summary struct{ Name, Description, Keys string }
	var actions []summary
	_ = n.Call("Action.GetActions").Store(&actions) // a node that has gone has none
	i := slices.IndexFunc(actions, func(a summary) bool { return a.Name == action })
	if i < 0 {
		return false
	}
	// An action that ends the program gets no reply.
	return n.Call("Action.DoAction", int32(i)).Store(&done) != nil || done
}

// Focus gives the node the keyboard.
func (n *Node) Focus() {
	n.bus.t.Helper()
	n.insist("Component.GrabFocus")
}

// SetText replaces the text of a field.
func (n *Node) SetText(text string) {
	n.bus.t.Helper()
	n.insist("EditableText.SetTextContents", text)
}

func (n *Node) insist(method string, args ...any) {
	n.bus.t.Helper()
	var done bool
	if err := n.Call(method, args...).Store(&done); err != nil || !done {
		n.bus.t.Fatalf("%s refused %s: %v", n, method, err)
	}
}
