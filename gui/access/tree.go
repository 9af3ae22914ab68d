package access

import (
	"cmp"
	"slices"
	"strings"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"
)

// A Tree is the window at one moment.
type Tree struct {
	Root  *Node
	Focus *Node // nil if nothing has it
	Screen

	nodes map[ID]*Node
}

// A Screen says how the window lies on the desktop.
type Screen struct {
	X, Y   int     // of its corner, in pixels
	Scale  float32 // pixels to one of Fyne's units
	Active bool    // it has the keyboard
}

// Node returns the node with an id, or nil if it has gone.
func (t *Tree) Node(id ID) *Node { return t.nodes[id] }

// Find returns the first node with a role and a name that no dialog covers, or nil.
func (t *Tree) Find(role Role, name string) *Node {
	for n := range t.Root.All() {
		if n.Role == role && n.Name == name && !n.Is(Covered) {
			return n
		}
	}
	return nil
}

// A Builder makes trees of one canvas, in which a node keeps its id. Its zero value is ready.
// It belongs to the UI thread.
type Builder struct {
	ids    map[identity]ID
	lastID ID
}

// An identity is what makes a node the same as one in the tree before.
type identity struct {
	parent ID
	key    string
	widget fyne.CanvasObject // nil if there is a key
	role   Role
	repeat int // how many siblings before it are alike in all else
}

// Build describes what a canvas shows now.
func (b *Builder) Build(c fyne.Canvas, title string) *Tree {
	whole := Rect{0, 0, c.Size().Width, c.Size().Height}
	root := &Node{Role: Window, Name: title, Bounds: whole}
	w := walker{canvas: c, focused: c.Focused()}
	var top []*Node
	for _, layer := range append([]fyne.CanvasObject{c.Content()}, c.Overlays().List()...) {
		cover(top)
		w.claimed = nil
		top = w.visit(nil, layer, fyne.Position{}, whole)
		root.Children = append(root.Children, top...)
	}
	t := &Tree{Root: root, Focus: w.focus(), nodes: make(map[ID]*Node, len(b.ids))}
	if t.Focus == nil && c.Overlays().Top() != nil && len(top) > 0 {
		t.Focus = top[0] // a dialog gets the keys that no control does
	}
	known := b.ids
	b.ids = make(map[identity]ID, len(known))
	b.number(t, root, 0, known)
	return t
}

func (b *Builder) number(t *Tree, n *Node, parent ID, known map[identity]ID) {
	who := identity{parent: parent, key: n.Key, widget: n.widget, role: n.Role}
	if n.Key != "" {
		who.widget = nil
	}
	for b.ids[who] != 0 {
		who.repeat++
	}
	n.ID = known[who]
	if n.ID == 0 {
		n.ID = b.newID()
	}
	b.ids[who], t.nodes[n.ID] = n.ID, n
	n.Set(Focused, n == t.Focus)
	for _, child := range n.Children {
		child.Parent = n
		b.number(t, child, n.ID, known)
	}
}

func (b *Builder) newID() ID {
	b.lastID++
	return b.lastID
}

// cover takes from nodes all that a click could not do through a dialog above them.
func cover(nodes []*Node) {
	for _, top := range nodes {
		for n := range top.All() {
			n.State |= Covered
			n.disarm()
		}
	}
}

func (n *Node) disarm() {
	n.Actions, n.Focus = nil, nil
	if n.Text != nil {
		n.Text.Select, n.Text.Replace = nil, nil
	}
}

type walker struct {
	canvas  fyne.Canvas
	focused fyne.Focusable
	// holder is the node of the focused widget, and claimed one that has set Focused itself.
	holder, claimed *Node
}

func (w *walker) focus() *Node {
	if w.claimed != nil || w.holder == nil {
		return w.claimed
	}
	for n := range w.holder.All() {
		if n.Is(Current) {
			return n
		}
	}
	if w.holder.Role == None {
		return nil
	}
	return w.holder
}

// visit appends the nodes of an object whose parent has its corner at origin, and shows what lies in view.
func (w *walker) visit(nodes []*Node, o fyne.CanvasObject, origin fyne.Position, view Rect) []*Node {
	if o == nil || !o.Visible() {
		return nodes
	}
	parts, self := partsOf(o)
	_, annotated := o.(annotator)
	if parts == nil && self == nil && !annotated {
		return nodes
	}
	origin = origin.Add(o.Position())
	n := w.describe(o, self, Rect{origin.X, origin.Y, o.Size().Width, o.Size().Height}, view)
	if n.Role == Hidden {
		return nodes
	}
	if _, scrolls := o.(*container.Scroll); scrolls {
		view = n.Bounds
	}
	for _, part := range parts {
		n.Children = w.visit(n.Children, part, origin, view)
	}
	if n.Role == None {
		nameControl(n)
		return append(nodes, n.Children...)
	}
	if n.Role >= Label {
		absorbLabels(n)
	}
	if n.Name == "" && (n.Role == Label || n.Role == Alert) {
		return nodes
	}
	return append(nodes, n)
}

type annotator interface{ annotate(*Node) }

func partsOf(o fyne.CanvasObject) (parts []fyne.CanvasObject, self Describer) {
	self, _ = o.(Describer)
	switch o := o.(type) {
	case *fyne.Container:
		parts = o.Objects
		self, _ = o.Layout.(Describer)
	case *container.Scroll:
		parts = []fyne.CanvasObject{o.Content}
	case Holder:
		parts = o.Parts()
	}
	return parts, self
}

func (w *walker) describe(o fyne.CanvasObject, self Describer, bounds, view Rect) *Node {
	n := &Node{Bounds: bounds, widget: o}
	if focusable, ok := o.(fyne.Focusable); ok {
		n.Focus = func() { w.canvas.Focus(focusable) }
		if focusable == w.focused {
			w.holder = n
		}
	}
	if self != nil {
		self.Describe(n)
	}
	if a, ok := o.(annotator); ok {
		a.annotate(n)
	}
	for inner := range n.All() {
		if inner != n {
			inner.Bounds.X += bounds.X
			inner.Bounds.Y += bounds.Y
			inner.Set(Offscreen, !inner.Bounds.Overlaps(bounds))
		}
		if !inner.Bounds.Overlaps(view) {
			inner.State |= Offscreen
		}
		if inner.Is(Disabled) {
			inner.disarm()
		}
		if inner.Is(Focused) {
			w.claimed = inner
		}
	}
	return n
}

// nameControl gives the name, description and validity of a node with no role to the first control in it.
func nameControl(label *Node) {
	if label.Name == "" && label.Description == "" {
		return
	}
	i := slices.IndexFunc(label.Children, func(n *Node) bool { return n.Role >= Button })
	if i < 0 {
		return
	}
	control := label.Children[i]
	for _, n := range label.Children {
		if n.Role == Label {
			n.Explains = control
		}
	}
	control.Description = strings.TrimSpace(label.Description + " " + control.Description)
	control.State |= label.State & Invalid
	switch {
	case label.Name == "" || label.Name == control.Name:
	case control.Role == ComboBox || control.Role >= TextField || control.Name == "":
		control.Name = label.Name
	default: // what is written on a button stays its name
		control.Description = strings.TrimSpace(label.Name + " " + control.Description)
	}
}

// absorbLabels makes the labels inside a control its name, unless it has one.
func absorbLabels(n *Node) {
	var words []string
	n.Children = slices.DeleteFunc(n.Children, func(child *Node) bool {
		if child.Role == Label {
			words = append(words, child.Name)
		}
		return child.Role == Label
	})
	n.Name = cmp.Or(n.Name, strings.Join(words, ", "))
}
