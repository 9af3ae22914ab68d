package composer

import (
	"fmt"
	"strings"

	"github.com/dustin/go-humanize"
)

// Fyne's entry wraps all of its text again for each key, so text past either of these stays out of it.
const mostBytes, mostLines = 6 << 10, 150

// pastes hold large texts, each of which a short marker stands for in the entry.
type pastes []struct{ marker, text string }

// IsLarge reports whether text is too much for an entry.
func IsLarge(text string) bool { return len(text) > mostBytes || strings.Count(text, "\n") > mostLines }

// fold returns the text, or its marker if it is large.
func (p *pastes) fold(text string) string {
	if !IsLarge(text) {
		return text
	}
	// The spaces do not break, and nobody types them.
	marker := fmt.Sprintf("[Pasted\u00a0text\u00a0%d,\u00a0%s]", len(*p)+1, strings.ReplaceAll(humanize.IBytes(uint64(len(text))), " ", "\u00a0"))
	*p = append(*p, pastes{{marker, text}}...)
	return marker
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
