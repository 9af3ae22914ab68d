package markdown

import "strings"

const detailsEnd, summaryEnd = "</details>", "</summary>"

// cutTag passes an opening tag of the given name at the start of s.
func cutTag(s, name string) (attributes, rest string, ok bool) {
	if !strings.HasPrefix(s, "<") {
		return "", s, false
	}
	after, found := cutPrefixFold(s[1:], name)
	attributes, rest, closed := strings.Cut(after, ">")
	return attributes, rest, found && closed && (attributes == "" || isSpace(attributes[0]))
}

// startsDetails is false for a sentence about the tag, which would fold away all that follows.
func startsDetails(s string) bool {
	_, rest, ok := cutTag(s, "details")
	rest = trimLeft(rest)
	return ok && (rest == "" || rest[0] == '<' || strings.Contains(strings.ToLower(rest), detailsEnd))
}

// openDetails reads a line that starts with <details>.
func (s *scanner) openDetails(c cursor) {
	if s.in != nil && s.in.Depth >= MaxDepth {
		s.emit(Literal, c.at, len(c.text))
		return
	}
	attributes, rest, _ := cutTag(c.rest(), "details")
	details := Container{Sign: detailsSign}
	for attribute := range strings.FieldsSeq(attributes) {
		name, _, _ := strings.Cut(attribute, "=")
		details.Open = details.Open || strings.EqualFold(name, "open")
	}
	s.in = s.nest(details, s.in)
	s.begin(Summary, c.at, c.at)
	s.mode = beforeSummary
	s.readRest(c, rest)
}

// readRest reads what follows a tag as if it were a line of its own.
func (s *scanner) readRest(c cursor, rest string) {
	if rest = trimLeft(rest); rest != "" {
		s.read(cursor{text: c.text, at: len(c.text) - len(rest)}, s.in)
	}
}

// firstInDetails takes blank lines and the start of a summary. Anything else leaves the summary empty.
func (s *scanner) firstInDetails(c cursor) bool {
	if c.blank() {
		return true
	}
	indent := c.skip(maxBlock)
	_, rest, ok := cutTag(c.rest(), "summary")
	if !ok {
		s.close()
		return false
	}
	details := *s.in // the scanner that this one is a copy of may share it
	details.indent = indent
	c.advance(len(c.rest()) - len(rest))
	s.mode, s.in = inSummary, &details
	s.open.In, s.open.Start, s.open.End = s.in, int32(c.at), int32(c.at)
	return s.summaryLine(c)
}

func (s *scanner) summaryLine(c cursor) bool {
	if len(c.text)-int(s.open.Start) > maxBlock {
		s.close()
		return false
	}
	for i := c.at; i < len(c.text); i++ {
		if rest, found := cutPrefixFold(c.text[i:], summaryEnd); found {
			s.open.End = int32(i)
			s.close()
			s.readRest(c, rest)
			return true
		}
	}
	s.open.End = int32(len(c.text))
	return true
}

// innermostDetails returns nil if no details are open.
func (s *scanner) innermostDetails() *Container {
	in := s.in
	for in != nil && !in.IsDetails() {
		in = in.Parent
	}
	return in
}

// endsDetails reads a line that starts or ends with </details>, and reports whether it is one.
func (s *scanner) endsDetails(c cursor, found *Container) bool {
	verbatim := s.mode == inFence || s.mode == inLiteral && s.closer != ""
	if s.innermostDetails() == nil || verbatim && found == s.in {
		return false
	}
	if rest, ok := cutPrefixFold(trimLeft(c.rest()), detailsEnd); ok {
		s.closeDetails()
		s.readRest(c, rest)
		return true
	}
	end := len(trimRight(c.text)) - len(detailsEnd)
	if end < c.at || !strings.EqualFold(c.text[end:end+len(detailsEnd)], detailsEnd) {
		return false
	}
	c.text = c.text[:end]
	s.read(c, found)
	s.closeDetails()
	return true
}

func (s *scanner) closeDetails() {
	s.leave()
	if details := s.innermostDetails(); details != nil {
		s.in = details.Parent
	}
	s.blanks++ // what follows is apart from it
}
