package a2a

import (
	"cmp"
	"encoding/json"
	"maps"
	"math"
	"reflect"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/a2aproject/a2a-go/v2/a2a"

	"agentdesk/agent"
)

// An assembler makes one answer of a turn's messages and artifacts. Servers have no offsets, and may
// replace an artifact, so it keeps them all and can emit them again from the start.
type assembler struct {
	dedup    *agent.Deduplicator
	pieces   []*piece
	byKey    map[string]*piece
	last     *piece       // whose text was emitted last
	waiting  []toolUpdate // calls that wait for an approval
	answered map[string]bool
	held     string // the text from before a relaunch
	gemini   bool
}

// A piece is a message or an artifact.
type piece struct {
	artifact *a2a.Artifact // nil for a message
	closing  bool          // the message with which the task ends or asks
	parts    a2a.ContentParts

	// Some agents give all the chunks of a message one id.
	text   []byte           // of them all
	chunk  a2a.ContentParts // the latest
	chunks int
	filed  int // how many of them the last snapshot's history had
}

// join adds a chunk to a message, unless it is the whole message again. A chunk that equals the only
// one so far is a real repeat, except in the message that closes the task.
func (p *piece) join(m *a2a.Message, closing bool) (joined bool) {
	text := textOf(m)
	isWhole := text == string(p.text) && (text != "" || p.endsWith(m))
	if isWhole && (closing || !p.endsWith(m)) {
		return false
	}
	p.parts, p.text, p.chunk, p.chunks = append(p.parts, m.Parts...), append(p.text, text...), m.Parts, p.chunks+1
	return true
}

func (p *piece) endsWith(m *a2a.Message) bool { return reflect.DeepEqual(p.chunk, m.Parts) }

func newAssembler(held agent.Message, emit func(agent.Event)) *assembler {
	return &assembler{dedup: agent.NewDeduplicator(held, emit), byKey: map[string]*piece{}, answered: map[string]bool{}, held: held.Text()}
}

func (s *assembler) piece(key string) (p *piece, known bool) {
	p, known = s.byKey[key]
	if !known || key == "" {
		p, known = &piece{}, false
		s.pieces, s.byKey[key] = append(s.pieces, p), p
	}
	return p, known
}

func (s *assembler) message(m *a2a.Message, closing bool) {
	if m.Role == a2a.MessageRoleUser {
		return
	}
	p, known := s.piece(m.ID)
	if !known {
		p.closing = closing
	}
	if p.join(m, closing) {
		s.emitParts(p, m.Parts)
	}
}

// statusMessage takes the message of a snapshot's status, which may have been emitted already.
func (s *assembler) statusMessage(m *a2a.Message, closing bool) {
	p := s.byKey[m.ID]
	if p != nil && m.ID != "" && p.endsWith(m) && p.chunks > p.filed {
		return
	}
	// Where a history has only the first chunk, those since are in what we held.
	if rest, agrees := strings.CutPrefix(s.held, s.dedup.Tail(math.MaxInt)); agrees && m.ID != "" {
		missed := strings.TrimSuffix(rest, textOf(m))
		if missed != "" && (p != nil || strings.ReplaceAll(missed, textOf(m), "") == "") {
			s.message(&a2a.Message{ID: m.ID, Parts: a2a.ContentParts{a2a.NewTextPart(missed)}}, false)
			s.byKey[m.ID].chunk = m.Parts // so that an equal chunk counts as a repeat
		}
	}
	s.message(m, closing)
}

// artifact adds to an artifact, or else replaces it and reports that.
func (s *assembler) artifact(a *a2a.Artifact, appends bool) (replaced bool) {
	p, known := s.piece("artifact " + string(a.ID))
	p.artifact = a
	if appends || !known {
		p.parts = append(p.parts, a.Parts...)
		s.emitParts(p, a.Parts)
		return !appends
	}
	p.parts = slices.Clone(a.Parts)
	s.emitAll()
	s.dedup.Truncate()
	return true
}

// snapshot takes a whole task. Only what follows the prompt is this turn's.
func (s *assembler) snapshot(t *a2a.Task, place handle) {
	earlier := place.Earlier
	filed := map[*piece]*piece{}
	for _, m := range agentMessages(t, place) {
		p, _ := s.piece(m.ID)
		if filed[p] == nil {
			filed[p] = &piece{closing: p.closing}
		}
		filed[p].join(m, false)
	}
	for p, other := range filed {
		if len(other.text) > len(p.text) || len(other.parts) > len(p.parts) {
			*p = *other
		}
		p.filed = other.chunks
	}
	for _, a := range t.Artifacts {
		if a != nil && len(a.Parts) > earlier[a.ID] {
			p, _ := s.piece("artifact " + string(a.ID))
			p.artifact, p.parts = a, slices.Clone(a.Parts[earlier[a.ID]:])
		}
	}
	s.emitAll()
}

// agentMessages lists the agent's messages in a turn, short of the one that the status holds. Servers that
// file that one at once keep only one message with each id.
func agentMessages(t *a2a.Task, place handle) []*a2a.Message {
	at := promptIn(t, place.Turn)
	if at < 0 {
		return nil
	}
	messages := slices.DeleteFunc(slices.Clone(t.History[at+1:]), func(m *a2a.Message) bool {
		return m == nil || m.Role == a2a.MessageRoleUser || m.ID == place.Question
	})
	if now := t.Status.Message; now != nil {
		sameID := func(m *a2a.Message) bool { return m.ID == now.ID }
		i := slices.IndexFunc(messages, sameID)
		if i >= 0 && !slices.ContainsFunc(messages[i+1:], sameID) && reflect.DeepEqual(messages[i].Parts, now.Parts) {
			return slices.Delete(messages, i, i+1)
		}
	}
	return messages
}

func promptIn(t *a2a.Task, id string) int {
	return slices.IndexFunc(t.History, func(m *a2a.Message) bool { return m != nil && m.ID == id })
}

func (s *assembler) emitAll() {
	s.dedup.Rewind()
	s.last, s.waiting = nil, nil
	for _, p := range s.pieces {
		s.emitParts(p, p.parts)
	}
}

func (s *assembler) countParts(earlier map[a2a.ArtifactID]int) map[a2a.ArtifactID]int {
	counts := map[a2a.ArtifactID]int{}
	maps.Copy(counts, earlier)
	for _, p := range s.pieces {
		if p.artifact != nil {
			counts[p.artifact.ID] += len(p.parts)
		}
	}
	return counts
}

func (s *assembler) emitParts(p *piece, parts a2a.ContentParts) {
	for _, part := range parts {
		if part == nil {
			continue
		}
		switch content := part.Content.(type) {
		case a2a.Text:
			if part.Metadata["adk_thought"] == true {
				s.dedup.Thinking(string(content))
			} else {
				s.say(p, string(content))
			}
		case a2a.Raw:
			s.dedup.File(agent.File{Name: p.nameOf(part), MediaType: part.MediaType, Data: content, Size: int64(len(content))})
		case a2a.URL:
			s.dedup.File(agent.File{Name: p.nameOf(part), MediaType: part.MediaType, URL: string(content)})
		case a2a.Data:
			if data, _ := json.MarshalIndent(content.Value, "", "  "); !s.emitGeminiData(data) { // it came from JSON
				s.dedup.Paragraph()
				s.dedup.Text("```json\n" + string(data) + "\n```" + agent.Paragraph)
			}
		}
	}
}

func (p *piece) nameOf(part *a2a.Part) string {
	if p.artifact != nil {
		return cmp.Or(part.Filename, p.artifact.Name, "file")
	}
	return cmp.Or(part.Filename, "file")
}

func (s *assembler) say(p *piece, text string) {
	if text == "" {
		return
	}
	if s.last != nil && s.last != p && (p.artifact != nil || s.last.artifact != nil || p.closing || s.standsAlone(text)) {
		s.dedup.Paragraph()
	}
	s.last = p
	s.dedup.Text(text)
}

// standsAlone tells a status of its own from the next token of an answer, which agents send alike.
func (s *assembler) standsAlone(text string) bool {
	first, _ := utf8.DecodeRuneInString(text)
	return unicode.IsUpper(first) && strings.Contains(text, " ") && strings.ContainsAny(s.dedup.Tail(len("…")), ".!?…") &&
		strings.TrimSpace(s.dedup.Tail(1)) != ""
}

func textOf(m *a2a.Message) string {
	if m == nil {
		return ""
	}
	var text strings.Builder
	for _, part := range m.Parts {
		if part != nil {
			text.WriteString(part.Text())
		}
	}
	return text.String()
}
