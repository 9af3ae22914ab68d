// Package access describes the window to a screen reader, as a tree of nodes that belongs to no one system.
// A widget describes itself by implementing Describer, and is asked only while a reader is on. A bridge,
// such as access/atspi, publishes the tree.
package access

import (
	"iter"

	"fyne.io/fyne/v2"
)

// A Role says what kind of thing a node is.
type Role uint8

// The roles.
const (
	// None leaves a node out of the tree, and puts its children in its place. A name or a description
	// that it has goes to the first control among them.
	None Role = iota
	// Hidden leaves a node out with all that it holds.
	Hidden

	Window
	Dialog
	Group // a named part of the window, which a reader announces on entering it
	Toolbar
	Menu
	List
	TabList
	Document
	Message
	Announcement // is spoken once, when it comes, and does not show
	Code         // a block of it, whose lines are paragraphs

	// A role from here on that is given no name takes it from the labels inside it.

	Label
	Heading
	Paragraph
	Image
	Alert // is announced when it appears, and when its name changes
	Button
	Link
	CheckBox
	RadioButton
	ComboBox
	MenuItem
	ListItem
	Tab
	TextField
	SecretField
)

// A State is a set of facts about a node.
type State uint16

// The states.
const (
	Disabled State = 1 << iota
	Checked
	Selected // the chosen one of a set
	Expandable
	Expanded
	HasMenu
	Multiline
	Invalid
	Busy
	// Current marks the row that has the focus whenever a widget around it does.
	Current
	// Focused is set for the widget that has Fyne's focus. A node that sets it itself takes the
	// reader's focus from that widget, as a pick does from the field that is typed into.
	Focused
	// Offscreen is set for what is scrolled out of sight.
	Offscreen
	// Covered is set for what lies under a dialog or a menu. It cannot be acted on.
	Covered
)

// A Rect is a place in the window, in Fyne's units.
type Rect struct{ X, Y, Width, Height float32 }

// Overlaps reports whether two rectangles share any room.
func (r Rect) Overlaps(s Rect) bool {
	return r.X < s.X+s.Width && s.X < r.X+r.Width && r.Y < s.Y+s.Height && s.Y < r.Y+r.Height
}

// An Action is something that a reader can do to a node. It must pass the same guards as a click.
type Action struct {
	Name string // Click for the main one, which comes first
	Do   func()
}

// Click is the name of a node's main action.
const Click = "click"

// An ID names a node for as long as it stays in the tree, and is never used again.
type ID uint64

// A Node is one thing in the window. Once its tree is built it does not change, and any goroutine may
// read it. Its functions belong to the UI thread.
type Node struct {
	// Key tells a node from its siblings. A widget needs one only if it is reused for different things,
	// as a row of a list is. A child that is no widget always needs one.
	Key         string
	Role        Role
	State       State
	Name        string
	Description string // read after the name
	Value       string // what a ComboBox shows, or where a Link leads
	Shortcut    string // such as "Ctrl+K"
	Level       int    // of a Heading, from 1
	Span        Span   // of a Link, in its parent's text
	// Position, from 1, and Count place a row in a list of which only some rows are in the tree.
	Position, Count int
	// Bounds start as the widget's. Those of a child that is no widget count from the widget's corner.
	Bounds  Rect
	Text    *Text
	Actions []Action
	// Focus gives the node the keyboard. It is filled in for a widget that is fyne.Focusable.
	Focus func()
	// Children, when a widget gives some, come before the nodes of the widgets that it holds.
	Children []*Node

	ID     ID
	Parent *Node
	// Explains is the control whose name or hint a Label is. A reader gets those from the control.
	Explains *Node

	widget fyne.CanvasObject
}

// Is reports whether the node has a state.
func (n *Node) Is(s State) bool { return n.State&s != 0 }

// Set gives the node a state, or takes it away.
func (n *Node) Set(s State, on bool) {
	if on {
		n.State |= s
	} else {
		n.State &^= s
	}
}

// On adds an action. A nil function adds none.
func (n *Node) On(name string, do func()) {
	if do != nil {
		n.Actions = append(n.Actions, Action{name, do})
	}
}

// All yields the node and all below it, each before its children.
func (n *Node) All() iter.Seq[*Node] {
	return func(yield func(*Node) bool) { n.each(yield) }
}

func (n *Node) each(yield func(*Node) bool) bool {
	if !yield(n) {
		return false
	}
	for _, child := range n.Children {
		if !child.each(yield) {
			return false
		}
	}
	return true
}

// A Describer is a widget, or the layout of a container, that fills in its own node.
type Describer interface{ Describe(n *Node) }

// A Holder is a widget that holds other objects. They are read in the order given.
type Holder interface{ Parts() []fyne.CanvasObject }

// An Annotation is embedded in a widget, so that its user can add to what it says of itself.
type Annotation struct {
	// Annotate, if set, runs after the widget's Describe.
	Annotate func(n *Node)
}

func (a *Annotation) annotate(n *Node) {
	if a.Annotate != nil {
		a.Annotate(n)
	}
}

// Named returns a function for Annotate that sets the name.
func Named(name string) func(*Node) { return func(n *Node) { n.Name = name } }

// Explained returns a function for Annotate that sets the description.
func Explained(description string) func(*Node) {
	return func(n *Node) { n.Description = description }
}

// As returns a function for Annotate that sets the role and the name.
func As(role Role, name string) func(*Node) { return func(n *Node) { n.Role, n.Name = role, name } }
