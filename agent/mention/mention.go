// Package mention reads and writes the names of a project's files in a prompt: @main.go, @src/,
// @main.go:10-20 or @"my notes.txt".
package mention

import (
	"strconv"
	"strings"
	"unicode"

	"agentdesk/agent/pattern"
)

// Max is how many files and folders one prompt can mention.
const Max = 32

// A Mention is a place in a prompt that names a file or a folder.
type Mention struct {
	Start, End int // in bytes
	// Path is relative to the conversation's folder, with forward slashes. That of a folder ends in one.
	Path string
	// From and To are the first and the last line, or 0 for the whole file.
	From, To int
}

// Name is the path, and the lines if there are any.
func (m Mention) Name() string {
	switch m.To {
	case 0:
		return m.Path
	case m.From:
		return m.Path + ":" + strconv.Itoa(m.From)
	}
	return m.Path + ":" + strconv.Itoa(m.From) + "-" + strconv.Itoa(m.To)
}

// closing is the punctuation that may follow a mention.
const closing = `.,;:!?)]'`

// An @ starts a mention only at the start of a word, so an email address is none.
var (
	whole      = pattern.Lazy(`(?:^|[\s(\[])(@(?:"[^"\n]+")?\S*)`)
	unfinished = pattern.Lazy(`(?:^|[\s(\[])(@(?:"[^"\n]*|\S*))$`)
	lines      = pattern.Lazy(`:(\d{1,9})(?:-(\d{1,9}))?$`)
	someLines  = pattern.Lazy(`:[\d-]*$`)
)

// Find lists the mentions in a text. A word is one only if listed knows its path.
func Find(text string, listed func(path string) bool) (found []Mention) {
	if !strings.Contains(text, "@") {
		return nil
	}
	for _, match := range whole().FindAllStringSubmatchIndex(text, -1) {
		start, word := match[2], text[match[2]:match[3]]
		m, ok := parse(word, listed)
		if trimmed := strings.TrimRight(word, closing); !ok && trimmed != word {
			m, ok = parse(trimmed, listed)
		}
		if ok {
			m.Start, m.End = start, start+m.End
			found = append(found, m)
		}
	}
	return found
}

func parse(word string, listed func(path string) bool) (m Mention, ok bool) {
	const longest = 4096
	if len(word) > longest {
		return m, false
	}
	m = Mention{End: len(word), Path: word[1:]}
	if numbers := lines().FindStringSubmatch(m.Path); numbers != nil {
		m.Path = strings.TrimSuffix(m.Path, numbers[0])
		m.From, _ = strconv.Atoi(numbers[1]) // they are a few digits
		m.To = m.From
		if numbers[2] != "" {
			m.To, _ = strconv.Atoi(numbers[2])
		}
		m.From, m.To = max(1, min(m.From, m.To)), max(1, m.From, m.To)
	}
	if len(m.Path) > 2 && m.Path[0] == '"' && m.Path[len(m.Path)-1] == '"' {
		m.Path = m.Path[1 : len(m.Path)-1]
	}
	if m.Path == "" {
		return m, false
	}
	if !listed(m.Path) {
		m.Path += "/"
		if !listed(m.Path) {
			return m, false
		}
	}
	return m, m.To == 0 || !strings.HasSuffix(m.Path, "/")
}

// A Draft is a mention that is being typed.
type Draft struct {
	Start int    // of its @
	Query string // what there is of the path
	lines string
}

// Typing finds the mention that text ends in.
func Typing(text string) (d Draft, ok bool) {
	if !strings.Contains(text, "@") {
		return d, false
	}
	match := unfinished().FindStringSubmatchIndex(text)
	if match == nil {
		return d, false
	}
	typed := text[match[2]+1:]
	d = Draft{Start: match[2], lines: someLines().FindString(typed)}
	d.Query = strings.Trim(strings.TrimSuffix(typed, d.lines), `"`)
	return d, true
}

// Completed is the mention of a path, with the lines that were typed.
func (d Draft) Completed(path string) string {
	if strings.ContainsFunc(path, unicode.IsSpace) {
		path = `"` + path + `"`
	}
	return "@" + path + d.lines
}

// Writable reports whether a mention can name the path.
func Writable(path string) bool {
	return !strings.ContainsFunc(path, func(r rune) bool { return r == '"' || r == unicode.ReplacementChar || unicode.IsControl(r) })
}

// Words is a text with only those words that may be mentions.
func Words(text string) string {
	var words strings.Builder
	for _, match := range whole().FindAllStringSubmatch(text, -1) {
		words.WriteString(match[1] + "\n")
	}
	return words.String()
}

// A Preview names a file that a prompt would send. Caveat says what may be wrong with it, if anything.
type Preview struct {
	Name, Caveat string
	Refused      bool // it cannot be sent, and Caveat is the cause
}
