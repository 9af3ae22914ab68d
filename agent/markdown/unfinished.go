package markdown

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// closeIf completes the markup that is open at the end of unfinished text, so that it
// shows as it will once the rest has come.
func closeIf(unfinished bool, s string) string {
	if !unfinished {
		return s
	}
	s = withoutPartialMarker(withoutOpenFormula(s))
	var open []string
	bracket := -1
	for i := 0; i < len(s); i++ {
		switch s[i] {
		case '\\', '$':
			length, _ := formulaAt(s, i)
			i = lastOfMarkup(s, i, length)
			if i == len(s) {
				s = s[:i-1]
			}
		case '`':
			ticks := s[i : i+run(s[i:], '`')]
			length := strings.Index(s[i+len(ticks):], ticks)
			if length < 0 {
				return closeCode(s, i, ticks, open)
			}
			i += length + 2*len(ticks) - 1
		case '*', '_', '~':
			marker := s[i : i+run(s[i:], s[i])]
			open = toggle(open, s[:i], marker, s[i+len(marker):])
			i += len(marker) - 1
		case '<':
			open = toggleTag(open, s[i:])
		case '[':
			bracket = i
		case ']':
			s = withoutPartialAddress(s, bracket, i)
		}
	}
	return closeEmphasis(s, open)
}

// withoutPartialAddress leaves only the words of the link between two brackets, if its address is still coming.
func withoutPartialAddress(s string, opening, closing int) string {
	if opening < 0 || !strings.HasPrefix(s[closing:], "](") || strings.Contains(s[closing:], ")") {
		return s
	}
	return strings.TrimSuffix(s[:opening], "!") + s[opening+1:closing]
}

func withoutPartialMarker(s string) string {
	if i := strings.LastIndexAny(s, "<["); i >= 0 && len(s)-i > 1 && !strings.HasSuffix(s, "]") && isPartialMarker(s[i:]) {
		s = s[:i]
	}
	return strings.TrimSuffix(s, "<")
}

// toggleTag opens or closes the style tag that s may start with.
func toggleTag(open []string, s string) []string {
	tag, closes := styleTagAt(s)
	if tag == nil {
		return open
	}
	if !closes {
		return append(open, tag.closer)
	}
	if i := slices.Index(open, tag.closer); i >= 0 {
		return slices.Delete(open, i, i+1)
	}
	return open
}

// isPartialMarker reports whether s may be the start of a tag that is rendered, or of the marker of an alert or a footnote.
func isPartialMarker(s string) bool {
	starts := func(marker string) bool { return len(s) < len(marker) && strings.EqualFold(s, marker[:len(s)]) }
	if label, ok := strings.CutPrefix(s, "[^"); ok {
		return len(label) <= maxLabel && !strings.ContainsAny(strings.TrimSuffix(label, "]"), " \n]")
	}
	for a := Note; a <= Caution && s[0] == '['; a++ {
		if starts(a.marker()) {
			return true
		}
	}
	return slices.ContainsFunc([]string{"<details>", "<details open>", "<summary>", detailsEnd, summaryEnd, "<br>", "<br/>", "<br />"}, starts) ||
		slices.ContainsFunc(styleTags[:], func(t styleTag) bool { return starts(t.opener) || starts(t.closer) })
}

func closeCode(s string, start int, ticks string, open []string) string {
	s = strings.TrimRight(s, "`")
	if len(s) > start {
		s += ticks
	}
	return closeEmphasis(s, open)
}

func closeEmphasis(s string, open []string) string {
	s = strings.TrimRight(s, "*_~ \t\n")
	for _, marker := range slices.Backward(open) {
		s += marker
	}
	return s
}

// toggle opens or closes emphasis. A marker at the very end may be half of one, and does neither.
func toggle(open []string, before, marker, after string) []string {
	previous, _ := utf8.DecodeLastRuneInString(" " + before[max(0, len(before)-utf8.UTFMax):])
	next, _ := utf8.DecodeRuneInString(after)
	inWord := (unicode.IsLetter(previous) || unicode.IsDigit(previous)) && !isCJK(previous)
	switch last := len(open) - 1; {
	case strings.Trim(after, "*_~ \t\n") == "" || marker == "~":
	case last >= 0 && open[last][0] == marker[0] && !unicode.IsSpace(previous):
		for n := len(marker); n > 0 && last >= 0 && open[last][0] == marker[0]; last-- {
			n -= len(open[last])
			open = open[:last]
		}
	case !unicode.IsSpace(next) && !inWord:
		open = append(open, marker)
	}
	return open
}
