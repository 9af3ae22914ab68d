package markdown

import (
	"slices"
	"strings"
)

// mathEnvironments may stand on their own, with no delimiters around them.
var mathEnvironments = [...]string{
	"equation", "align", "aligned", "alignat", "gather", "gathered", "multline", "eqnarray", "cases", "array",
	"matrix", "pmatrix", "bmatrix", "vmatrix",
}

const mathFence, beginEnvironment = "```math", `\begin{`

// displayOpening reads a line that starts a displayed formula. It returns the length of the opening
// delimiter, and the closing one. That is empty for any other line.
func displayOpening(line string) (opener int, closer string) {
	line = trimRight(line)
	if line == mathFence {
		return len(line), "```"
	}
	if rest, ok := strings.CutPrefix(line, beginEnvironment); ok {
		name, _, closed := strings.Cut(rest, "}")
		if closed && slices.Contains(mathEnvironments[:], strings.TrimSuffix(name, "*")) {
			return 0, `\end{` + name + "}"
		}
	}
	closer = mathCloser(line)
	if closer != "$$" && closer != `\]` {
		return 0, ""
	}
	length, _ := formulaAt(line, 0)
	rest := line[len(closer):]
	if length == len(line) || !strings.Contains(rest, closer) && (rest == "" || hasMathSign(rest)) {
		return len(closer), closer
	}
	return 0, ""
}

func opensDisplay(line string) bool {
	_, closer := displayOpening(line)
	return closer != ""
}

// mayOpenDisplay reports whether an unfinished line is the start of what opens a displayed formula.
func mayOpenDisplay(line string) bool {
	line = strings.TrimLeft(line, " \t>")
	inName := strings.HasPrefix(line, beginEnvironment) && !strings.ContainsAny(line, "} ")
	return inName || isStartOf(beginEnvironment, line) || isStartOf(mathFence, line)
}

func isStartOf(whole, start string) bool {
	return strings.HasPrefix(whole, start)
}

func (s *scanner) openMath(c cursor) {
	opener, closer := displayOpening(c.rest())
	c.advance(opener)
	s.begin(Math, c.at, c.at)
	s.mode, s.closer = inMath, closer
	if !c.blank() {
		s.mathLine(c)
	}
}

// mathLine gives a line to the open formula. So that a stray opener spoils little, a blank
// line ends it, unless that is inside an environment or a fence.
func (s *scanner) mathLine(c cursor) bool {
	sofar := s.source[s.open.Start:s.open.End]
	tooLong := len(c.text)-int(s.open.Start) > maxBlock
	if tooLong || c.blank() && s.closer != "```" && strings.Count(sofar, beginEnvironment) <= strings.Count(sofar, `\end{`) {
		s.close()
		return false
	}
	formula, after, closed := strings.Cut(c.rest(), s.closer)
	s.open.End = int32(c.at + len(formula))
	if !closed {
		return true
	}
	if strings.HasPrefix(s.closer, `\end`) {
		s.open.End += int32(len(s.closer))
	}
	s.close()
	if after = trimLeft(after); after != "" {
		s.begin(Paragraph, len(c.text)-len(after), len(c.text))
	}
	return true
}

// endsInlineDisplay gives the open paragraph a line that closes a formula which began after some of its text.
func (s *scanner) endsInlineDisplay(c cursor) bool {
	if trimRight(c.rest()) != "$$" {
		return false
	}
	text := s.source[s.open.Start:len(c.text)]
	for place := range formulasIn(text) {
		if s.open.Start+int32(place.end) == int32(c.at+len("$$")) {
			s.extend(c)
			return true
		}
	}
	return false
}

// displayed writes a Math block. Of one that is still arriving, only the finished rows show.
func (w *writer) displayed(source string, unfinished bool) {
	if unfinished {
		source = source[:max(0, strings.LastIndex(source, `\\`))]
	}
	switch source = strings.TrimSpace(source); {
	case strings.Contains(source, "\n"):
		w.formula("$$\n"+source+"\n$$", Span{})
	case source != "":
		w.formula("$$"+source+"$$", Span{})
	}
}
