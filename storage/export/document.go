package export

import (
	"cmp"
	"slices"

	"agentdesk/agent"
)

// Version is that of the JSON document, and of a backup.
const Version = 1

// A Document is a conversation as JSON. It holds no secret and no server's handle.
type Document struct {
	Version int `json:"agentdesk"`
	agent.Summary
	// Messages are those that the reader sees, and Others the versions that were edited or regenerated away.
	Messages []Message            `json:"messages"`
	Others   []Message            `json:"otherVersions,omitempty"`
	Queued   []agent.UnsentPrompt `json:"queued,omitempty"`
	Draft    string               `json:"draft,omitempty"`
	Runs     []agent.PastRun      `json:"runs,omitempty"`
	Own      agent.OwnSettings    `json:"settings,omitzero"`
}

// A Message also has its text in one piece, for programs that need no more.
type Message struct {
	agent.Message
	Text string `json:"text"`
	// Number is its place among all versions of all messages.
	Number int `json:"number"`
}

func documentOf(w agent.Whole) Document {
	doc := Document{Version: Version, Summary: w.Summary, Messages: []Message{}, Queued: w.Unsent, Draft: w.Draft, Runs: w.Runs, Own: w.Own}
	onPath := w.Last
	for i, m := range slices.Backward(w.Messages) {
		if m.ID == onPath {
			doc.Messages, onPath = append(doc.Messages, Message{m, m.Text(), i}), m.Parent
		} else {
			doc.Others = append(doc.Others, Message{m, m.Text(), i})
		}
	}
	slices.Reverse(doc.Messages)
	slices.Reverse(doc.Others)
	return doc
}

// Whole is the conversation that the document was made of.
func (d Document) Whole() agent.Whole {
	w := agent.Whole{Summary: d.Summary, Unsent: d.Queued, Draft: d.Draft, Runs: d.Runs, Own: d.Own}
	all := slices.Concat(d.Messages, d.Others)
	slices.SortStableFunc(all, func(a, b Message) int { return cmp.Compare(a.Number, b.Number) })
	for _, m := range all {
		w.Messages = append(w.Messages, m.Message)
	}
	if n := len(d.Messages); n > 0 {
		w.Last = d.Messages[n-1].ID
	}
	return w
}
