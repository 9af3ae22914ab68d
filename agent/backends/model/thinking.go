package model

import (
	"encoding/json"
	"strings"
	"time"

	"agentdesk/agent"
)

// tags is the state of finding thinking that a server has left in the text. Only a tag at
// the very start opens it, so that an answer can speak of such tags.
type tags struct {
	state   tagState
	closing string
	held    string // may be the start of a tag
}

type tagState int

const (
	atStart    tagState = iota
	inThought           // after an opening tag
	unopened            // in text that a closing tag may yet show to have been thinking
	afterThink          // in text for good
)

func tagPairs() [][2]string {
	return [][2]string{{"<think>", "</think>"}, {"<thinking>", "</thinking>"}, {"[THINK]", "[/THINK]"}}
}

// splitThinking passes on a piece of the text, as text or as thinking.
func (r *reply) splitThinking(piece string) {
	if piece == "" {
		return
	}
	r.begin()
	piece, r.tags.held = r.tags.held+piece, ""
	switch r.tags.state {
	case atStart:
		r.splitStart(piece)
	case inThought:
		r.splitThought(piece)
	case unopened:
		r.splitUnopened(piece)
	default:
		r.say(piece)
	}
}

func (r *reply) splitStart(piece string) {
	const longestBlank = 64
	start := strings.TrimLeft(piece, " \t\r\n")
	for _, pair := range tagPairs() {
		if rest, opens := strings.CutPrefix(start, pair[0]); opens {
			r.tags.state, r.tags.closing = inThought, pair[1]
			r.splitThinking(rest)
			return
		}
		if strings.HasPrefix(pair[0], start) && len(piece) < longestBlank {
			r.tags.held = piece
			return
		}
	}
	r.tags.state = unopened
	if r.thinking.Len() > 0 {
		r.tags.state = afterThink
	}
	r.splitThinking(piece)
}

func (r *reply) splitThought(piece string) {
	thought, rest, closed := strings.Cut(piece, r.tags.closing)
	if i := strings.LastIndexByte(piece, r.tags.closing[0]); !closed && i >= 0 && strings.HasPrefix(r.tags.closing, piece[i:]) {
		thought, r.tags.held = piece[:i], piece[i:]
	}
	if r.thinking.Len() == 0 {
		thought = strings.TrimLeft(thought, "\r\n")
	}
	r.think(thought)
	if closed {
		r.tags.state = afterThink
		r.say(rest)
	}
}

// splitUnopened serves templates that put the opening tag in the prompt. Nothing tells their
// thinking from text until a line starts with the closing tag, so it is then taken back.
func (r *reply) splitUnopened(piece string) {
	const closing = "\n</think>"
	from := max(r.text.Len()-len(closing), 0)
	r.say(piece)
	text := r.text.String()
	i := strings.Index(text[from:], closing)
	if i < 0 {
		return
	}
	thought, rest := text[:from+i+1], text[from+i+len(closing):]
	r.tags.state = afterThink
	if r.thinking.Len() > 0 || strings.Contains(thought, "<think>") || strings.Count(thought, "```")%2 == 1 {
		return
	}
	m := r.fold.Message()
	last := &m.Parts[len(m.Parts)-1]
	last.Kind, last.Text, last.Ended = agent.Thinking, thought, time.Now()
	r.emit(agent.Event{Kind: agent.Restate, Parts: m.Parts})
	r.thinking.WriteString(thought)
	r.text.Reset()
	r.spoken = m.Text() != ""
	r.say(rest)
}

// flushTags passes on what turned out to be no tag.
func (r *reply) flushTags() {
	switch held := r.tags.held; {
	case r.tags.state == inThought:
		r.think(held)
	case strings.TrimSpace(held) != "":
		r.say(held)
	}
}

// A detail is an entry of OpenRouter's reasoning_details. Its fields differ by provider, and
// must all go back as they came.
type detail map[string]json.RawMessage

// details joins the fragments in which readable entries are streamed. A signature covers the
// whole text, and comes with the last fragment.
type details struct {
	all  []detail
	key  string // of the last entry's text, if it has any
	text strings.Builder
	size int
}

// add returns the readable text in the fragments.
func (d *details) add(fragments []detail) (readable string) {
	for _, f := range fragments {
		key, text := f.readable()
		if n := len(d.all); n == 0 || key == "" || key != d.key || !d.all[n-1].goesOn(f) {
			d.all, d.key = append(d.whole(), detail{}), key
			d.text.Reset()
		}
		last := d.all[len(d.all)-1]
		for name, value := range f {
			if last[name] == nil || isSet(value) {
				d.size += len(value) - len(last[name])
				last[name] = value
			}
		}
		d.text.WriteString(text)
		d.size += len(text)
		readable += text
	}
	return readable
}

func (d *details) whole() []detail {
	if d.key != "" {
		d.all[len(d.all)-1][d.key], _ = json.Marshal(d.text.String()) // a string always can be
	}
	return d.all
}

func (d detail) readable() (key, text string) {
	switch string(d["type"]) {
	case `"reasoning.text"`:
		key = "text"
	case `"reasoning.summary"`:
		key = "summary"
	default:
		return "", ""
	}
	_ = json.Unmarshal(d[key], &text) // a fragment may bring only the signature
	return key, text
}

func (d detail) goesOn(next detail) bool {
	return string(d["index"]) == string(next["index"]) && !isSet(d["signature"])
}

func isSet(value json.RawMessage) bool {
	return len(value) > 0 && string(value) != "null" && string(value) != `""`
}
