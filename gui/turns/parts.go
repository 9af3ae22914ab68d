package turns

import (
	"encoding/json"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/dustin/go-humanize"

	"agentdesk/agent"
	"agentdesk/approvals"
	"agentdesk/gui/requests"
	"agentdesk/gui/transcript"
)

// PartKey is the key of the item that shows a message's part.
func PartKey(part int) string { return strconv.Itoa(part) }

func (m *Mapper) parts(message *agent.Message) []transcript.Item {
	if message.Role == agent.User {
		return m.prompt(message)
	}
	items := make([]transcript.Item, 0, len(message.Parts))
	if omitted := message.Omitted(); omitted > 0 {
		items = append(items, aside("omitted", humanize.IBytes(uint64(omitted))+" from the start of this answer is not shown.",
			transcript.Action{Label: "Show all", Primary: true, Do: func() { m.ShowWhole(message) }}))
	}
	for i, p := range message.Parts {
		growing := message.State == agent.Running && i == len(message.Parts)-1
		if item, shown := m.part(p, growing); shown {
			item.Key = PartKey(i)
			items = append(items, item)
		}
	}
	return items
}

func (m *Mapper) prompt(message *agent.Message) (items []transcript.Item) {
	for i, f := range message.Files() {
		item := m.file(f)
		item.Key, item.Right = PartKey(i), true
		items = append(items, item)
	}
	if text := message.Text(); text != "" || items == nil {
		items = append(items, bubble(text))
	}
	return items
}

// bubble folds a prompt away that would take many screens to scroll past.
func bubble(text string) transcript.Item {
	const long = 16 << 10
	item := transcript.Item{Key: "prompt", Kind: transcript.Prompt, Text: text}
	if len(text) <= long {
		return item
	}
	return transcript.Item{Key: "long", Kind: transcript.Fold, Title: "Your prompt", Subject: Gist(text), Note: humanize.IBytes(uint64(len(text))),
		Children: []transcript.Item{item}}
}

func (m *Mapper) part(p agent.Part, growing bool) (item transcript.Item, shown bool) {
	switch {
	case p.Kind == agent.Text:
		return transcript.Item{Kind: transcript.Markdown, Text: p.Text, Growing: growing}, p.Text != "" || p.Omitted == 0
	case p.Kind == agent.Thinking:
		return thinking(p, growing), true
	case p.Kind == agent.Unheard:
		return unheard(p), true
	case p.Kind == agent.Tool:
		item = m.calls.get(p.Tool, call)
		item.Note = CallNote(p)
		return item, true
	case p.Kind == agent.Plan:
		return plan(p.Plan), len(p.Plan) > 0
	case p.Kind == agent.Request && p.Request.Decision != nil:
		return m.records.get(p.Request, decided), true
	}
	return m.rich(p)
}

func thinking(p agent.Part, growing bool) transcript.Item {
	title := "Thought"
	switch {
	case growing:
		title = "Thinking…"
	case took(p) > 0:
		title += " for " + agent.Elapsed(took(p))
	}
	return transcript.Item{Kind: transcript.Fold, Tone: transcript.Muted, Title: title, Open: growing,
		Children: []transcript.Item{{Key: "text", Kind: transcript.Plain, Tone: transcript.Muted, Text: p.Text, Growing: growing}}}
}

func unheard(p agent.Part) transcript.Item {
	item := transcript.Item{Kind: transcript.Fold, Tone: transcript.Muted, Title: "Cut off here, after " + agent.Elapsed(time.Duration(p.HeardMS)*time.Millisecond)}
	if p.Text != "" {
		item.Children = []transcript.Item{{Key: "text", Kind: transcript.Plain, Tone: transcript.Muted, Text: "Not heard: " + p.Text}}
	}
	return item
}

// took is zero where the time is unknown, or too short to be worth a figure.
func took(p agent.Part) time.Duration {
	if d := p.Ended.Sub(p.Started); !p.Started.IsZero() && d >= 50*time.Millisecond {
		return d
	}
	return 0
}

// Mark is the sign for a state of progress, and its tone.
func Mark(progress agent.Progress) (string, transcript.Tone) {
	switch progress {
	case agent.Completed:
		return "✓", transcript.Good
	case agent.Errored:
		return "✕", transcript.Bad
	case agent.Abandoned:
		return "–", transcript.Muted
	case agent.Pending:
		return "○", transcript.Muted
	}
	return "●", transcript.Busy
}

// CallNote is how long a tool call took, or else what became of it.
func CallNote(p agent.Part) string {
	switch progress := p.Tool.Progress; {
	case progress == agent.Errored:
		return "failed"
	case progress == agent.Abandoned:
		return "not finished"
	case progress == agent.Pending:
		return "pending"
	case !progress.Final():
		return "running"
	case took(p) > 0:
		return agent.Elapsed(took(p))
	}
	return ""
}

func call(c *agent.ToolCall) transcript.Item {
	item := transcript.Item{Kind: transcript.Fold, Title: Gist(c.Name), Subject: Gist(c.Subject)}
	item.Mark, item.Tone = Mark(c.Progress)
	if len(c.Args) > 0 {
		item.Children = []transcript.Item{data("Arguments", string(c.Args))}
	}
	if c.Output != "" {
		item.Children = append(item.Children, data("Output", c.Output))
	}
	return item
}

func data(title, text string) transcript.Item {
	item := transcript.Item{Key: title, Kind: transcript.Code, Title: title, Text: text}
	if raw := json.RawMessage(text); json.Valid(raw) {
		item.Text, item.Language = approvals.Indented(raw), "json"
	}
	return item
}

func plan(steps []agent.Step) transcript.Item {
	item := transcript.Item{Kind: transcript.Fold, Tone: transcript.Muted, Title: "Plan", Open: true}
	done := 0
	for i, step := range steps {
		mark, tone := Mark(step.Progress)
		if step.Progress == agent.Completed {
			done++
		}
		if tone != transcript.Busy {
			tone = transcript.Muted
		}
		item.Children = append(item.Children, transcript.Item{Key: PartKey(i), Kind: transcript.Plain, Tone: tone, Text: mark + " " + step.Text})
	}
	item.Note = fmt.Sprintf("%d of %d done", done, len(steps))
	return item
}

func decided(r *approvals.Record) transcript.Item {
	item := transcript.Item{Kind: transcript.Fold, Title: r.Decision.Summary(), Subject: Gist(r.Request.Subject()), Children: requests.Items(*r)}
	switch {
	case r.Decision.Approved:
		item.Mark, item.Tone = Mark(agent.Completed)
	case r.Decision.Answered():
		item.Mark, item.Tone = Mark(agent.Errored)
	default:
		item.Mark, item.Tone = Mark(agent.Abandoned)
	}
	switch {
	case r.Decision.Name != "":
		item.Title, item.Subject = "Gave the file", Gist(r.Decision.Name)
	case r.Decision.Args != nil && r.Request.Kind == approvals.Approval:
		item.Title, item.Subject = "Approved with edits", Gist(string(r.Decision.Args)) // what was asked is not what ran
	case isProse(r.Request):
		item.Subject, item.Note = "", item.Subject
	}
	return item
}

// isProse reports whether a request's subject is a sentence, and not a command or a path.
func isProse(r approvals.Request) bool { return r.Title != "" && r.Subject() == r.Title }

// Gist is the start of an agent's text on one line, with hidden characters marked.
func Gist(text string) string {
	const limit = 160
	start := strings.ToValidUTF8(text[:min(len(text), limit)], "")
	line := approvals.Visible(strings.Join(strings.Fields(start), " "))
	if len(text) > limit {
		line += "…"
	}
	return line
}

// recent holds the items that the last two sources used, by the unchanging value that each shows.
type recent[K comparable] struct{ now, before map[K]transcript.Item }

func (r *recent[K]) age() {
	if len(r.now) > 0 {
		r.now, r.before = nil, r.now
	}
}

func (r *recent[K]) get(key K, word func(K) transcript.Item) transcript.Item {
	item, known := r.now[key]
	if known {
		return item
	}
	if item, known = r.before[key]; !known {
		item = word(key)
	}
	if r.now == nil {
		r.now = make(map[K]transcript.Item, len(r.before))
	}
	r.now[key] = item
	return item
}
