package atspi

import (
	"slices"

	"github.com/godbus/dbus/v5"

	"agentdesk/gui/access"
)

// The types in this file and the next few are AT-SPI's interfaces. D-Bus calls their methods by name.

const toolkit = "Fyne"

type properties struct{ *Bridge }

func (p properties) of(o object, name string) map[string]any {
	switch name {
	case prefix + "Accessible":
		return map[string]any{"Name": clean(o.Name), "Description": clean(o.Description), "Parent": p.parent(o),
			"ChildCount": int32(len(o.Children)), "Locale": "", "AccessibleId": ""}
	case prefix + "Application":
		return map[string]any{"ToolkitName": toolkit, "Version": "2", "AtspiVersion": "2.1", "Id": p.appID.Load()}
	case prefix + "Action":
		return map[string]any{"NActions": int32(len(o.Actions))}
	case prefix + "Text":
		t := o.content()
		return map[string]any{"CharacterCount": t.characters(len(t.Content)), "CaretOffset": t.characters(t.Caret)}
	case prefix + "Hyperlink":
		start, end := o.linkRange()
		return map[string]any{"NAnchors": int32(1), "StartIndex": start, "EndIndex": end}
	}
	return nil
}

func (p properties) Get(call dbus.Message, name, property string) (dbus.Variant, *dbus.Error) {
	value, known := p.of(p.object(call), name)[property]
	if !known {
		return dbus.Variant{}, dbus.NewError("org.freedesktop.DBus.Error.UnknownProperty", []any{property})
	}
	return dbus.MakeVariant(value), nil
}

func (p properties) GetAll(call dbus.Message, name string) (map[string]any, *dbus.Error) {
	return p.of(p.object(call), name), nil
}

// Set is how the registry numbers the application.
func (p properties) Set(_, property string, value dbus.Variant) *dbus.Error {
	id, ok := value.Value().(int32)
	if !ok || property != "Id" {
		return dbus.NewError("org.freedesktop.DBus.Error.PropertyReadOnly", []any{property})
	}
	p.appID.Store(id)
	return nil
}

func (b *Bridge) parent(o object) reference {
	switch {
	case o.application:
		return *b.desktop.Load()
	case o.Role == access.Window:
		return b.root()
	}
	return b.refer(o.Parent)
}

type application struct{}

func (application) GetLocale(uint32) (string, *dbus.Error) { return "", nil }

// GetApplicationBusAddress offers no direct connection.
func (application) GetApplicationBusAddress() (string, *dbus.Error) { return "", nil }

type accessible struct{ *Bridge }

func (a accessible) GetChildAtIndex(call dbus.Message, i int32) (reference, *dbus.Error) {
	return a.refer(at(a.object(call).Children, i)), nil
}

// at returns an element, or the zero value for an index that is out of range.
func at[T any](list []T, i int32) (element T) {
	if i < 0 || int(i) >= len(list) {
		return element
	}
	return list[i]
}

func (a accessible) GetChildren(call dbus.Message) (children []reference, _ *dbus.Error) {
	for _, child := range a.object(call).Children {
		children = append(children, a.refer(child))
	}
	return children, nil
}

func (a accessible) GetIndexInParent(call dbus.Message) (int32, *dbus.Error) {
	return indexOf(a.object(call).Node), nil
}

func indexOf(n *access.Node) int32 {
	switch {
	case n.Role == access.Window:
		return 0
	case n.Parent == nil:
		return -1
	}
	return int32(slices.IndexFunc(n.Parent.Children, func(sibling *access.Node) bool { return sibling.ID == n.ID }))
}

type relation struct {
	Kind    uint32
	Targets []reference
}

// GetRelationSet ties a label to its control. On entering a dialog, Orca reads all labels that are tied to nothing.
func (a accessible) GetRelationSet(call dbus.Message) ([]relation, *dbus.Error) {
	const descriptionFor = 17
	if control := a.object(call).Explains; control != nil {
		return []relation{{descriptionFor, []reference{a.refer(control)}}}, nil
	}
	return nil, nil
}

func (a accessible) GetRole(call dbus.Message) (uint32, *dbus.Error) {
	return a.object(call).role().Number, nil
}

func (a accessible) GetRoleName(call dbus.Message) (string, *dbus.Error) {
	return a.object(call).role().Name, nil
}

func (a accessible) GetLocalizedRoleName(call dbus.Message) (string, *dbus.Error) {
	return a.GetRoleName(call)
}

func (a accessible) GetState(call dbus.Message) ([]uint32, *dbus.Error) {
	return a.object(call).states().words(), nil
}

func (a accessible) GetAttributes(call dbus.Message) (map[string]string, *dbus.Error) {
	return a.object(call).attributes(), nil
}

func (a accessible) GetApplication() (reference, *dbus.Error) { return a.root(), nil }

func (a accessible) GetInterfaces(call dbus.Message) ([]string, *dbus.Error) {
	return a.object(call).interfaces(), nil
}

type cache struct{ *Bridge }

type cacheItem struct {
	Object, Application, Parent reference
	Index, Children             int32
	Interfaces                  []string
	Name                        string
	Role                        uint32
	Description                 string
	States                      []uint32
}

// GetItems gives the whole tree at one moment, each node before its children.
func (c cache) GetItems() (items []cacheItem, _ *dbus.Error) {
	const askEachTime = -1 // so that a reader keeps no list of children that could go stale
	t := c.tree.Load()
	for n := range t.Root.All() {
		o := object{Node: n, tree: t}
		items = append(items, cacheItem{c.refer(n), c.root(), c.parent(o), indexOf(n), askEachTime,
			o.interfaces(), clean(n.Name), o.role().Number, clean(n.Description), o.states().words()})
	}
	return items, nil
}
