package markdown

import "strings"

// An Alert is the kind of a quote that starts with a marker such as [!NOTE].
type Alert uint8

// The alerts.
const (
	NoAlert Alert = iota
	Note
	Tip
	Important
	Warning
	Caution
)

var alertNames = [...]string{"", "Note", "Tip", "Important", "Warning", "Caution"}

func (a Alert) String() string { return alertNames[a] }

func (a Alert) marker() string { return "[!" + a.String() + "]" }

// alert makes an alert of a quote whose first words are a marker, and reports whether it did.
func (s *scanner) alert(c cursor) bool {
	if s.in == nil || !s.in.IsQuote() || s.in.First != s.count() || s.mode != between || !strings.HasPrefix(c.rest(), "[!") {
		return false
	}
	for a := Note; a <= Caution; a++ {
		rest, found := cutPrefixFold(c.rest(), a.marker())
		if !found || rest != "" && !isSpace(rest[0]) {
			continue
		}
		quote := *s.in // the scanner that this one is a copy of may share it
		quote.Alert = a
		s.in = &quote
		s.emit(AlertTitle, c.at, c.at)
		if rest = trimLeft(rest); rest != "" {
			s.begin(Paragraph, len(c.text)-len(rest), len(c.text))
		}
		return true
	}
	return false
}
