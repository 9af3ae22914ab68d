// Package words is what search knows about text: how it is folded, under which keys it is
// indexed, and where a query matches it.
//
// A term matches from the start of a word, or of a part of one such as the Checkout in
// TestCheckout. In scripts without spaces, and among symbols, it matches anywhere.
package words

import (
	"maps"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// Version changes whenever Keys may give other keys for the same text. An entry leaves the index
// by naming its keys, so an index of another version has to be built again.
const Version = "2/" + unicode.Version + "/" + norm.Version

// A letter is one character of folded text.
type letter struct {
	r        rune
	at       int  // where it comes from in the text
	boundary bool // a change of case, or to or from digits, starts a part of a word here
}

// fold drops case, accents and differences of width.
func fold(text string) []letter {
	letters := make([]letter, 0, len(text))
	var last rune
	add := func(r rune, at int) {
		boundary := unicode.IsUpper(r) && !unicode.IsUpper(last) || unicode.IsDigit(r) != unicode.IsDigit(last)
		if unicode.IsLower(r) && unicode.IsUpper(last) {
			letters[len(letters)-1].boundary = true // the S of HTTPServer
		}
		letters, last = append(letters, letter{unicode.ToLower(unicode.ToUpper(r)), at, boundary}), r
	}
	for at, r := range text {
		if r < utf8.RuneSelf {
			add(r, at)
			continue
		}
		for _, part := range norm.NFKD.String(plainSpelling(r)) {
			if !isAccent(part) {
				add(part, at)
			}
		}
	}
	return letters
}

// plainSpelling spells the letters that Unicode does not take apart, as people type them on other keyboards.
func plainSpelling(r rune) string {
	switch unicode.ToLower(r) {
	case 'ß':
		return "ss"
	case 'ø':
		return "o"
	case 'ł':
		return "l"
	case 'đ':
		return "d"
	case '‘', '’':
		return "'"
	case '“', '”':
		return `"`
	}
	return string(r)
}

// isAccent leaves out the marks that writers may omit, but not those that make another letter, as in kana.
func isAccent(r rune) bool { return r < 0x0700 && unicode.Is(unicode.Mn, r) || r == 0xFE0F }

type class int

const (
	space    class = iota
	spelled        // letters and digits of words that spaces separate
	unspaced       // all else
)

func classOf(r rune) class {
	switch {
	case 'a' <= r && r <= 'z' || '0' <= r && r <= '9':
		return spelled
	case unicode.IsSpace(r) || unicode.IsControl(r):
		return space
	case r >= utf8.RuneSelf && r < 0x0E00 && unicode.IsLetter(r):
		return spelled
	}
	return unspaced
}

// Each start of a word is a key, up to this many letters. With only some lengths, a typo after a
// common start would have every message with that start checked. Longer terms are rare enough for that.
const longestKey = 12

// eachKey gives the keys that start at letters[i], shortest first.
func eachKey(letters []letter, i int, yield func(key []byte)) {
	var buffer [longestKey * utf8.UTFMax]byte
	key, c := buffer[:0], classOf(letters[i].r)
	for n, l := range letters[i:min(len(letters), i+longestKey)] {
		if classOf(l.r) != c || c == unspaced && n >= 2 {
			return
		}
		if c == unspaced && l.r < utf8.RuneSelf {
			l.r += 0xF700 // out of ASCII, where SQLite's tokenizer would take it for a space
		}
		key = utf8.AppendRune(key, l.r)
		yield(key)
	}
}

func startsWord(letters []letter, i int) bool {
	c := classOf(letters[i].r)
	return c == unspaced || c == spelled && (i == 0 || classOf(letters[i-1].r) != spelled)
}

func startsPart(letters []letter, i int) bool {
	return startsWord(letters, i) || letters[i].boundary && classOf(letters[i].r) == spelled
}

// Keys lists, each once and separated by spaces, the keys under which text is found.
func Keys(text string) string {
	letters := fold(text)
	seen := make(map[string]struct{}, min(len(letters), 1024))
	var keys strings.Builder
	for i := range letters {
		if !startsPart(letters, i) {
			continue
		}
		eachKey(letters, i, func(key []byte) {
			if _, known := seen[string(key)]; !known {
				start := keys.Len()
				keys.Write(key)
				seen[keys.String()[start:]] = struct{}{}
				keys.WriteByte(' ')
			}
		})
	}
	return keys.String()
}

// A Query is terms that must all occur. No character in it is an operator.
type Query struct{ terms [][]letter }

// maxTerms keeps a pasted page from becoming a query of thousands of keys.
const maxTerms = 32

// Parse takes what the user typed.
func Parse(typed string) Query {
	var q Query
	for field := range strings.FieldsSeq(typed) {
		if term := fold(field); len(term) > 0 && len(q.terms) < maxTerms {
			q.terms = append(q.terms, term)
		}
	}
	return q
}

// Keys lists keys that each matching text has. An empty query has none.
func (q Query) Keys() []string {
	keys := map[string]bool{}
	for _, term := range q.terms {
		for i := range min(len(term), 4*longestKey) {
			if startsWord(term, i) {
				var longest string
				eachKey(term, i, func(key []byte) { longest = string(key) })
				keys[longest] = true
			}
		}
	}
	return slices.Sorted(maps.Keys(keys))
}

// Match reports whether every term is in text, and at which bytes the first one is.
func (q Query) Match(text string) (from, to int, ok bool) {
	letters := fold(text)
	for _, term := range slices.Backward(q.terms) {
		i := index(letters, term)
		if i < 0 {
			return 0, 0, false
		}
		from, to = letters[i].at, len(text)
		if after := slices.IndexFunc(letters[i+len(term):], func(l letter) bool { return l.at > letters[i+len(term)-1].at }); after >= 0 {
			to = letters[i+len(term)+after].at
		}
	}
	return from, to, len(q.terms) > 0
}

func index(letters, term []letter) int {
	for i := range len(letters) - len(term) + 1 {
		if letters[i].r == term[0].r && startsPart(letters, i) &&
			slices.EqualFunc(letters[i:i+len(term)], term, func(a, b letter) bool { return a.r == b.r }) {
			return i
		}
	}
	return -1
}
