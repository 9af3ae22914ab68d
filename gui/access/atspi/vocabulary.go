package atspi

import (
	"strconv"

	"agentdesk/gui/access"
)

// A Role is one of AT-SPI's.
type Role struct {
	Number uint32
	Name   string
}

var roles = [...]Role{
	access.None:         {0, "invalid"},
	access.Window:       {23, "frame"},
	access.Dialog:       {16, "dialog"},
	access.Group:        {39, "panel"},
	access.Toolbar:      {63, "tool bar"},
	access.Menu:         {33, "menu"},
	access.List:         {98, "list box"},
	access.TabList:      {38, "page tab list"},
	access.Document:     {82, "document frame"},
	access.Message:      {109, "article"},
	access.Code:         {39, "panel"}, // Orca does not name a grouping on entering it
	access.Label:        {29, "label"},
	access.Heading:      {83, "heading"},
	access.Paragraph:    {73, "paragraph"},
	access.Image:        {27, "image"},
	access.Alert:        {102, "info bar"},
	access.Announcement: {101, "notification"}, // which every version of Orca speaks
	access.Button:       {43, "push button"},
	access.Link:         {88, "link"},
	access.CheckBox:     {7, "check box"},
	access.RadioButton:  {44, "radio button"},
	access.ComboBox:     {11, "combo box"},
	access.MenuItem:     {35, "menu item"},
	access.ListItem:     {32, "list item"},
	access.Tab:          {37, "page tab"},
	access.TextField:    {79, "entry"},
	access.SecretField:  {40, "password text"},
}

// RoleOf gives AT-SPI's role for one of the tree's. Only Code shares one, with Group.
func RoleOf(r access.Role) Role { return roles[r] }

func (o object) role() Role {
	if o.application {
		return Role{75, "application"}
	}
	return RoleOf(o.Role)
}

// A State is one of AT-SPI's, and the number of its bit in States.
type State uint8

// The states that the bridge uses.
const (
	Active         State = 1
	Busy           State = 3
	Checked        State = 4
	Defunct        State = 6
	Editable       State = 7
	Enabled        State = 8
	Expandable     State = 9
	Expanded       State = 10
	Focusable      State = 11
	Focused        State = 12
	MultiLine      State = 17
	Selected       State = 23
	Sensitive      State = 24
	Showing        State = 25
	SingleLine     State = 26
	Visible        State = 30
	InvalidEntry   State = 36
	SelectableText State = 38
	Checkable      State = 41
	HasPopup       State = 42
)

var stateNames = [...]string{
	Active: "active", Busy: "busy", Checked: "checked", Defunct: "defunct", Editable: "editable", Enabled: "enabled",
	Expandable: "expandable", Expanded: "expanded", Focusable: "focusable", Focused: "focused",
	MultiLine: "multi-line", Selected: "selected", Sensitive: "sensitive", Showing: "showing",
	SingleLine: "single-line", Visible: "visible", InvalidEntry: "invalid-entry", SelectableText: "selectable-text",
	Checkable: "checkable", HasPopup: "has-popup",
}

func (s State) String() string { return stateNames[s] }

// States is a set of them.
type States uint64

// Has reports whether a state is in the set.
func (s States) Has(state State) bool { return s&(1<<state) != 0 }

// words gives the set as it is sent.
func (s States) words() []uint32 { return []uint32{uint32(s), uint32(s >> 32)} }

func (o object) states() (states States) {
	if o.gone {
		return 1 << Defunct
	}
	set := func(s State, on bool) { states |= States(number(on)) << s }
	field := o.Role == access.TextField || o.Role == access.SecretField
	set(Visible, !o.Is(access.Covered))
	set(Showing, !o.Is(access.Offscreen|access.Covered))
	set(Enabled, !o.Is(access.Disabled))
	set(Sensitive, !o.Is(access.Disabled))
	set(Active, o.Role == access.Window && o.tree.Active)
	// Orca would say "read only" before each paragraph that is focusable.
	set(Focusable, (o.Focus != nil || o.Is(access.Focused)) && o.Role != access.Paragraph)
	set(Focused, o.Is(access.Focused) && o.tree.Active)
	set(Checkable, o.Role == access.CheckBox || o.Role == access.RadioButton)
	set(Checked, o.Is(access.Checked))
	set(Selected, o.Is(access.Selected))
	set(Expandable, o.Is(access.Expandable|access.Expanded))
	set(Expanded, o.Is(access.Expanded))
	set(HasPopup, o.Is(access.HasMenu))
	set(InvalidEntry, o.Is(access.Invalid))
	set(Busy, o.Is(access.Busy))
	set(Editable, field)
	set(SelectableText, field)
	set(MultiLine, o.Is(access.Multiline))
	set(SingleLine, field && !o.Is(access.Multiline))
	return states
}

// text is what the Text interface serves, or nil. A reader looks there for a combo box's value too.
func (o object) text() *access.Text {
	if o.Text == nil && o.Role == access.ComboBox {
		return &access.Text{Content: o.Value}
	}
	return o.Text
}

// interfaces depend only on what a node keeps for life, because a reader asks for them once.
func (o object) interfaces() []string {
	if o.application {
		return []string{prefix + "Accessible", prefix + "Application"}
	}
	names := []string{prefix + "Accessible", prefix + "Component", prefix + "Action"}
	switch o.Role {
	case access.TextField, access.SecretField:
		names = append(names, prefix+"Text", prefix+"EditableText")
	case access.Link:
		names = append(names, prefix+"Hyperlink")
	default:
		if o.text() != nil {
			names = append(names, prefix+"Text", prefix+"Hypertext")
		}
	}
	return names
}

func (o object) attributes() map[string]string {
	attributes := map[string]string{"toolkit": toolkit}
	if o.Level > 0 {
		attributes["level"] = strconv.Itoa(o.Level)
	}
	if o.Count > 0 {
		attributes["posinset"], attributes["setsize"] = strconv.Itoa(o.Position), strconv.Itoa(o.Count)
	}
	if o.Text != nil && o.Text.Placeholder != "" && o.Text.Placeholder != o.Name {
		attributes["placeholder-text"] = clean(o.Text.Placeholder)
	}
	if o.Role == access.Code {
		attributes["xml-roles"] = "code"
	}
	return attributes
}
