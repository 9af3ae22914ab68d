package speech

import (
	"cmp"
	"maps"
	"strings"
	"unicode"
	"unicode/utf8"

	"agentdesk/agent/pattern"
)

// longestSentence, in bytes, keeps within what servers take, and keeps speech from lagging.
const longestSentence = 600

// Sentences cuts an answer's Markdown into what is fit to read aloud, while it grows. Code blocks
// are passed over. Its zero value is at the start of an answer.
type Sentences struct {
	at     int    // how far the text has been used
	inLine bool   // at is in the middle of a line of prose
	fence  string // that opened the code block at is in

	used string // the text up to at
	// said counts the sentences that were given, and stale those of them that a replaced text may repeat.
	said, stale map[string]int
}

var (
	fenceLine = pattern.Lazy("^[ >]*(?:[-*+] +|\\d+[.)] +)?(`{3,}|~{3,})([^`]*)$")
	// A stop counts once the next word is known not to be in lower case, as it is after "e.g.".
	sentenceEnd = pattern.Lazy(`(?:[^\d\s][.]|\d{2}[.]|[!?…])["”’)*_]*\s+[^\p{Ll}\s]|[。！？].`)
	link        = pattern.Lazy(`!?\[([^\]]*)\]\([^)]*\)`)
	markup      = pattern.Lazy("^[\\s>#|]*(?:[-+] +)?(?:\\[[ xX]\\])?|https?://\\S+|[*`~]")
)

// Next returns the next sentence of text, which is the whole answer so far, or false if there is
// none yet. With final, nothing more will come. A text that has been replaced is read from its
// start, less the sentences that were given before.
func (s *Sentences) Next(text string, final bool) (sentence string, ok bool) {
	if s.said == nil {
		s.said = map[string]int{}
	}
	if !strings.HasPrefix(text, s.used) {
		*s = Sentences{said: s.said, stale: maps.Clone(s.said)}
	}
	for sentence, ok = s.cut(text, final); ok && s.stale[sentence] > 0; sentence, ok = s.cut(text, final) {
		s.stale[sentence]--
	}
	if ok {
		s.said[sentence]++
	}
	s.at = min(s.at, len(text)) // the last line has no line break
	s.used = text[:s.at]
	return sentence, ok
}

func (s *Sentences) cut(text string, final bool) (sentence string, ok bool) {
	for s.at < len(text) {
		line, _, whole := strings.Cut(text[s.at:], "\n")
		whole = whole || final
		if !s.inLine {
			if start := strings.TrimLeft(line, " >-*+0123456789.)"); !whole && (s.fence != "" || start == "" || start[0] == '`' || start[0] == '~') {
				return "", false
			}
			if s.passFence(line) {
				s.at += len(line) + 1
				continue
			}
		}
		length := firstSentence(line)
		if length == len(line) && !whole {
			return "", false
		}
		s.at, s.inLine = s.at+length, length < len(line)
		if !s.inLine {
			s.at++
		}
		sentence = spoken(line[:length])
		if sentence != "" {
			return sentence, true
		}
	}
	return "", false
}

// passFence reports whether a whole line is code, or opens or closes a block of it.
func (s *Sentences) passFence(line string) bool {
	m := fenceLine().FindStringSubmatch(line)
	switch {
	case m == nil:
		return s.fence != ""
	case s.fence == "":
		s.fence = m[1]
	case strings.HasPrefix(m[1], s.fence) && strings.TrimSpace(m[2]) == "":
		s.fence = ""
	}
	return true
}

func firstSentence(line string) (length int) {
	head := strings.ToValidUTF8(line[:min(len(line), longestSentence)], "")
	if at := sentenceEnd().FindStringIndex(head); at != nil {
		_, next := utf8.DecodeLastRuneInString(head[:at[1]])
		return at[1] - next
	}
	if len(line) <= longestSentence {
		return len(line)
	}
	return cmp.Or(strings.LastIndexByte(head, ' ')+1, len(head), longestSentence)
}

func spoken(markdown string) string {
	text := markup().ReplaceAllString(link().ReplaceAllString(markdown, "$1"), "")
	if !strings.ContainsFunc(text, func(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }) {
		return ""
	}
	return strings.Join(strings.Fields(strings.NewReplacer(" |", ",", "|", ", ", "_", " ").Replace(strings.TrimRight(text, " |\r"))), " ")
}
