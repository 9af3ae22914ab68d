package atspi

import (
	"unicode/utf8"

	"github.com/godbus/dbus/v5"

	"agentdesk/gui/access"
)

// tell sends readers what has changed from one tree to the next. The focus comes after the rest, so that
// they know the node when they speak it, and announcements last, so that the focus does not cut them short.
func (b *Bridge) tell(before, now *access.Tree) {
	if before.Root != nil {
		b.tellGone(before, now)
		for n := range now.Root.All() {
			b.tellNode(before, object{Node: n, tree: now})
		}
	}
	if now.Active != before.Active {
		member := "Window.Deactivate"
		if now.Active {
			member = "Window.Activate"
		}
		b.emit(now.Root, member, "", 0, 0, clean(now.Root.Name))
	}
	b.tellFocus(before, now)
	for _, n := range now.Root.Children {
		if n.Role == access.Announcement && before.Node(n.ID) == nil {
			b.emitState(n, Showing, true)
		}
	}
}

func (b *Bridge) tellGone(before, now *access.Tree) {
	for n := range before.Root.All() {
		if now.Node(n.ID) != nil {
			continue
		}
		if now.Node(n.Parent.ID) != nil {
			b.emit(n.Parent, "Object.ChildrenChanged", "remove", indexOf(n), 0, b.refer(n))
		}
		if b.recentlyLeft(n.ID) == nil {
			_ = b.conn.Emit(cachePath, prefix+"Cache.RemoveAccessible", b.refer(n)) // as in emit
		}
	}
}

func (b *Bridge) tellNode(before *access.Tree, o object) {
	was := object{Node: before.Node(o.ID), tree: before}
	if was.Node == nil {
		if before.Node(o.Parent.ID) != nil {
			b.emit(o.Parent, "Object.ChildrenChanged", "add", indexOf(o.Node), 0, b.refer(o.Node))
		}
		return
	}
	if o.Name != was.Name {
		b.emit(o.Node, "Object.PropertyChange", "accessible-name", 0, 0, clean(o.Name))
	}
	if o.Description != was.Description {
		b.emit(o.Node, "Object.PropertyChange", "accessible-description", 0, 0, clean(o.Description))
	}
	states := o.states()
	changed := (states ^ was.states()) &^ (1 << Focused)
	for s := State(0); changed>>s != 0; s++ {
		if changed.Has(s) {
			b.emitState(o.Node, s, states.Has(s))
		}
	}
	// Only fields are followed as they change. An answer that streams would be spoken token by token.
	if o.Role == access.TextField || o.Role == access.SecretField {
		b.tellEdit(o.Node, was.content(), o.content())
	}
	if o.Is(access.Focused) && was.Is(access.Focused) {
		b.tellCaret(o.Node, was.content(), o.content())
	}
}

func (b *Bridge) tellEdit(n *access.Node, was, is content) {
	start, removed, inserted := difference(was.Content, is.Content, is.Caret)
	change := func(how, piece string) {
		if piece != "" {
			b.emit(n, "Object.TextChanged", how, is.characters(start), int32(utf8.RuneCountInString(piece)), clean(piece))
		}
	}
	change("delete", removed)
	change("insert", inserted)
}

// difference finds the one edit that makes a text into another. Where repeated characters leave a choice,
// it takes the edit that ends at the caret.
func difference(was, is string, caret int) (start int, removed, inserted string) {
	if was == is {
		return 0, "", ""
	}
	tail := 0
	for tail < min(len(was), len(is)-caret) && was[len(was)-1-tail] == is[len(is)-1-tail] {
		tail++
	}
	for tail > 0 && !utf8.RuneStart(is[len(is)-tail]) {
		tail--
	}
	was, is = was[:len(was)-tail], is[:len(is)-tail]
	for start < min(len(was), len(is)) && was[start] == is[start] {
		start++
	}
	for start > 0 && start < len(is) && !utf8.RuneStart(is[start]) {
		start--
	}
	return start, was[start:], is[start:]
}

func (b *Bridge) tellCaret(n *access.Node, was, is content) {
	if is.Caret != was.Caret {
		b.emit(n, "Object.TextCaretMoved", "", is.characters(is.Caret), 0, int32(0))
	}
	if is.selection() != was.selection() && (is.Anchor != is.Caret || was.Anchor != was.Caret) {
		b.emit(n, "Object.TextSelectionChanged", "", 0, 0, int32(0))
	}
}

func (b *Bridge) tellFocus(before, now *access.Tree) {
	focusOf := func(t *access.Tree) *access.Node {
		if !t.Active {
			return nil
		}
		return t.Focus
	}
	was, is := focusOf(before), focusOf(now)
	if idOf(was) == idOf(is) {
		return
	}
	if was != nil {
		b.emitState(was, Focused, false)
	}
	if is != nil {
		b.emitState(is, Focused, true)
	}
}

func (b *Bridge) emitState(n *access.Node, s State, on bool) {
	b.emit(n, "Object.StateChanged", s.String(), number(on), 0, int32(0))
}

func (b *Bridge) emit(n *access.Node, member, detail string, first, second int32, value any) {
	// It fails only when the connection has ended, which Run sees.
	_ = b.conn.Emit(b.refer(n).Path, prefix+"Event."+member, detail, first, second, dbus.MakeVariant(value), map[string]dbus.Variant{})
}
