package transcript

import (
	"net/url"
	"strconv"
	"strings"
	"time"
	"unicode"

	"agentdesk/agent"
	"agentdesk/agent/pattern"
	"agentdesk/approvals"
)

const (
	maxKnownFiles = 4096
	maxPathLength = 1024
	// lookAgainAfter is when a file that was missing may be looked for anew. An agent often names one before it writes it.
	lookAgainAfter = 3 * time.Second
)

// A fileState is what is known of a path that some text has named.
type fileState struct {
	exists bool
	asked  time.Time
}

// exists reports whether a file is known to be there. If it is found later, the text is laid out again.
func (v *View) exists(path string) bool {
	if v.FindFile == nil || v.OnFile == nil || path == "" {
		return false
	}
	if known := v.files[path]; known != nil && (known.exists || time.Since(known.asked) < lookAgainAfter) {
		return known.exists
	}
	if len(v.files) >= maxKnownFiles {
		clear(v.files)
	}
	state := &fileState{asked: time.Now()}
	v.files[path] = state
	v.FindFile(path, func() {
		state.exists = true
		clear(v.sheets)
		v.update()
	})
	return false
}

// A mention is a path:line in some text.
type mention struct {
	start, end int
	place      agent.Location
}

var lineAndColumn = pattern.Lazy(`^:(\d{1,9})(?:[:-]\d+)?\b`)

func mentions(text string) (found []mention) {
	for from := 0; ; {
		next := strings.IndexByte(text[from:], ':')
		if next < 0 {
			return found
		}
		colon := from + next
		numbers := lineAndColumn().FindStringSubmatch(text[colon:])
		if numbers == nil {
			from = colon + 1
			continue
		}
		from = colon + len(numbers[0])
		if path := pathAtEnd(text[max(0, colon-maxPathLength):colon]); strings.ContainsFunc(path, unicode.IsLetter) {
			line, _ := strconv.Atoi(numbers[1]) // nine digits always fit
			found = append(found, mention{colon - len(path), from, agent.Location{Path: path, Line: line}})
		}
	}
}

// pathAtEnd returns the longest end of text that could be a path, with a drive letter if it has one.
func pathAtEnd(text string) string {
	before := strings.TrimRightFunc(text, func(r rune) bool {
		return unicode.In(r, unicode.Letter, unicode.Digit, unicode.Mark) || strings.ContainsRune(`_-./\@+~`, r)
	})
	start := len(before)
	if start >= 2 && text[start-1] == ':' && strings.HasPrefix(text[start:], `\`) {
		start -= 2
	}
	return text[start:]
}

var linkedLine = pattern.Lazy(`(?::|#L)(\d{1,9})(?:[:C-]L?\d+)*$`)

// linkedPlace reads the target of a Markdown link to a file, such as cart.go:42 or file:///cart.go#L42.
func linkedPlace(address string) agent.Location {
	place := agent.Location{Path: strings.TrimPrefix(address, "file://")}
	if match := linkedLine().FindStringSubmatch(place.Path); match != nil {
		place.Path = strings.TrimSuffix(place.Path, match[0])
		place.Line, _ = strconv.Atoi(match[1]) // nine digits always fit
	}
	if path, err := url.PathUnescape(place.Path); err == nil {
		place.Path = path
	}
	return place
}

// setLinked is set, with a link for each path:line whose file exists.
func (p *pen) setLinked(text passage, more ...mention) []line {
	var links []mention
	for _, m := range append(more, mentions(text.text)...) {
		if p.view.exists(m.place.Path) {
			links = append(links, m)
			text.spans = recolour(text.spans, [][]int{{m.start, m.end}}, p.Accent)
		}
	}
	lines := p.set(text)
	for _, m := range links {
		p.fileZones(lines, text.base+m.start, text.base+m.end, m.place)
	}
	return lines
}

// fileZones makes a click on some of the sheet's text open a file.
func (p *pen) fileZones(lines []line, start, end int, place agent.Location) {
	view, name := p.view, place.Path
	if place.Line > 0 {
		name += ":" + strconv.Itoa(place.Line)
	}
	hint := "Open " + approvals.Visible(clip(name)) + " in your editor"
	for i := range lines {
		for _, box := range lines[i].extents(start, end) {
			p.sheet.zones = append(p.sheet.zones, zone{Rectangle: box, address: name, hint: hint, do: func() { view.OnFile(place) }})
		}
	}
}
