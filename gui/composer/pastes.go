package composer

import (
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/dustin/go-humanize"
)

// Fyne's entry wraps all of its text again for each key, so text past either of these stays out of it.
const mostBytes, mostLines = 6 << 10, 150

// pastes hold large texts, each of which a short marker stands for in the entry.
type pastes []paste

type paste struct {
	number       int
	marker, text string
}

// IsLarge reports whether text is too much for an entry.
func IsLarge(text string) bool { return len(text) > mostBytes || strings.Count(text, "\n") > mostLines }

// fold returns the text, or its marker if it is large.
func (p *pastes) fold(text string) string {
	if !IsLarge(text) {
		return text
	}
	return p.add(text)
}

func (p *pastes) add(text string) (marker string) {
	number := 1
	if n := len(*p); n > 0 {
		number += (*p)[n-1].number
	}
	// The spaces do not break, and nobody types them.
	marker = fmt.Sprintf("[Pasted\u00a0text\u00a0%d,\u00a0%s]", number, strings.ReplaceAll(humanize.IBytes(uint64(len(text))), " ", "\u00a0"))
	*p = append(*p, paste{number, marker, text})
	return marker
}

// refold is fold for a draft that comes back, in which the words around a paste must stay in
// sight. Where the paste is no longer known, as after a relaunch, the two ends do.
func (p *pastes) refold(draft string) string {
	const remembered = 8
	*p = slices.Delete(*p, 0, max(0, len(*p)-remembered))
	for _, known := range slices.Backward(*p) {
		draft = strings.ReplaceAll(draft, known.text, known.marker)
	}
	if !IsLarge(draft) {
		return draft
	}
	draft = p.unfold(draft)
	const endBytes, endLines = 600, 4
	from, to := 0, len(draft)
	for from < endBytes && strings.Count(draft[:from], "\n") < endLines {
		_, size := utf8.DecodeRuneInString(draft[from:])
		from += size
	}
	for len(draft)-to < endBytes && strings.Count(draft[to:], "\n") < endLines {
		_, size := utf8.DecodeLastRuneInString(draft[:to])
		to -= size
	}
	return draft[:from] + p.add(draft[from:to]) + draft[to:]
}

func (p pastes) unfold(shown string) string {
	if len(p) == 0 {
		return shown
	}
	var pairs []string
	for _, paste := range p {
		pairs = append(pairs, paste.marker, paste.text)
	}
	return strings.NewReplacer(pairs...).Replace(shown)
}

// around gives the marker that holds an offset, or starts or ends at it. Both are in bytes.
func (p pastes) around(shown string, offset int) (start, end int, found bool) {
	for _, paste := range p {
		from := max(0, offset-len(paste.marker))
		if i := strings.Index(shown[from:min(len(shown), offset+len(paste.marker))], paste.marker); i >= 0 {
			return from + i, from + i + len(paste.marker), true
		}
	}
	return 0, 0, false
}
