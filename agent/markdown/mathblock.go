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

// mathLine gives a line to the open formula, and reports whether that took it.
func (s *scanner) mathLine(c cursor) bool {
	if c.blank() {
		s.blanks++
		return true
	}
	if len(c.text)-int(s.open.Start) > maxBlock || s.blanks > 0 && !s.resumesMath(c) {
		s.close()
		return false
	}
	s.blanks = 0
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

// resumesMath reports whether a line after a blank one belongs to the open formula. So that a stray
// opener spoils little, it must look like TeX, unless it is inside an environment or a fence.
func (s *scanner) resumesMath(c cursor) bool {
	sofar, line := s.source[s.open.Start:s.open.End], strings.TrimSpace(c.rest())
	if s.closer == "```" || line == s.closer || strings.Count(sofar, beginEnvironment) > strings.Count(sofar, `\end{`) {
		return true
	}
	return isProse(c) && strings.ContainsAny(line, `\^_=`) && !strings.ContainsAny(line, "$`") && proseWords(line) == 0
}

// endsInlineDisplay gives the open paragraph a line that closes a formula which began after some of its text.
func (s *scanner) endsInlineDisplay(c cursor) bool {
	if trimRight(c.rest()) != "$$" {
		return false
	}
	from := max(int(s.open.Start), s.afterDisplay)
	for place := range formulasIn(c.text[from:]) {
		if from+place.end == c.at+len("$$") {
			s.afterDisplay = len(c.text)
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
