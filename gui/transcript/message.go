package transcript

import (
	"image"
	"slices"
	"strings"

	"agentdesk/agent"
	"agentdesk/agent/markdown"
	"agentdesk/agent/termtext"
	"agentdesk/gui/icons"
)

// A message is the items of one message, with their children, in reading order.
type message struct {
	key    string
	index  int
	parts  []*part // never empty
	blocks int     // how many its visible parts have
	synced int     // the content's revision
	used   int     // the content's clock

	behind, growing bool // some of its parts are

	groups   map[*Item]*group // by their first item
	refolded int              // the content's count, when the groups were read
}

// A group is what a Group item came to at the last sync.
type group struct {
	items         int
	parent        *part
	before, after tally
	shown         bool
}

// A tally is how far a sync has got.
type tally struct {
	parts, blocks int
	above         *part // the last visible part
}

// A part is one item. Its blocks are a head, those of its text, and a foot.
type part struct {
	key     string // the keys of its ancestors and its own
	message string // the key of its message
	item    Item
	parent  *part
	outer   outer
	hidden  bool // inside a closed fold
	before  int  // the blocks of the message's visible parts above it
	doc     markdown.Document

	revision int // changes with anything that shows, other than the blocks of doc
	derived  derived
}

// outer is what a part's surroundings decide about its look.
type outer struct {
	depth int
	gap   float32
	open  bool

	inBox   bool
	last    bool // in its box, apart from its own children
	endsBox bool
}

// derived is what layout has worked out about a part's text as a whole.
type derived struct {
	edition   int
	bubbleFor bubbleKey
	bubble    int
	columns   map[int32]*columns
	listings  map[int32]*listing
	widest    map[int32]*widestLine
	diff      diffLines
}

type foldID struct{ message, part string }

func (p *part) id() foldID { return foldID{p.message, p.key} }

// headsBox reports whether the part is a fold that shows as the top of a box.
func (p *part) headsBox() bool { return p.item.Boxed && p.outer.open && len(p.item.Children) > 0 }

// Space above a part.
const (
	messageGap = 14
	partGap    = 8
	childGap   = 5
)

// sync brings m up to date, keeping the parts whose keys are still there.
func (m *message) sync(items []Item, folds map[foldID]bool) {
	s := syncer{message: m, old: m.parts, oldGroups: m.groups, folds: folds}
	// The parts are replaced in place. By the time that one is overwritten, it has been reused or is in byKey.
	m.parts, m.blocks, m.groups = m.parts[:0], 0, nil
	m.behind, m.growing = false, false
	s.add(items, nil)
	if len(m.parts) == 0 {
		s.add([]Item{{}}, nil)
	}
	clear(s.old[min(len(m.parts), len(s.old)):])
}

type syncer struct {
	*message
	old       []*part
	oldGroups map[*Item]*group
	byKey     map[string]*part
	folds     map[foldID]bool
	above     *part // the last visible part
}

func (s *syncer) add(items []Item, parent *part) {
	for i, item := range items {
		if item.Kind == Group {
			s.addGroup(item.Children, parent)
			continue
		}
		p := s.reuse(item.Key, parent)
		p.parent, p.hidden, p.before = parent, !showsChildren(parent), s.blocks
		p.set(item, s.place(p, item, i == len(items)-1))
		s.parts = append(s.parts, p)
		s.growing = s.growing || item.Growing
		if !p.hidden {
			p.read()
			s.blocks += p.len()
			s.above, s.behind = p, s.behind || p.doc.Behind()
		}
		s.add(item.Children, p)
	}
}

func showsChildren(p *part) bool { return p == nil || !p.hidden && p.outer.open }

func (s *syncer) tally() tally { return tally{len(s.parts), s.blocks, s.above} }

// addGroup takes over the parts that the same items gave last time, if they are still in the same place.
func (s *syncer) addGroup(items []Item, parent *part) {
	if len(items) == 0 {
		return
	}
	g := s.oldGroups[&items[0]]
	if g != nil && g.items == len(items) && g.before == s.tally() && g.parent == parent && g.shown == showsChildren(parent) {
		s.parts, s.blocks, s.above = s.parts[:g.after.parts], g.after.blocks, g.after.above
	} else {
		g = &group{items: len(items), parent: parent, before: s.tally(), shown: showsChildren(parent)}
		s.add(items, parent)
		g.after = s.tally()
		if slices.ContainsFunc(s.parts[g.before.parts:], (*part).unsettled) {
			return
		}
	}
	if s.groups == nil {
		s.groups = make(map[*Item]*group, len(s.oldGroups))
	}
	s.groups[&items[0]] = g
}

func (p *part) unsettled() bool { return p.item.Growing || !p.hidden && p.doc.Behind() }

// place works out what the surroundings decide for p, which is about to show item.
func (s *syncer) place(p *part, item Item, lastChild bool) outer {
	place := outer{open: item.Open || item.Kind != Fold}
	if open, chosen := s.folds[p.id()]; chosen {
		place.open = open
	}
	opened := place.open && len(item.Children) > 0
	if parent := p.parent; parent != nil {
		place.depth, place.inBox = parent.outer.depth, parent.item.Boxed || parent.outer.inBox
		place.last = lastChild && (parent.item.Boxed || parent.outer.last)
		place.endsBox = place.last && !opened
		if !place.inBox {
			place.depth++
		}
	}
	place.gap = s.gap(item, place, item.Boxed && opened)
	return place
}

func (s *syncer) reuse(key string, parent *part) *part {
	if i := len(s.parts); s.byKey == nil && i < len(s.old) && s.old[i].item.Key == key && s.old[i].parent == parent {
		return s.old[i]
	}
	if s.byKey == nil {
		s.byKey = map[string]*part{}
		for _, p := range s.old[min(len(s.parts), len(s.old)):] {
			s.byKey[p.key] = p
		}
	}
	if parent != nil {
		key = parent.key + "\x00" + key
	}
	if p := s.byKey[key]; p != nil {
		delete(s.byKey, key)
		return p
	}
	return &part{key: key, message: s.key}
}

func (s *syncer) gap(item Item, place outer, headsBox bool) float32 {
	switch {
	case s.above == nil:
		return messageGap
	case place.inBox && s.above.headsBox() && item.Kind != Diff:
		return childGap
	case place.inBox, item.Kind == Markdown && item.Text == "" && item.Actions == nil:
		return 0
	case headsBox, s.above.outer.inBox:
		return partGap
	case place.depth > 0, item.Kind == Fold && s.above.item.Kind == Fold, item.Kind == Markdown && item.Text == "":
		return childGap
	}
	return partGap
}

func (p *part) set(item Item, place outer) {
	if verbatim := item.Kind != Markdown; verbatim != p.doc.Verbatim {
		p.doc, p.derived = markdown.Document{Verbatim: verbatim}, derived{}
	}
	if place != p.outer || !sameLook(p.item, item) {
		p.revision++
	}
	p.item, p.outer = item, place
}

// sameLook compares all that shows of two items, other than text that is held in blocks.
func sameLook(a, b Item) bool {
	type look struct {
		kind                                Kind
		tone                                Tone
		title, subject, note, language, tip string
		icon                                icons.Icon
		image                               image.Image
		place                               agent.Location
		boxed, opens                        bool
	}
	of := func(i *Item) look {
		return look{i.Kind, i.Tone, i.Title, i.Subject, i.Note, i.Language, i.Tip, i.Icon, i.Image, i.Place, i.Boxed, len(i.Children) > 0}
	}
	return of(&a) == of(&b) && a.Lines == b.Lines && slices.Equal(a.Marks, b.Marks) &&
		(a.Kind != Notice && a.Kind != Prompt || a.Text == b.Text) &&
		slices.EqualFunc(a.Actions, b.Actions, func(a, b Action) bool {
			return a.Label == b.Label && a.Icon == b.Icon && a.Primary == b.Primary && (a.Do == nil) == (b.Do == nil)
		})
}

// read takes in some or all of the part's new text.
func (p *part) read() {
	if p.item.Kind == Fold || p.item.Kind == Notice {
		p.doc.Update("", false)
		return
	}
	p.doc.Update(p.item.Text, p.item.Growing)
}

// readAll is read for those who need every block now.
func (p *part) readAll() {
	p.read()
	for p.doc.Behind() {
		p.read()
	}
}

func (p *part) len() int { return p.doc.Len() + 2 }

// body returns the block of text that is the part's block i. The head and the foot have none.
func (p *part) body(i int) (markdown.Block, bool) {
	if i < 1 || i > p.doc.Len() {
		return markdown.Block{}, false
	}
	return p.doc.Block(i - 1), true
}

// text returns what can be selected and found in block i.
func (p *part) text(i int) string {
	switch b, inBody := p.body(i); {
	case inBody && p.item.Kind == Output:
		return termtext.Plain(p.doc.Source(b))
	case inBody && !p.isHunkHeader(b):
		return p.doc.Content(b).Plain
	case i == 0 && p.item.Kind == Fold:
		return foldLine(style{}, p.item, p.headsBox()).text
	case i == 0 && p.item.Kind == Notice:
		return noticeText(style{}, p.item).text
	}
	return ""
}

// source returns the text of a message as it was written.
func source(items []Item) string {
	var written, other []string
	for _, item := range Ungrouped(items) {
		if len(item.Children) == 1 && item.Children[0].Kind == Prompt { // a long one, folded away
			item = item.Children[0]
		}
		switch {
		case item.Text == "":
		case item.Kind == Markdown || item.Kind == Prompt:
			written = append(written, item.Text)
		default:
			other = append(other, item.Text)
		}
	}
	if written == nil {
		written = other
	}
	return strings.Join(written, "\n\n")
}
