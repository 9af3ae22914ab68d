package transcript

import (
	"cmp"
	"maps"
	"slices"
)

const maxKeptMessages = 96

// A position is a place in the text: a byte offset in a block of a part of a message.
type position struct{ message, part, block, offset int }

func (p position) compare(q position) int {
	return cmp.Or(p.message-q.message, p.part-q.part, p.block-q.block, p.offset-q.offset)
}

func (p position) at(offset int) position {
	p.offset = offset
	return p
}

// A bookmark is a position that can be found again after messages or parts have come and gone.
type bookmark struct {
	position
	messageKey, partKey string
	length              int // of the source at the time
}

// content is a Source, and what has been read of it.
type content struct {
	source   Source
	folds    map[foldID]bool // those that the reader has opened or closed
	choices  map[choiceID]choice
	pane     bool
	messages map[string]*message
	recent   *message
	revision int
	refolded int // counts the revisions that are more than a new snapshot
	clock    int
	behind   bool // some text is too long to have been read in one frame
}

func newContent(p *place, pane bool) content {
	return content{folds: p.folds, choices: p.choices, pane: pane, messages: map[string]*message{}}
}

func (c *content) len() int {
	if c.source == nil {
		return 0
	}
	return c.source.Len()
}

// replace takes a new snapshot, and reports whether it starts with another message.
func (c *content) replace(src Source) (shifted bool) {
	grown := src.Len() - c.len()
	shifted = c.len() == 0 || src.Len() == 0 || src.Key(0) != c.source.Key(0)
	if shifted {
		for _, m := range c.messages {
			m.index += grown
		}
	}
	c.source = src
	c.revise()
	return shifted
}

// invalidate has every item read again, those in groups too.
func (c *content) invalidate() {
	c.refolded++
	c.revise()
}

func (c *content) revise() {
	c.revision++
	c.recent, c.behind = nil, false
}

func (c *content) message(i int) *message {
	m := c.recent
	if m == nil || m.index != i {
		key := c.source.Key(i)
		m = c.messages[key]
		if m == nil {
			m = &message{key: key}
			c.messages[key] = m
		}
	}
	if m.synced != c.revision {
		if m.refolded != c.refolded {
			m.groups, m.refolded = nil, c.refolded
		}
		m.sync(c.source.Items(i), c.folds)
		c.behind = c.behind || m.behind
		if m.growing {
			c.keepArrivingOpen(m)
		}
	}
	m.index, m.synced, m.used, c.recent = i, c.revision, c.clock, m
	return m
}

// growing reports whether more text may come for a message that was read from this snapshot.
func (c *content) growing() bool {
	for _, m := range c.messages {
		if m.synced == c.revision && m.growing {
			return true
		}
	}
	return false
}

// peek reads message i without keeping it, for passes over the whole conversation.
func (c *content) peek(i int) *message {
	m := &message{key: c.source.Key(i), index: i}
	m.sync(c.source.Items(i), c.folds)
	return m
}

// sweep forgets messages that have not been used since the last sweep, once there are many.
func (c *content) sweep() {
	if len(c.messages) > maxKeptMessages {
		maps.DeleteFunc(c.messages, func(_ string, m *message) bool { return m.used < c.clock })
		c.recent = nil
	}
	c.clock++
}

func (c *content) part(at position) *part { return c.message(at.message).parts[at.part] }

func (c *content) last() (position, bool) { return c.previous(position{message: c.len()}) }

// next returns the start of the visible block after at.
func (c *content) next(at position) (position, bool) {
	parts := c.message(at.message).parts
	if at.block+1 < parts[at.part].len() {
		_, below := c.nearestShown(parts[at.part], at.block+1)
		return position{at.message, at.part, below, 0}, true
	}
	for i := at.part + 1; i < len(parts); i++ {
		if !parts[i].hidden {
			return position{message: at.message, part: i}, true
		}
	}
	return position{message: at.message + 1}, at.message+1 < c.len()
}

// previous returns the start of the visible block before at.
func (c *content) previous(at position) (position, bool) {
	if at.block > 0 {
		above, _ := c.nearestShown(c.part(at), at.block-1)
		return position{at.message, at.part, above, 0}, true
	}
	if at.part == 0 {
		if at.message == 0 {
			return position{}, false
		}
		at.message--
		at.part = len(c.message(at.message).parts)
	}
	parts := c.message(at.message).parts
	at.part--
	for parts[at.part].hidden { // the first part is never hidden
		at.part--
	}
	return position{at.message, at.part, parts[at.part].len() - 1, 0}, true
}

func (c *content) mark(at position) bookmark {
	m := c.message(at.message)
	return bookmark{at, m.key, m.parts[at.part].key, c.len()}
}

// find returns the index of a message, trying the likely ones first.
func (c *content) find(key string, likely ...int) (int, bool) {
	for _, i := range likely {
		if 0 <= i && i < c.len() && c.source.Key(i) == key {
			return i, true
		}
	}
	for i := c.len() - 1; i >= 0; i-- {
		if c.source.Key(i) == key {
			return i, true
		}
	}
	return 0, false
}

// resolve makes the position of b valid, and as near to what it was as can be. It reports
// whether the message is still there.
func (c *content) resolve(b *bookmark) bool {
	if c.len() == 0 || b.length == 0 {
		return false
	}
	index, found := c.find(b.messageKey, b.message, b.message+c.len()-b.length)
	at := position{index, b.part, b.block, b.offset}
	if !found {
		at = position{message: min(b.message, c.len()-1)}
	}
	parts := c.message(at.message).parts
	if at.part >= len(parts) || parts[at.part].key != b.partKey {
		if i := slices.IndexFunc(parts, func(p *part) bool { return p.key == b.partKey }); i >= 0 {
			at.part = i
		} else {
			at = position{message: at.message, part: min(at.part, len(parts)-1)}
		}
	}
	for parts[at.part].hidden {
		at = position{message: at.message, part: at.part - 1}
	}
	at.block = min(at.block, parts[at.part].len()-1)
	*b = c.mark(at)
	return found
}

// unfold opens the folds that hide p.
func (c *content) unfold(p *part) {
	for fold := p.parent; fold != nil; fold = fold.parent {
		c.folds[fold.id()] = true
	}
	c.invalidate()
}
