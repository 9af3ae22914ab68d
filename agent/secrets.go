package agent

import (
	"cmp"
	"net/url"
	"slices"
	"strings"
)

const secretMark = "[secret]"

// Secrets are values that must reach no file, log or error text.
type Secrets []string

// Redact blanks the secrets in text, also where a URL has escaped them.
func (secrets Secrets) Redact(text string) string {
	return secrets.spellings(len("true") + 1).blank(text) // blanking a shorter one would shred ordinary words
}

// spellings are the ways in which some secrets are written. The longest come first, since one may hold another.
type spellings []string

func (secrets Secrets) spellings(shortest int) (all spellings) {
	for _, secret := range secrets {
		if len(secret) >= shortest {
			all = all.with(secret).with(url.QueryEscape(secret))
		}
	}
	return all
}

func (all spellings) with(secret string) spellings {
	at, known := slices.BinarySearchFunc(all, secret, func(a, b string) int { return cmp.Or(len(b)-len(a), strings.Compare(a, b)) })
	if known {
		return all
	}
	return slices.Insert(slices.Clip(all), at, secret)
}

func (all spellings) blank(text string) string {
	for _, secret := range all {
		text = strings.ReplaceAll(text, secret, secretMark)
	}
	return text
}

// begunAtEnd is the length of the longest end of text with which a secret starts.
func (all spellings) begunAtEnd(text string) (longest int) {
	for _, secret := range all {
		for n := min(len(secret)-1, len(text)); n > longest; n-- {
			if strings.HasSuffix(text, secret[:n]) {
				longest = n
			}
		}
	}
	return longest
}

// shortestInAnswer is the length from which a secret is blanked in an answer. Local servers take a word
// such as "ollama" as their key.
const shortestInAnswer = 12

// A Redactor blanks secrets in the events of one run. An agent's commands inherit its keys, and one such as
// env prints them. A secret may be split between events, so text that could be the start of one is held back
// until more comes. It blanks nothing before SetLaunch, and is not safe for concurrent use.
type Redactor struct {
	// Every setting of an MCP server counts as a secret, even a folder, so those are left in the agent's words.
	inWords, inOutput spellings

	held  []chunk         // at most one of each stream
	calls map[string]bool // the IDs of those that it has seen
}

// A chunk is a piece of a stream: of the answer's text, of its thinking, or of one call's output.
type chunk struct {
	stream   Key // the ID is that of the call, or else the Origin
	text     string
	replaces bool // text takes the place of all that came before in the stream
	offset   int64
	begun    int // how many bytes at the end of text could be the start of a secret
}

// SetLaunch names the secrets, in place of any earlier ones.
func (r *Redactor) SetLaunch(launch Launch) {
	r.inWords, r.inOutput = launch.Access.Secrets.spellings(shortestInAnswer), launch.Secrets().spellings(shortestInAnswer)
}

func (r *Redactor) spellingsIn(kind Kind) *spellings {
	if kind == Tool || kind == Restate {
		return &r.inOutput
	}
	return &r.inWords
}

// Redact passes e on to emit without the secrets, after any held text that must come before it.
func (r *Redactor) Redact(e Event, emit func(Event)) {
	all := r.spellingsIn(e.Kind)
	if len(*all) == 0 && len(r.held) == 0 {
		emit(e)
		return
	}
	c, isChunk := chunkOf(e)
	if e.Kind == Restate {
		r.held = nil
		e.Parts = redactParts(e.Parts, r.inWords, r.inOutput)
	}
	r.releaseBefore(e, c.stream, emit)
	if !isChunk {
		e.Text = all.blank(e.Text)
		emit(e)
		return
	}
	c = r.afterHeld(c)
	c.text = all.blank(c.text)
	if ends := e.Opaque != nil || e.Tool != nil && e.Tool.Progress.Final(); !ends {
		c.begun = all.begunAtEnd(c.text)
	}
	if rest := r.holdBack(c); rest.text != "" || c.begun == 0 || e.Kind == Tool {
		emit(rest.into(e))
	}
}

// Flush passes on all that is held. It is for the end of the run.
func (r *Redactor) Flush(emit func(Event)) { r.release(emit, func(chunk) bool { return true }) }

// releaseBefore passes on the held chunks of other streams that e must not overtake.
func (r *Redactor) releaseBefore(e Event, own Key, emit func(Event)) {
	addsPart := r.addsPart(e)
	r.release(emit, func(held chunk) bool {
		// An offset says that all before it is stored, so none may pass held text.
		return held.stream != own && (e.Offset != 0 || held.offset != 0 || addsPart && held.stream.Kind != Tool)
	})
}

// release passes on the held chunks that are due. emit may call Flush.
func (r *Redactor) release(emit func(Event), due func(chunk) bool) {
	for i := slices.IndexFunc(r.held, due); i >= 0; i = slices.IndexFunc(r.held, due) {
		c := r.held[i]
		r.held = slices.Delete(r.held, i, i+1)
		if cut := len(c.text) - c.begun; r.givesAway(c.stream.Kind, c.text[cut:]) {
			c.text = c.text[:cut] + secretMark
		}
		e := Event{Origin: c.stream.ID}
		if c.stream.Kind == Tool {
			e = Event{Tool: &ToolCall{ID: c.stream.ID}}
		}
		emit(c.into(e))
	}
}

// givesAway reports whether the start of a secret, which cannot be held any longer, has to be blanked. Since
// the rest may still follow, that counts as a secret from now on.
func (r *Redactor) givesAway(kind Kind, start string) bool {
	const shortestPart = shortestInAnswer / 2
	all, telling := r.spellingsIn(kind), len(start) >= shortestInAnswer
	for _, secret := range *all {
		switch rest, begun := strings.CutPrefix(secret, start); {
		case begun && len(rest) >= shortestPart:
			*all = all.with(rest)
		case begun && len(start) >= shortestPart:
			telling = true
		}
	}
	return telling
}

// addsPart reports whether e may add a part to the answer, and so end the text or thinking before it.
func (r *Redactor) addsPart(e Event) bool {
	if e.Tool == nil {
		return e.Kind != Spent && e.Kind != Skip
	}
	if r.calls == nil {
		r.calls = map[string]bool{}
	}
	seen := r.calls[e.Tool.ID]
	r.calls[e.Tool.ID] = true
	return !seen
}

// afterHeld joins c to what is held of its stream.
func (r *Redactor) afterHeld(c chunk) chunk {
	i := slices.IndexFunc(r.held, func(held chunk) bool { return held.stream == c.stream })
	if i < 0 {
		return c
	}
	held := r.held[i]
	r.held = slices.Delete(r.held, i, i+1)
	c.offset = max(c.offset, held.offset)
	if !c.replaces {
		c.text, c.replaces = held.text+c.text, held.replaces
	}
	return c
}

// holdBack keeps the end of c that could start a secret, and returns the rest. A chunk with an offset is
// kept whole, so that a resumed run neither loses nor repeats any of it.
func (r *Redactor) holdBack(c chunk) (rest chunk) {
	if c.begun == 0 {
		return c
	}
	rest = chunk{stream: c.stream}
	if cut := len(c.text) - c.begun; cut > 0 && c.offset == 0 {
		rest.text, rest.replaces = c.text[:cut], c.replaces
		c.text, c.replaces = c.text[cut:], false
	}
	r.held = append(r.held, c)
	return rest
}

func chunkOf(e Event) (c chunk, isChunk bool) {
	c = chunk{stream: Key{e.Kind, e.Origin}, text: e.Text, offset: e.Offset}
	switch {
	case e.Kind == Text, e.Kind == Thinking:
	case e.Kind == Final && e.Text != "":
		c.stream.Kind, c.replaces = Text, true
	case e.Kind == Tool && e.Tool != nil:
		c.stream.ID, c.text, c.replaces = e.Tool.ID, e.Tool.Output+e.Text, e.Tool.Output != ""
	default:
		return chunk{}, false
	}
	return c, true
}

// into returns e with the chunk in the place of its own text.
func (c chunk) into(e Event) Event {
	e.Kind, e.Text, e.Offset = c.stream.Kind, c.text, c.offset
	switch {
	case e.Kind == Tool:
		e.Tool = new(*e.Tool)
		e.Tool.Output = ""
		if c.replaces {
			e.Tool.Output, e.Text = c.text, ""
		}
	case c.replaces:
		e.Kind = Final
	}
	return e
}

func redactParts(parts []Part, inWords, inOutput spellings) []Part {
	parts = slices.Clone(parts)
	for i, p := range parts {
		parts[i].Text = inWords.blank(p.Text)
		if p.Tool != nil {
			parts[i].Tool = new(*p.Tool)
			parts[i].Tool.Output = inOutput.blank(p.Tool.Output)
		}
	}
	return parts
}
