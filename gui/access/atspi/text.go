package atspi

import (
	"path"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/godbus/dbus/v5"

	"agentdesk/gui/access"
)

// A content is a node's text. The tree counts it in bytes, and AT-SPI in characters.
type content struct{ *access.Text }

func (o object) content() content {
	if t := o.text(); t != nil {
		return content{t}
	}
	return content{&access.Text{}}
}

func (c content) characters(bytes int) int32 {
	return int32(utf8.RuneCountInString(c.Content[:min(bytes, len(c.Content))]))
}

// bytes takes a negative offset, like one past the end, for the end.
func (c content) bytes(characters int32) int {
	for offset := range c.Content {
		if characters == 0 {
			return offset
		}
		characters--
	}
	return len(c.Content)
}

func (c content) piece(s access.Span) (text string, start, end int32, _ *dbus.Error) {
	return clean(c.Content[s.Start:s.End]), c.characters(s.Start), c.characters(s.End), nil
}

func (c content) selection() access.Span {
	return access.Span{Start: min(c.Anchor, c.Caret), End: max(c.Anchor, c.Caret)}
}

// AT-SPI's granularities.
const (
	byCharacter = iota
	byWord
	bySentence
	byLine
)

func (c content) around(offset int, granularity uint32) access.Span {
	switch granularity {
	case byCharacter:
		_, size := utf8.DecodeRuneInString(c.Content[offset:])
		return access.Span{Start: offset, End: offset + size}
	case byWord:
		return c.WordAt(offset)
	case bySentence:
		return c.SentenceAt(offset)
	case byLine:
		return c.LineAt(offset)
	}
	return c.ParagraphAt(offset)
}

// granularityOf converts a boundary of the older calls, which have two for each unit but the character.
func granularityOf(boundary uint32) uint32 { return (boundary + 1) / 2 }

type text struct{ *Bridge }

func (t text) GetText(call dbus.Message, start, end int32) (string, *dbus.Error) {
	c := t.object(call).content()
	from := c.bytes(max(start, 0))
	return clean(c.Content[from:max(from, c.bytes(end))]), nil
}

func (t text) GetStringAtOffset(call dbus.Message, offset int32, granularity uint32) (string, int32, int32, *dbus.Error) {
	c := t.object(call).content()
	return c.piece(c.around(c.bytes(offset), granularity))
}

func (t text) GetTextAtOffset(call dbus.Message, offset int32, boundary uint32) (string, int32, int32, *dbus.Error) {
	return t.GetStringAtOffset(call, offset, granularityOf(boundary))
}

func (t text) GetTextBeforeOffset(call dbus.Message, offset int32, boundary uint32) (string, int32, int32, *dbus.Error) {
	_, start, _, _ := t.GetTextAtOffset(call, offset, boundary)
	if start == 0 {
		return "", 0, 0, nil
	}
	return t.GetTextAtOffset(call, start-1, boundary)
}

func (t text) GetTextAfterOffset(call dbus.Message, offset int32, boundary uint32) (string, int32, int32, *dbus.Error) {
	_, _, end, _ := t.GetTextAtOffset(call, offset, boundary)
	next, start, nextEnd, _ := t.GetTextAtOffset(call, end, boundary)
	if start < end {
		return "", end, end, nil
	}
	return next, start, nextEnd, nil
}

func (t text) GetCharacterAtOffset(call dbus.Message, offset int32) (int32, *dbus.Error) {
	c := t.object(call).content()
	for _, r := range c.Content[c.bytes(offset):] {
		return r, nil
	}
	return 0, nil
}

func (t text) GetNSelections(call dbus.Message) (int32, *dbus.Error) {
	c := t.object(call).content()
	return number(c.Anchor != c.Caret), nil
}

func (t text) GetSelection(call dbus.Message, _ int32) (start, end int32, _ *dbus.Error) {
	c := t.object(call).content()
	_, start, end, _ = c.piece(c.selection())
	return start, end, nil
}

func (t text) AddSelection(call dbus.Message, anchor, caret int32) (bool, *dbus.Error) {
	return t.act(call, func(n *access.Node) bool {
		c := content{n.Text}
		if n.Text == nil || c.Select == nil {
			return false
		}
		c.Select(c.bytes(anchor), c.bytes(caret))
		return true
	})
}

func (t text) SetSelection(call dbus.Message, _, anchor, caret int32) (bool, *dbus.Error) {
	return t.AddSelection(call, anchor, caret)
}

func (t text) SetCaretOffset(call dbus.Message, offset int32) (bool, *dbus.Error) {
	return t.AddSelection(call, offset, offset)
}

func (t text) RemoveSelection(call dbus.Message, _ int32) (bool, *dbus.Error) {
	c := t.object(call).content()
	return t.SetCaretOffset(call, c.characters(c.Caret))
}

func (t text) GetAttributes(call dbus.Message, offset int32) (attributes map[string]string, start, end int32, _ *dbus.Error) {
	c := t.object(call).content()
	run := c.RunAt(c.bytes(offset))
	attributes = map[string]string{}
	if run.Bold {
		attributes["weight"] = "700"
	}
	if run.Italic {
		attributes["style"] = "italic"
	}
	if run.Code {
		attributes["family-name"] = "monospace"
	}
	if run.Struck {
		attributes["strikethrough"] = "true"
	}
	return attributes, c.characters(run.Start), c.characters(run.End), nil
}

func (t text) GetAttributeRun(call dbus.Message, offset int32, _ bool) (map[string]string, int32, int32, *dbus.Error) {
	return t.GetAttributes(call, offset)
}

func (t text) GetAttributeValue(call dbus.Message, offset int32, name string) (string, *dbus.Error) {
	attributes, _, _, err := t.GetAttributes(call, offset)
	return attributes[name], err
}

func (text) GetDefaultAttributes() (map[string]string, *dbus.Error) { return nil, nil }

func (t text) GetRangeExtents(call dbus.Message, start, end int32, from uint32) (x, y, width, height int32, _ *dbus.Error) {
	o := t.object(call)
	c := o.content()
	b := o.pixels(o.BoundsOf(access.Span{Start: c.bytes(start), End: c.bytes(end)}), from)
	return b.X, b.Y, b.Width, b.Height, nil
}

func (t text) GetCharacterExtents(call dbus.Message, offset int32, from uint32) (x, y, width, height int32, _ *dbus.Error) {
	return t.GetRangeExtents(call, offset, offset+1, from)
}

func (t text) GetOffsetAtPoint(call dbus.Message, x, y int32, from uint32) (int32, *dbus.Error) {
	o := t.object(call)
	c := o.content()
	for _, line := range c.Lines {
		if b := o.pixels(o.BoundsOf(line.Span), from); b.holds(x, y) {
			start, end := c.characters(line.Start), c.characters(line.End)
			return start + (end-start)*(x-b.X)/b.Width, nil
		}
	}
	return -1, nil
}

type editableText struct{ *Bridge }

func (e editableText) replace(call dbus.Message, start, end int32, with string) (bool, *dbus.Error) {
	return e.act(call, func(n *access.Node) bool {
		c := content{n.Text}
		if n.Text == nil || c.Replace == nil {
			return false
		}
		c.Replace(c.bytes(start), max(c.bytes(start), c.bytes(end)), with)
		return true
	})
}

func (e editableText) SetTextContents(call dbus.Message, with string) (bool, *dbus.Error) {
	return e.replace(call, 0, -1, with)
}

func (e editableText) InsertText(call dbus.Message, offset int32, with string, length int32) (bool, *dbus.Error) {
	if length >= 0 && int(length) < len(with) {
		with = strings.ToValidUTF8(with[:length], "") // the length may end inside a character
	}
	return e.replace(call, offset, offset, with)
}

func (e editableText) DeleteText(call dbus.Message, start, end int32) (bool, *dbus.Error) {
	return e.replace(call, start, end, "")
}

type hypertext struct{ *Bridge }

func (o object) links() []*access.Node {
	return slices.DeleteFunc(slices.Clone(o.Children), func(n *access.Node) bool { return n.Role != access.Link })
}

func (h hypertext) GetNLinks(call dbus.Message) (int32, *dbus.Error) {
	return int32(len(h.object(call).links())), nil
}

func (h hypertext) GetLink(call dbus.Message, i int32) (reference, *dbus.Error) {
	link := at(h.object(call).links(), i)
	if link == nil {
		return h.refer(nil), nil
	}
	// libatspi keeps one object for each path, so a link's Hyperlink needs a path other than its node's.
	return reference{h.busName, dbus.ObjectPath(nodesPath + "/link/" + path.Base(string(h.refer(link).Path)))}, nil
}

func (h hypertext) GetLinkIndex(call dbus.Message, offset int32) (int32, *dbus.Error) {
	o := h.object(call)
	bytes := o.content().bytes(offset)
	return int32(slices.IndexFunc(o.links(), func(n *access.Node) bool { return n.Span.Start <= bytes && bytes < n.Span.End })), nil
}

type hyperlink struct{ *Bridge }

func (o object) linkRange() (start, end int32) {
	if o.Parent == nil {
		return 0, 0
	}
	c := object{Node: o.Parent}.content()
	return c.characters(o.Span.Start), c.characters(o.Span.End)
}

func (h hyperlink) GetObject(call dbus.Message, _ int32) (reference, *dbus.Error) {
	return h.refer(h.object(call).Node), nil
}

func (h hyperlink) GetURI(call dbus.Message, _ int32) (string, *dbus.Error) {
	return clean(h.object(call).Value), nil
}

func (h hyperlink) IsValid(call dbus.Message) (bool, *dbus.Error) { return !h.object(call).gone, nil }
