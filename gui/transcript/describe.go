package transcript

import (
	"cmp"
	"image"
	"slices"
	"strconv"
	"strings"

	"fyne.io/fyne/v2"

	"agentdesk/agent/markdown"
	"agentdesk/gui/access"
)

// Describe implements access.Describer. The tree holds the blocks on screen and the one with the caret, so it is
// as small for a long conversation as for a short one. Moving the caret scrolls the others in.
func (v *View) Describe(n *access.Node) {
	n.Role, n.Name = access.Document, "Conversation"
	if v.pane {
		n.Name = "Details"
	}
	n.On("scroll up", func() { v.ScrollKey(fyne.KeyPageUp) })
	n.On("scroll down", func() { v.ScrollKey(fyne.KeyPageDown) })
	d := describer{View: v}
	d.caretAt, d.hasCaret = v.caretPosition()
	d.chosen, d.onControl = v.underCursor()
	for _, p := range d.blocks() {
		d.add(n, p)
	}
	for _, o := range v.overlays {
		for _, z := range o.zones {
			if z.do != nil {
				name := strings.TrimPrefix(o.wordsIn(z.Rectangle), "↓ ")
				button := &access.Node{Key: name, Role: access.Button, Name: name, Bounds: v.rect(z.Add(o.origin))}
				button.On(access.Click, z.do)
				n.Children = append(n.Children, button)
			}
		}
	}
}

type describer struct {
	*View
	caretAt             position
	chosen              stop
	hasCaret, onControl bool
}

func (d describer) blocks() []placed {
	block := d.caretAt.at(0)
	if !d.hasCaret || len(d.frame) == 0 || d.inFrame(block) != nil {
		return d.frame
	}
	away := placed{sheet: d.sheet(block), at: block, part: d.content.part(block), origin: image.Pt(d.left, d.extent.Y)}
	if block.compare(d.frame[0].at) > 0 {
		return append(slices.Clip(d.frame), away)
	}
	away.origin.Y = -away.height
	return append([]placed{away}, d.frame...)
}

// add puts a block's nodes into its message, and into the code or table that it is part of.
func (d describer) add(parent *access.Node, p placed) {
	r := d.readingAt(p.at)
	if r.role == access.None && r.buttons == nil {
		return
	}
	bounds := d.rect(image.Rect(0, 0, d.style.width, p.height).Add(p.origin))
	if !d.pane {
		parent = enter(parent, access.Node{Key: "message " + p.part.message, Role: access.Message, Name: d.author(p.at.message)}, bounds)
	}
	if group := groupOf(p); group.Role != access.None {
		parent = enter(parent, group, bounds)
	}
	key := p.part.message + "\x00" + p.part.key + "\x00" + strconv.Itoa(p.at.block)
	if r.role != access.None {
		n := d.block(p, r)
		n.Key, n.Bounds = key, bounds
		parent.Children = append(parent.Children, n)
	}
	for _, c := range r.buttons {
		parent.Children = append(parent.Children, d.control(p, c, access.Button, key))
	}
}

// enter returns the parent's last child if that is the group, and otherwise adds it. It grows to hold some bounds.
func enter(parent *access.Node, group access.Node, bounds access.Rect) *access.Node {
	if last := len(parent.Children) - 1; last < 0 || parent.Children[last].Key != group.Key {
		group.Bounds = bounds
		parent.Children = append(parent.Children, &group)
	}
	entered := parent.Children[len(parent.Children)-1]
	entered.Bounds.Height = bounds.Y + bounds.Height - entered.Bounds.Y
	return entered
}

// author names a message by its first few parts, among which a prompt has its text.
func (d describer) author(message int) string {
	const few = 16
	parts := d.content.message(message).parts
	if slices.ContainsFunc(parts[:min(len(parts), few)], func(p *part) bool { return p.item.Kind == Prompt || p.item.Right }) {
		return "You"
	}
	return "Agent"
}

func groupOf(p placed) access.Node {
	b, inBody := p.part.body(p.at.block)
	n := access.Node{Key: p.part.message + "\x00" + p.part.key, Role: access.Code}
	switch kind := p.part.item.Kind; {
	case kind == Code:
		n.Name = strings.TrimSpace(p.part.item.Language + " code")
	case kind == Diff:
		n.Name = "Diff"
	case kind == Output:
		n.Name = "Output"
	case kind != Markdown || !inBody || b.Kind < markdown.CodeStart:
		return access.Node{}
	case b.IsRow():
		n.Role, n.Name = access.Group, "Table"
	default:
		n.Name = strings.TrimSpace(p.part.doc.Listing(b).Language + " code")
	}
	if p.part.item.Kind == Markdown {
		n.Key += "\x00from " + strconv.Itoa(int(b.First))
	}
	return n
}

func (d describer) block(p placed, r *reading) *access.Node {
	n := &access.Node{Role: r.role, Name: r.marker, Level: r.level}
	n.Focus = func() { d.selectText(p.at, p.at) }
	here := d.hasCaret && d.caretAt.at(0) == p.at
	n.Set(access.Current, here && !d.onControl || d.isChosen(p, r.main))
	if r.main != noZone {
		n.On(access.Click, func() { d.activate(p.at, r.main) })
	}
	if r.role != access.Paragraph {
		n.Name = r.text.Content
	} else if n.Name == "" && strings.TrimSpace(r.text.Content) == "" {
		n.Name = "blank" // Orca says nothing of a paragraph that has no words
	}
	if r.role == access.Button || r.role == access.Image {
		n.Set(access.Expandable, p.part.item.Kind == Fold)
		n.Set(access.Expanded, p.part.item.Kind == Fold && p.part.outer.open)
	} else {
		text := r.text
		text.Select = func(anchor, caret int) { d.selectText(p.at.at(anchor), p.at.at(caret)) }
		if here {
			text.Anchor, text.Caret = d.anchorIn(p.at, text.Content), wholeRune(text.Content, d.caretAt.offset)
		}
		r.columnNames.insertInto(&text)
		n.Text = &text
		n.Set(access.Multiline, len(text.Lines) > 1)
	}
	for _, c := range r.links {
		link := d.control(p, c, access.Link, "link")
		link.Span, link.Value = r.columnNames.moveSpan(c.span), p.zones[c.zone].address
		link.Description = p.zones[c.zone].hint
		n.Children = append(n.Children, link)
	}
	return n
}

// anchorIn is where the selection starts, as far as that lies in the block that has the caret.
func (d describer) anchorIn(block position, text string) int {
	from := d.selection.from.position
	switch order := from.at(0).compare(block); {
	case order < 0:
		return 0
	case order > 0:
		return len(text)
	}
	return wholeRune(text, from.offset)
}

func (d describer) control(p placed, c control, role access.Role, key string) *access.Node {
	n := &access.Node{Key: key + "\x00" + strconv.Itoa(c.zone), Role: role, Name: c.name, Bounds: d.rect(p.zones[c.zone].Add(p.origin))}
	n.Set(access.Current, d.isChosen(p, c.zone))
	n.On(access.Click, func() { d.activate(p.at, c.zone) })
	n.Focus = func() {
		d.selectText(p.at, p.at)
		d.chooseZone(p.at, c.zone)
	}
	return n
}

func (d describer) isChosen(p placed, zone int) bool {
	return d.onControl && d.chosen.block == blockID{p.part, p.at.block} && d.chosen.index == zone
}

// Spoken returns the start of the text, up to a number of bytes, and whether that is all of it. It lays nothing out.
func (v *View) Spoken(limit int) (text string, whole bool) {
	var out strings.Builder
	for at, more := (position{}), v.content.len() > 0; more; at, more = v.content.next(at) {
		p := v.content.part(at)
		line := p.text(at.block)
		if at.block == 0 {
			line = cmp.Or(line, p.item.Title)
		}
		b, inBody := p.body(at.block)
		if inBody && line != "" {
			if word := p.changeWord(b, at.block-1); word != "" {
				line = word + " " + line[1:]
			}
		}
		if out.Len()+len(line) > limit {
			return out.String() + line[:wholeRune(line, max(0, limit-out.Len()))], false
		}
		if line != "" && out.Len() > 0 && (!inBody || b.Join != markdown.SameLine) {
			out.WriteByte('\n')
		}
		out.WriteString(line)
	}
	return out.String(), !v.content.behind
}
