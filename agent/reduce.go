package agent

import (
	"strings"
)

const (
	// maxHeader is the room for a heading before a sliding tail, such as "(12 lines left out)".
	maxHeader = 128
	// minOverlap is how much of a tail must be known output for it to count as a continuation.
	minOverlap = 64
	// maxFooter is the number of lines, such as a closing fence, that may follow growing output.
	maxFooter = 3
)

// A footer is the last lines of a running call's restated output. They move as the output grows,
// so they are held back until the call ends.
type footer struct {
	lines int
	text  string
}

// Reduce returns what e adds to the message, and false if that is nothing. Agents restate a call
// and all its output with each update, so storing or forwarding their events as they come takes
// quadratic space. Whoever takes events from a backend calls Reduce once for each, and then gives
// the result, not e, to Apply and to everyone else.
func (f *Fold) Reduce(e Event) (Event, bool) {
	if e.Kind != Tool || e.Tool == nil {
		return e, true
	}
	i, known := f.index[Key{Tool, e.Tool.ID}]
	if !known {
		return e, true
	}
	held, call := f.msg.Parts[i].Tool, *e.Tool
	final := call.Progress.Final() || call.Progress == "" && held.Progress.Final()
	call.dropKnown(held)
	foot := f.footers[call.ID]
	if call.Output != "" {
		call.Output, e.Text, foot = reduceAbridged(f.msg.Parts[i], call.Output+e.Text, foot, final)
	} else if final || e.Text != "" {
		e.Text, foot = foot.text+e.Text, footer{}
	}
	f.footers[call.ID], e.Tool = foot, &call
	return e, !call.onlyID() || e.Text != "" || e.Offset != 0 || e.Opaque != nil
}

// reduceAbridged is reduceOutput for a part that may hold only the end of its output.
func reduceAbridged(p Part, restated string, foot footer, final bool) (replacement, more string, _ footer) {
	held, rest := p.Tool.Output, restated
	if held != "" && len(restated) > p.Omitted && strings.HasPrefix(restated[p.Omitted:], held) {
		rest = restated[p.Omitted:]
	}
	replacement, more, foot = reduceOutput(held, rest, foot, final)
	if p.Omitted > 0 && (held == "" || replacement != "") { // what is held is too little to build on
		return restated, "", footer{}
	}
	return replacement, more, foot
}

// reduceOutput turns restated output into either a replacement for what is held, or more of it.
func reduceOutput(held, restated string, foot footer, final bool) (replacement, more string, _ footer) {
	if rest, ok := strings.CutPrefix(restated, held); ok && len(rest) > len(foot.text) && strings.HasPrefix(rest, foot.text) {
		return "", rest, footer{} // plain growth, with no footer
	}
	for lines := foot.lines; lines <= maxFooter; lines++ {
		body := dropLines(held, lines-foot.lines)
		if lines > foot.lines && len(body) < maxHeader {
			break // short output is cheap to replace
		}
		rest, ok := continuation(body, restated, final)
		if !ok {
			continue
		}
		more = rest
		if !final {
			more = dropLines(rest, lines)
		}
		next := footer{lines, strings.Clone(rest[len(more):])}
		if lines > foot.lines { // the footer has been shown, and must be taken back once
			return body + more, "", next
		}
		return "", more, next
	}
	return restated, "", footer{}
}

// continuation returns what restated has beyond held, if it is all of held or a tail of it.
func continuation(held, restated string, final bool) (rest string, ok bool) {
	if rest, ok := strings.CutPrefix(restated, held); ok {
		return rest, true
	}
	if len(restated) < maxHeader+minOverlap {
		return "", false
	}
	tail := restated[maxHeader:]
	n := overlap(held, tail)
	// A final output stands as it is, unless it leaves out the start of what is held.
	return tail[n:], n >= max(minOverlap, len(tail)/8) && (!final || len(held)-n > 2*maxHeader)
}

// overlap is the length of the longest end of a with which b starts. It compares rolling hashes,
// which takes linear time also in repetitive text.
func overlap(a, b string) (longest int) {
	const base = 1099511628211
	var end, start uint64
	for n, power := 1, uint64(1); n <= min(len(a), len(b)); n, power = n+1, power*base {
		end += uint64(a[len(a)-n]) * power
		start = start*base + uint64(b[n-1])
		if end == start {
			longest = n
		}
	}
	if !strings.HasSuffix(a, b[:longest]) {
		return 0
	}
	return longest
}

// dropLines cuts text at its nth line end from the back.
func dropLines(text string, n int) string {
	for range n {
		text = text[:max(strings.LastIndexByte(text, '\n'), 0)]
	}
	return text
}

// Merge joins neighbouring chunks of text, of thinking, and of one call's output. The result folds
// to the same message and resumes at the same offset, and is cheaper to store or send.
func Merge(events []Event) []Event {
	var merged []Event
	for len(events) > 0 {
		e, n, size := events[0], 1, len(events[0].Text)
		for ; n < len(events) && e.continuedBy(events[n]); n++ {
			size += len(events[n].Text)
		}
		if n > 1 {
			var text strings.Builder
			text.Grow(size)
			for _, chunk := range events[:n] {
				text.WriteString(chunk.Text)
				e.Offset = max(e.Offset, chunk.Offset)
			}
			e.Text = text.String()
		}
		merged, events = append(merged, e), events[n:]
	}
	return merged
}

// Append is append, but joins a chunk to a short one before it, as Merge would. A fast stream then holds
// few events.
func Append(events []Event, e Event) []Event {
	const short = 256
	if n := len(events); n > 0 && len(events[n-1].Text) < short && events[n-1].continuedBy(e) {
		last := &events[n-1]
		last.Text, last.Offset = last.Text+e.Text, max(last.Offset, e.Offset)
		return events
	}
	return append(events, e)
}

// continuedBy reports whether next does nothing but extend e.Text.
func (e Event) continuedBy(next Event) bool {
	switch {
	case next.Kind != e.Kind || next.Origin != e.Origin || e.Opaque != nil || next.Opaque != nil:
		return false
	case e.Kind == Tool:
		return e.Tool != nil && next.Tool != nil && next.Tool.ID == e.Tool.ID && next.Tool.onlyID()
	}
	return (e.Kind == Text || e.Kind == Thinking) && e.Text != ""
}
