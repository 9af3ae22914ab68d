package transcript

import (
	"slices"
	"strings"

	"agentdesk/gui/markdown"
)

// A message is the items of one message, with their children, in reading order.
type message struct {
	key    string
	index  int
	parts  []*part // never empty
	blocks int     // how many its visible parts have
	synced int     // the content's revision
	used   int     // the content's clock
}

// A part is one item. Its blocks are a head, those of its text, and a foot.
type part struct {
	key     string // the keys of its ancestors and its own
	message string // the key of its message
	item    Item
	parent  *part
	outer   outer
	hidden  bool // inside a closed fold
	doc     markdown.Document

	revision int // changes with anything that shows, other than the blocks of doc
	derived  derived
}

// outer is what a part's surroundings decide about its look.
type outer struct {
	depth int
	gap   float32
	open  bool
}

// derived is what layout has worked out about a part's text as a whole.
type derived struct {
	edition   int
	bubbleFor bubbleKey
	bubble    int
	columns   map[int32]*columns
	listings  map[int32]*listing
	diff      diffLines
}

type foldID struct{ message, part string }

func (p *part) id() foldID { return foldID{p.message, p.key} }

// Space above a part.
const (
	messageGap = 14
	partGap    = 8
	childGap   = 4
)

// sync brings m up to date, keeping the parts whose keys are still there.
func (m *message) sync(items []Item, folds map[foldID]bool) {
	if len(items) == 0 {
		items = []Item{{}}
	}
	s := syncer{message: m, old: m.parts, folds: folds}
	m.parts, m.blocks = make([]*part, 0, len(s.old)), 0
	s.add(items, nil)
}

type syncer struct {
	*message
	old   []*part
	byKey map[string]*part
	folds map[foldID]bool
	above *part // the last visible part
}

func (s *syncer) add(items []Item, parent *part) {
	for _, item := range items {
		p := s.reuse(item.Key, parent)
		p.parent, p.hidden = parent, parent != nil && (parent.hidden || !parent.outer.open)
		place := outer{gap: s.gap(item, parent), open: item.Open || item.Kind != Fold}
		if parent != nil {
			place.depth = parent.outer.depth + 1
		}
		if open, chosen := s.folds[p.id()]; chosen {
			place.open = open
		}
		p.set(item, place)
		s.parts = append(s.parts, p)
		if !p.hidden {
			p.read()
			s.blocks += p.len()
			s.above = p
		}
		s.add(item.Children, p)
	}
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

func (s *syncer) gap(item Item, parent *part) float32 {
	switch {
	case s.above == nil:
		return messageGap
	case item.Kind == Markdown && item.Text == "", item.Kind == Fold && s.above.item.Kind == Fold:
		return 0
	case parent != nil:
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
	return a.Kind == b.Kind && a.Tone == b.Tone && a.Title == b.Title && a.Subject == b.Subject &&
		a.Note == b.Note && a.Mark == b.Mark && a.Language == b.Language && a.Image == b.Image &&
		a.Lines == b.Lines && len(a.Children) == len(b.Children) &&
		(a.Kind != Notice && a.Kind != Prompt || a.Text == b.Text) &&
		slices.EqualFunc(a.Actions, b.Actions, func(a, b Action) bool {
			return a.Label == b.Label && a.Primary == b.Primary && (a.Do == nil) == (b.Do == nil)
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
	for p.read(); p.doc.Behind(); {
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
	if b, ok := p.body(i); ok {
		return p.doc.Content(b).Plain
	}
	switch {
	case i == 0 && p.item.Kind == Fold:
		return foldLine(style{}, p.item).text
	case i == 0 && p.item.Kind == Notice:
		return noticeText(style{}, p.item).text
	}
	return ""
}

// source returns the text of a message as it was written.
func source(items []Item) string {
	var written, other []string
	for _, item := range items {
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
