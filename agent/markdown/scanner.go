package markdown

import "strings"

// A mode says what the next line may continue.
type mode uint8

const (
	between mode = iota
	inParagraph
	inMath
	inLiteral
	inFence
	inIndentedCode
	inTable
	beforeSummary
	inSummary
)

const maxBlankCodeLines = 1000

// A scanner finds blocks a line at a time, by the rules of CommonMark. A copy of it
// carries on independently.
type scanner struct {
	source   string
	verbatim bool
	blocks   []Block
	base     int // how many blocks came before blocks[0]

	mode      mode
	in        *Container
	midLine   bool // the last line was cut short, and the next is the rest of it
	lines     int
	blanks    int   // blank lines since the last block
	open      Block // the paragraph or formula that is being read
	lastStart int   // of the open paragraph's last line
	priorEnd  int   // of the line before that
	first     int32 // the index of the open code block or table
	closer    string
	indent    int // of the open fence

	afterDisplay int // where the last formula ended that a paragraph took several lines for
}

func (s *scanner) fork(blocks []Block) scanner {
	ahead := *s
	ahead.base, ahead.blocks = s.count(), blocks
	return ahead
}

func (s *scanner) count() int { return s.base + len(s.blocks) }

func (s *scanner) full() bool { return s.count() >= maxBlocks }

// block describes a new block at the scanner's place.
func (s *scanner) block(kind Kind, start, end int) Block {
	b := Block{Kind: kind, Start: int32(start), End: int32(end), In: s.in}
	switch {
	case s.midLine:
		b.Join = SameLine
	case kind == CodeLine || kind == CodeEnd || kind == TableRow || s.mode == inLiteral:
		b.Join = NextLine
	case s.blanks == 0 && s.in != nil && s.in.IsItem() && !s.startsList():
		b.Join = Tight
	}
	if kind >= CodeStart {
		b.First = s.first
	}
	s.blanks = 0
	return b
}

// startsList reports whether the next block is the first of a list that is in no other.
func (s *scanner) startsList() bool { return s.in.list == s.count() && s.in.Lists() == 1 }

func (s *scanner) emit(kind Kind, start, end int) {
	s.blocks = append(s.blocks, s.block(kind, start, end))
}

func (s *scanner) line(start, end int) {
	switch {
	case s.verbatim:
		s.emit(CodeLine, start, end)
		return
	case s.full():
		s.close()
		s.mode = inLiteral
		s.emit(Literal, start, end)
		return
	case s.midLine:
		s.restOfLine(start, end)
		return
	}
	s.lines++
	c := cursor{text: s.source[:end], at: start}
	found := c.enter(s.in)
	s.read(c, found)
}

// read takes a line whose prefixes have been passed, up to that of the container found.
func (s *scanner) read(c cursor, found *Container) {
	if s.endsDetails(c, found) || found == s.in && s.continues(c) {
		return
	}
	inside := s.openContainers(&c, found)
	if inside != s.in {
		if s.mode == inParagraph && isProse(c) { // a lazy line may leave out the prefixes
			s.extend(c)
			return
		}
		s.leave()
		s.in = inside
	}
	s.leaf(c)
}

func (s *scanner) restOfLine(start, end int) {
	if s.mode == inFence || s.mode == inIndentedCode {
		s.emit(CodeLine, start, end)
		return
	}
	s.close()
	s.begin(Paragraph, start, end)
}

// continues gives the line to the open block, if that takes it whatever it looks like.
func (s *scanner) continues(c cursor) bool {
	switch s.mode {
	case inFence:
		s.fencedLine(c)
		return true
	case inMath:
		return s.mathLine(c)
	case inLiteral:
		return s.htmlLine(c)
	case beforeSummary:
		return s.firstInDetails(c)
	case inSummary:
		return s.summaryLine(c)
	case inParagraph:
		marker, ok := c.unindented()
		return ok && (s.underline(marker) || s.delimiterRow(marker) || s.endsInlineDisplay(marker))
	}
	return false
}

func (s *scanner) fencedLine(c cursor) {
	if marker, ok := c.unindented(); ok {
		if rest := marker.rest(); strings.HasPrefix(rest, s.closer) && trimLeft(rest[run(rest, rest[0]):]) == "" {
			s.close()
			return
		}
	}
	c.skip(s.indent)
	s.emit(CodeLine, c.at, len(c.text))
}

func (s *scanner) htmlLine(c cursor) bool {
	if s.closer == "" && c.blank() {
		return false
	}
	s.emit(Literal, c.at, len(c.text))
	s.mode = inLiteral
	if s.closer != "" && strings.Contains(strings.ToLower(c.rest()), s.closer) {
		s.close()
	}
	return true
}

func (s *scanner) underline(c cursor) bool {
	rest := trimRight(c.rest())
	if rest == "" || rest[0] != '=' && rest[0] != '-' || run(rest, rest[0]) < len(rest) || onlyDefinitions(s.source, s.open) {
		return false
	}
	s.open.Kind, s.open.Level = Heading, 1
	if rest[0] == '-' {
		s.open.Level = 2
	}
	s.close()
	return true
}

func (s *scanner) delimiterRow(c cursor) bool {
	columns := len(alignments(c.rest()))
	if columns == 0 || columns != len(splitRow(s.source[s.lastStart:s.open.End])) {
		return false
	}
	s.startTable(c.at, len(c.text))
	return true
}

// startTable makes a header of the open paragraph's last line and the given delimiter row.
func (s *scanner) startTable(delimiterStart, delimiterEnd int) {
	header := s.open
	if s.lastStart > int(s.open.Start) {
		s.open.End, header.Join = int32(s.priorEnd), Apart
		s.close()
	}
	s.mode, s.first = inTable, int32(s.count())
	header.Kind, header.Start, header.First = TableHeader, int32(s.lastStart), s.first
	header.End = max(header.End, int32(delimiterEnd))
	header.delimiter = int32(delimiterStart)
	s.blocks = append(s.blocks, header)
}

// openContainers passes the markers of new containers, and returns the innermost.
func (s *scanner) openContainers(c *cursor, in *Container) *Container {
	for in == nil || in.Depth < MaxDepth {
		opened, ok := c.container(s.mode == inParagraph && in == s.in)
		if !ok {
			break
		}
		if in == s.in {
			s.close()
		} else {
			s.leave()
		}
		in = s.nest(opened, in)
		s.in = in
	}
	return in
}

func (s *scanner) nest(c Container, parent *Container) *Container {
	c.Parent, c.Depth, c.First, c.line, c.list = parent, 1, s.count(), s.lines, s.count()
	if parent != nil {
		c.Depth = parent.Depth + 1
	}
	for before := s.in; before != parent; before = before.Parent {
		if before.Parent == parent && before.Sign == c.Sign && c.IsItem() {
			c.Number, c.list = before.Number+1, before.list
		}
	}
	return &c
}

// leave closes the open block before its container ends. An empty item still shows its marker.
func (s *scanner) leave() {
	s.close()
	if s.in != nil && s.in.First == s.count() {
		s.emit(Paragraph, 0, 0)
	}
}

func (s *scanner) close() {
	switch s.mode {
	case inParagraph, inMath, beforeSummary, inSummary:
		s.blocks = append(s.blocks, s.open)
	case inFence, inIndentedCode:
		s.blocks = append(s.blocks, Block{Kind: CodeEnd, Join: NextLine, First: s.first, In: s.in})
	}
	s.mode = between
}

// isProse reports whether the line would carry on a paragraph.
func isProse(c cursor) bool {
	marker, ok := c.unindented()
	rest := marker.rest()
	return !c.blank() && (!ok || headingLevel(rest) == 0 && openingFence(rest) == "" && !isRule(rest) && !startsDetails(rest) && !opensDisplay(rest))
}

func (s *scanner) leaf(c cursor) {
	marker, unindented := c.unindented()
	switch {
	case c.blank():
		s.blankLine()
	case !isProse(c):
		s.close()
		s.marked(marker, marker.column-c.column)
	case s.mode == inParagraph:
		s.extend(c)
	case !unindented:
		s.indentedLine(marker)
	case s.alert(marker):
	case s.mode == inTable:
		s.emit(TableRow, marker.at, len(c.text))
	default:
		s.close()
		if closer, ok := startsHTML(marker.rest()); ok {
			s.closer = closer
			s.htmlLine(c)
		} else {
			s.begin(Paragraph, marker.at, len(c.text))
		}
	}
}

func (s *scanner) blankLine() {
	if s.mode != inIndentedCode {
		s.close()
	}
	if s.in != nil && s.in.First == s.count() && s.in.line < s.lines { // an item may start with one blank line only
		s.leave()
		s.in = s.in.Parent
	}
	s.blanks++
}

// marked starts a heading, a fence, details, a rule or a formula.
func (s *scanner) marked(c cursor, indent int) {
	rest := trimRight(c.rest())
	end := c.at + len(rest)
	level, fence := headingLevel(rest), openingFence(rest)
	switch {
	case level > 0:
		title := rest[level:]
		if bare := strings.TrimRight(title, "#"); trimRight(bare) != bare {
			title = bare
		}
		end = c.at + level + len(title)
		s.emit(Heading, end-len(trimLeft(title)), end)
		s.blocks[len(s.blocks)-1].Level = uint8(level)
	case opensDisplay(rest):
		s.openMath(c)
	case fence != "":
		s.mode, s.first, s.closer, s.indent = inFence, int32(s.count()), fence, indent
		s.emit(CodeStart, end-len(trimLeft(rest[len(fence):])), end)
	case startsDetails(rest):
		s.openDetails(c)
	default:
		s.emit(Rule, end, end)
	}
}

func (s *scanner) indentedLine(c cursor) {
	if s.mode == inIndentedCode {
		for range min(s.blanks, maxBlankCodeLines) {
			s.emit(CodeLine, c.at, c.at)
		}
	} else {
		s.mode, s.first = inIndentedCode, int32(s.count())
		s.emit(CodeStart, c.at, c.at)
	}
	s.emit(CodeLine, c.at, len(c.text))
}

func (s *scanner) begin(kind Kind, start, end int) {
	s.mode, s.open, s.lastStart = inParagraph, s.block(kind, start, end), start
}

func (s *scanner) extend(c cursor) {
	c.skip(maxBlock)
	if len(c.text)-int(s.open.Start) > maxBlock {
		s.close()
		s.begin(Paragraph, c.at, len(c.text))
		s.open.Join = NextLine
		return
	}
	s.priorEnd, s.lastStart, s.open.End = int(s.open.End), c.at, int32(len(c.text))
}

// lastLine reads a line that has no end yet. While the text grows, one that is all marker
// so far waits, so that a list's dash does not flash as a heading's underline.
func (s *scanner) lastLine(start int, growing bool) {
	const longestMarker = 512
	line := strings.TrimSuffix(s.source[start:], "\r")
	markers := " \t>-+*_=#`~|:$\\0123456789."
	if s.mode == inFence {
		markers = " \t>" + s.closer[:1]
	}
	if growing && !s.verbatim && len(line) < longestMarker {
		if rest := strings.TrimLeft(line, markers); rest == "" || s.mode != inFence && (isPartialMarker(rest) || mayOpenDisplay(line)) {
			return
		}
	}
	s.line(start, start+len(line))
}

// finish closes what is open at the end of the text.
func (s *scanner) finish(growing bool) {
	if growing && s.mode == inParagraph && strings.HasPrefix(s.source[s.lastStart:], "|") {
		s.startTable(0, 0) // its delimiter row is on the way
	}
	open := s.mode == inParagraph || s.mode == inSummary || s.mode == inMath
	s.leave()
	if growing && len(s.blocks) > 0 {
		last := &s.blocks[len(s.blocks)-1]
		last.Unfinished = last.Kind != CodeLine && (open || !strings.Contains(s.source[last.End:], "\n"))
	}
}
