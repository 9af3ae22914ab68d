package transcript

import (
	"image"
	"image/color"
	"maps"
	"slices"

	"agentdesk/agent/markdown"
	"agentdesk/gui/icons"
	"agentdesk/gui/syntax"
)

const (
	maxKeptSheets = 400
	childIndent   = 24
)

type blockID struct {
	part  *part
	block int
}

// A stamp holds what a sheet was made from, apart from the style.
type stamp struct {
	block    markdown.Block
	inBody   bool
	edition  int
	revision int
	columns  int // the revision of its table's widths
	rtl      bool
	ends     bool // its table
	long     bool // the code that it starts
	width    int  // of the unwrapped code that it ends
}

// A blockPen is a pen for one block of a part.
type blockPen struct {
	pen
	index int // in the part's document
	block markdown.Block
}

func (b *blockPen) id() blockID { return blockID{b.part, b.index + 1} }

// sheet returns the layout of a block, which is made again only if the block has changed.
func (v *View) sheet(at position) *sheet {
	p := v.content.part(at)
	if d := &p.derived; d.edition != p.doc.Edition() {
		*d = derived{edition: p.doc.Edition()}
	}
	want := stamp{edition: p.doc.Edition(), revision: p.revision}
	want.block, want.inBody = p.body(at.block)
	var colours []syntax.Run
	want.rtl = want.inBody && p.doc.RightToLeft(at.block-1)
	switch want.block.Kind {
	case markdown.CodeStart:
		want.long = p.doc.IsLong(want.block)
	case markdown.CodeLine:
		colours = p.colours(want.block)
	case markdown.CodeEnd:
		want.width = v.unwrappedWidth(p, want.block)
	case markdown.TableHeader, markdown.TableRow:
		want.columns = v.columns(p, want.block).revision
		next, _ := p.body(at.block + 1)
		want.ends = next.Kind != markdown.TableRow
	}

	id := blockID{p, at.block}
	s := v.sheets[id]
	if s == nil || s.stamp != want || !slices.Equal(s.colours, colours) {
		b := blockPen{pen: v.newPen(), index: at.block - 1, block: want.block}
		b.part = p
		b.sheet.stamp, b.sheet.colours = want, slices.Clone(colours)
		s = b.layOut()
		v.sheets[id] = s
	}
	s.used = v.frames
	return s
}

// sweep bounds what is kept of text that has left the screen.
func (v *View) sweep() {
	if len(v.sheets) > maxKeptSheets {
		maps.DeleteFunc(v.sheets, func(_ blockID, s *sheet) bool { return s.used < v.frames })
	}
	v.frames++
	v.content.sweep()
}

func (b *blockPen) layOut() *sheet {
	place := b.part.outer
	left := min(place.depth*b.px(childIndent), b.right/2)
	b.left = left
	switch {
	case b.sheet.stamp.inBody:
		b.body()
	case b.index < 0:
		b.y = max(1, b.px(place.gap))
		b.head()
	default:
		b.foot()
	}
	if place.inBox {
		b.boxSides(left, place.endsBox && b.index >= b.part.doc.Len())
	}
	if place.depth > 0 {
		x := b.px(icons.Side / 2)
		b.fill(image.Rect(x, 0, x+b.hairline(), b.y), 0, b.Line)
	}
	return b.finish()
}

func (b *blockPen) head() {
	switch item := b.part.item; item.Kind {
	case Prompt:
		b.enterBubble()
		b.boxTop(bubbleRadius, b.px(8))
	case Code, Diff:
		if !b.part.outer.inBox {
			b.codeTop(item.Title, copyButton(func() string { return b.part.item.Text }))
		}
	case Fold:
		b.fold()
	case Notice:
		b.notice()
	case File:
		if b.part.outer.inBox {
			b.boxedFile()
		} else {
			b.file()
		}
	case Card:
		b.card()
	case Gap:
		b.gapRow()
	case Comment:
		b.comment()
	case Plain:
		if item.Title != "" {
			b.set(label(clip(item.Title), b.font(0, smallSize, b.Muted), smallLeading))
		}
	}
}

func (b *blockPen) body() {
	switch b.part.item.Kind {
	case Markdown:
		b.markdown()
	case Prompt:
		b.enterBubble()
		b.boxed(b.Raised, b.px(bubblePadding), b.plainLine())
	case Code:
		b.codeLine()
	case Diff:
		b.diffLine()
	case Output:
		b.outputLine()
	default:
		b.sheet.text = b.part.doc.Source(b.block)
		b.set(b.plainLine())
	}
}

func (b *blockPen) foot() {
	item := b.part.item
	switch item.Kind {
	case Prompt:
		inside := *b
		inside.enterBubble()
		inside.boxBottom(bubbleRadius, b.px(8))
		b.y = inside.y
		if item.Note != "" {
			note := label(clip(item.Note), b.font(0, smallSize, b.Muted), smallLeading)
			note.align = markdown.Right
			b.set(note)
		}
	case Code, Diff:
		if !b.part.outer.inBox {
			b.boxBottom(cornerRadius, b.px(8))
		}
	}
	if !drawsActions(item) && len(item.Actions) > 0 {
		b.links()
	}
}

// boxTop, boxed and boxBottom draw the slices of a box that spans several blocks.
func (b *blockPen) boxTop(radius float32, height int) {
	b.backdrop(image.Rect(b.left, b.y, b.right, b.y+height+b.px(2*radius)), radius, b.Raised)
	b.y += height
}

func (b *blockPen) boxBottom(radius float32, height int) {
	b.y += height
	b.backdrop(image.Rect(b.left, -b.px(2*radius), b.right, b.y), radius, b.Raised)
}

func (b *blockPen) boxed(paper color.NRGBA, padding int, text passage) []line {
	b.sheet.text = b.part.doc.Source(b.block)
	inner := b.between(b.left+padding, b.right-padding)
	lines := inner.setLinked(text)
	b.backdrop(image.Rect(b.left, b.y, b.right, inner.y), 0, paper)
	b.y = inner.y
	return lines
}
