package transcript

import (
	"regexp"
	"slices"
	"time"
)

const (
	searchSlice = 6 * time.Millisecond // of each frame
	maxMatches  = 10_000
)

// A finder searches the text as it reads on screen, closed folds included. It works from
// the newest message backwards, a slice of each frame at a time.
type finder struct {
	open    bool
	bar     *findBar
	pattern *regexp.Regexp // nil for an empty query
	mayLoad bool           // LoadAll has yet to be called

	matches []bookmark // newest first
	current bookmark
	chosen  bool

	pass  *pass // nil when no search runs
	stale int   // how many of the newest messages need another pass
	count int   // the number of messages at the last snapshot
}

// A pass is a search through the messages from its start down to floor.
type pass struct {
	at      position
	message *message // being read
	floor   int
	whole   bool // it has no earlier results to replace, so its own show as they come
	found   []bookmark
}

func (f *finder) searching() bool { return f.open && f.pattern != nil }

func (f *finder) busy() bool { return f.searching() && (f.pass != nil || f.stale > 0) }

const everything = 1 << 30

func (f *finder) restart() {
	f.matches, f.pass, f.stale = nil, nil, everything
}

// contentChanged schedules what a new snapshot needs. Usually only the last message has grown.
func (f *finder) contentChanged(count int, shifted bool) {
	if shifted || count < f.count {
		f.restart()
	}
	f.stale, f.count = max(f.stale, 1)+max(0, count-f.count), count
}

// search does one slice of work.
func (v *View) search() {
	f := &v.finder
	if f.mayLoad && v.LoadAll != nil {
		f.mayLoad = false
		v.LoadAll()
	}
	if f.pass == nil {
		last := v.content.len() - 1
		f.pass = &pass{at: position{message: last}, floor: max(0, last+1-f.stale), whole: f.stale >= everything}
		f.stale = 0
	}
	p := f.pass
	for deadline := time.Now().Add(searchSlice); !p.done() && time.Now().Before(deadline); {
		p.step(&v.content, f.pattern)
	}
	if p.whole {
		f.matches = p.found
	} else if p.done() {
		older := slices.DeleteFunc(f.matches, func(m bookmark) bool { return m.message >= p.floor })
		f.matches = slices.Concat(p.found, older)
	}
	if p.done() {
		f.pass = nil
	}
	v.chooseFirst()
	f.bar.showCount(f.index(), len(f.matches), f.pass != nil && p.whole)
}

func (p *pass) done() bool { return p.at.message < p.floor || len(p.found) >= maxMatches }

// step searches one block, or reads some more of a message.
func (p *pass) step(c *content, pattern *regexp.Regexp) {
	const end = 1 << 30
	if p.message == nil {
		p.message = c.peek(p.at.message)
		p.at.part, p.at.block = len(p.message.parts)-1, end
	}
	part := p.message.parts[p.at.part]
	if p.at.block == end {
		part.read()
		if !part.doc.Behind() {
			p.at.block = part.len() - 1
		}
		return
	}
	for _, match := range slices.Backward(pattern.FindAllStringIndex(part.text(p.at.block), -1)) {
		p.found = append(p.found, bookmark{p.at.at(match[0]), p.message.key, part.key, c.len()})
	}
	switch {
	case p.at.block > 0:
		p.at.block--
	case p.at.part > 0:
		p.at.part, p.at.block = p.at.part-1, end
	default:
		p.message = nil
		p.at.message--
	}
}

// index returns the place of the current match among the matches, or -1.
func (f *finder) index() int {
	return slices.IndexFunc(f.matches, func(m bookmark) bool { return f.chosen && f.isCurrent(m) })
}

func (f *finder) isCurrent(m bookmark) bool {
	c := f.current
	return m.block == c.block && m.offset == c.offset && m.messageKey == c.messageKey && m.partKey == c.partKey
}

// chooseFirst goes to the last match that is not below the screen, or failing that, the first below it.
func (v *View) chooseFirst() {
	f := &v.finder
	if f.chosen || len(f.matches) == 0 || len(v.frame) == 0 {
		return
	}
	bottom := v.frame[len(v.frame)-1].at
	if i := slices.IndexFunc(f.matches, func(m bookmark) bool { return m.at(0).compare(bottom) <= 0 }); i >= 0 {
		v.goToMatch(i)
	} else if f.pass == nil {
		v.goToMatch(len(f.matches) - 1)
	}
}

// stepMatch goes to the next match down the text, or with -1 up, and wraps round.
func (v *View) stepMatch(direction int) {
	if f := &v.finder; len(f.matches) > 0 {
		v.goToMatch((max(f.index(), 0) - direction + len(f.matches)) % len(f.matches))
		f.bar.showCount(f.index(), len(f.matches), f.pass != nil && f.pass.whole)
	}
}

func (v *View) goToMatch(i int) {
	f := &v.finder
	match := f.matches[i]
	f.current, f.chosen = match, true
	index, ok := v.content.find(match.messageKey, match.message)
	if !ok {
		return
	}
	m := v.content.message(index)
	if i := slices.IndexFunc(m.parts, func(p *part) bool { return p.key == match.partKey }); i >= 0 {
		v.content.unfold(m.parts[i])
		m.parts[i].readAll()
	}
	v.content.resolve(&match)
	v.expose(match.position)
	y := v.extent.Y / 3
	for _, p := range v.frame { // a match that is in plain view stays where it is
		if top := p.origin.Y + p.lineTop(match.offset); p.at == match.at(0) && top >= v.marginTop() && top < v.extent.Y-v.style.px(2*arrowStep) {
			y = top
		}
	}
	v.jumpTo(match.position, y)
}

func (f *finder) tints(p *placed, s *style) []tint {
	if !f.searching() {
		return nil
	}
	var tints []tint
	for _, match := range f.pattern.FindAllStringIndex(p.text, -1) {
		found := tint{start: match[0], end: match[1], colour: s.Match}
		if f.chosen && f.isCurrent(bookmark{position: p.at.at(match[0]), messageKey: p.part.message, partKey: p.part.key}) {
			found.colour, found.underline = s.CurrentMatch, s.Waiting
		}
		tints = append(tints, found)
	}
	return tints
}
