package turns

import (
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/dustin/go-humanize"

	"agentdesk/agent"
	"agentdesk/approvals"
	"agentdesk/gui/icons"
	"agentdesk/gui/requests"
	"agentdesk/gui/transcript"
)

// PartKey is the key of the item that shows a message's part.
func PartKey(part int) string { return strconv.Itoa(part) }

func (m *Mapper) items(message *agent.Message, folder string) []transcript.Item {
	if message.Role == agent.User {
		return m.prompt(message)
	}
	return m.answer(message, folder)
}

func (m *Mapper) prompt(message *agent.Message) (items []transcript.Item) {
	for i, f := range message.Files() {
		if f.Link != "" && f.Blob == "" { // the agent reads it itself, and the prompt names it
			continue
		}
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
	case p.Kind == agent.Notice:
		return transcript.Item{Kind: transcript.Fold, Icon: icons.Info, Tip: "A notice from the agent", Title: approvals.Visible(strings.TrimSpace(p.Text))}, true
	case p.Kind == agent.Summarized:
		return transcript.Item{Kind: transcript.Fold, Tone: transcript.Muted, Title: agent.SummaryNote,
			Children: []transcript.Item{{Key: "text", Kind: transcript.Markdown, Text: p.Text}}}, true
	case p.Kind == agent.Plan:
		return plan(p.Plan), len(p.Plan) > 0
	case p.Kind == agent.Request && p.Request.Decision != nil:
		return decided(p.Request), true
	}
	return m.rich(p)
}

func thinking(p agent.Part, growing bool) transcript.Item {
	title := "Thought"
	switch {
	case growing:
		title = "Thinking…"
	case p.Took() > 0:
		title += " for " + agent.Elapsed(p.Took())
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

// plan is folded away, since Activity shows it. Its line names the step in hand.
func plan(steps []agent.Step) transcript.Item {
	item := transcript.Item{Kind: transcript.Fold, Icon: icons.Steps, Tip: "The agent's plan", Title: "Plan"}
	done := 0
	for i, step := range steps {
		switch step.Progress {
		case agent.Completed:
			done++
		case agent.Working:
			item.Title = "Plan: " + Gist(step.Text)
		}
		sign := StepSign(step.Progress)
		item.Children = append(item.Children, transcript.Item{Key: "step " + strconv.Itoa(i), Kind: transcript.Fold,
			Icon: sign.Icon, Tone: sign.Tone, Tip: sign.Tip, Title: approvals.Visible(step.Text)})
	}
	item.Note = fmt.Sprintf("%d of %d done", done, len(steps))
	return item
}

// decided is the row of a request that is no mark on a call.
func decided(r *approvals.Record) transcript.Item {
	item := transcript.Item{Kind: transcript.Fold, Icon: icons.Shield, Tip: r.Request.Heading(), Title: r.Summary(),
		Subject: Gist(r.Request.Subject()), Children: requests.Items(*r)}
	if r.Decision.Answered() && !r.Decision.Approved {
		item.Tone = transcript.Bad
	}
	switch {
	case r.Decision.Name != "":
		item.Title, item.Subject = "Gave the file", Gist(r.Decision.Name)
	case r.Decision.Args != nil && r.Request.Kind == approvals.Approval:
		item.Subject = Gist(string(r.Decision.Args)) // what was asked is not what ran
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

// recent holds what the last two sources used.
type recent[K comparable, V any] struct{ now, before map[K]V }

func (r *recent[K, V]) age() {
	if len(r.now) > 0 {
		r.now, r.before = nil, r.now
	}
}

func (r *recent[K, V]) get(key K, create func(K) V) V {
	value, known := r.now[key]
	if known {
		return value
	}
	value, known = r.before[key]
	if !known {
		value = create(key)
	}
	if r.now == nil {
		r.now = make(map[K]V, len(r.before))
	}
	r.now[key] = value
	return value
}
