package transcript

import (
	"slices"

	"agentdesk/agent/markdown"
)

// foldedLines is how many lines a folded code block shows.
const foldedLines = 20

// A choiceID names a table, a code block, a formula or some details by the index of its first block.
type choiceID struct {
	foldID
	first int
}

// A choice is how the reader has asked to see one of those.
type choice struct {
	opened, closed bool // neither until the reader chooses
	unwrapped      bool
	scrolled       float32 // units from the start
}

func (p *part) choiceID(first int) choiceID { return choiceID{p.id(), first} }

func (b *blockPen) choiceID() choiceID {
	if b.block.Kind >= markdown.CodeStart {
		return b.part.choiceID(int(b.block.First))
	}
	return b.part.choiceID(b.index)
}

func (c *content) setOpen(id choiceID, open bool) {
	chosen := c.choices[id]
	chosen.opened, chosen.closed = open, !open
	c.choices[id] = chosen
}

// detailsOpen reports whether details show. In a pane they do at first, as it hides nothing unasked.
func (c *content) detailsOpen(p *part, details *markdown.Container) bool {
	chosen := c.choices[p.choiceID(details.First)]
	return chosen.opened || !chosen.closed && (details.Open || c.pane)
}

// codeFolded reports whether the code block that b is part of shows only its start.
func (c *content) codeFolded(p *part, b markdown.Block) bool {
	if !p.doc.IsLong(b) {
		return false
	}
	chosen := c.choices[p.choiceID(int(b.First))]
	return chosen.closed || !chosen.opened && !c.pane
}

// keepArrivingOpen sees to it that code never folds while the reader watches it arrive, or afterwards.
func (c *content) keepArrivingOpen(m *message) {
	for _, p := range slices.Backward(m.parts) {
		if !p.item.Growing || p.item.Kind != Markdown {
			continue
		}
		last, _ := p.body(p.doc.Len())
		if id := p.choiceID(int(last.First)); last.Kind == markdown.CodeEnd && !c.choices[id].closed {
			c.setOpen(id, true)
		}
		return
	}
}

// closedDetails returns the outermost details that hide a block of p, or nil.
func (c *content) closedDetails(p *part, block int) (closed *markdown.Container) {
	b, _ := p.body(block)
	for in := b.In; in != nil; in = in.Parent {
		if in.IsDetails() && in.First != block-1 && !c.detailsOpen(p, in) {
			closed = in
		}
	}
	return closed
}

// nearestShown returns a block of p twice if it shows, and else the nearest ones above and below it that do.
func (c *content) nearestShown(p *part, block int) (above, below int) {
	b, inBody := p.body(block)
	if !inBody || p.item.Kind != Markdown {
		return block, block
	}
	// The part's head comes first, so its blocks are numbered one higher than its document's.
	if details := c.closedDetails(p, block); details != nil {
		return details.First + 1, p.doc.End(details) + 1
	}
	if last := int(b.First) + foldedLines + 1; b.Kind == markdown.CodeLine && block > last && c.codeFolded(p, b) {
		return last, p.doc.SeriesEnd(b)
	}
	return block, block
}

// expose opens and scrolls whatever hides a position within its part.
func (v *View) expose(at position) {
	p := v.content.part(at)
	for {
		above, _ := v.content.nearestShown(p, at.block)
		if above == at.block {
			break
		}
		first := above - 1
		if b, _ := p.body(above); b.Kind == markdown.CodeLine {
			first = int(b.First)
		}
		v.content.setOpen(p.choiceID(first), true)
		clear(v.sheets)
	}
	v.bringSideways(at)
}

// setOpen opens or closes details or code. The block that was clicked stays where it is, unless text opens above it.
func (v *View) setOpen(id choiceID, open bool, clicked blockID) {
	v.content.setOpen(id, open)
	clear(v.sheets)
	v.place.following = false
	i := slices.IndexFunc(v.frame, func(p placed) bool { return blockID{p.part, p.at.block} == clicked })
	if i >= 0 && !open {
		v.jumpTo(v.frame[i].at, v.frame[i].origin.Y+v.frame[i].lineTop(0))
		return
	}
	v.scrollBy(0)
}

// goTo scrolls to a block of p's document, and selects it to show which it is.
func (v *View) goTo(p *part, index int) {
	message, found := v.content.find(p.message)
	if !found {
		return
	}
	at := position{message: message, part: slices.Index(v.content.message(message).parts, p), block: index + 1}
	if at.part < 0 {
		return
	}
	v.expose(at)
	v.selection = selection{true, v.content.mark(at), v.content.mark(at.at(len(p.text(at.block)))), byCharacter}
	v.jumpTo(at, v.extent.Y/3)
}
