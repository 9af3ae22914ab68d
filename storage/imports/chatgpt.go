package imports

import (
	"cmp"
	"encoding/json"
	"path"
	"slices"
	"strings"
	"time"

	"agentdesk/agent"
	"agentdesk/storage/export"
)

type chatGPT struct {
	ID             string
	ConversationID string `json:"conversation_id"`
	Title          string
	Created        time.Time `json:"create_time"`
	Updated        time.Time `json:"update_time"`
	Current        string    `json:"current_node"`
	Archived       bool      `json:"is_archived"`
	Starred        bool      `json:"is_starred"`
	Pinned         time.Time `json:"pinned_time"`
	Mapping        map[string]struct {
		Parent   string
		Children []string
		Message  *gptMessage
	}
}

type gptMessage struct {
	Author    struct{ Role, Name string }
	Created   time.Time `json:"create_time"`
	Content   json.RawMessage
	Recipient string
	Status    string
	Metadata  struct {
		Hidden      bool `json:"is_visually_hidden_from_conversation"`
		System      bool `json:"is_user_system_message"`
		Attachments []struct {
			ID, Name string
			Size     int64
		}
		citations
	}
}

type gptContent struct {
	Type           string `json:"content_type"`
	Parts          []gptPart
	Text, Language string
	Thoughts       []struct{ Summary, Content string }
	Content        string
	URL, Title     string
	Result         string
}

// A gptPart is a string or an object.
type gptPart struct {
	Type  string `json:"content_type"`
	Text  string
	Asset string `json:"asset_pointer"`
	raw   json.RawMessage
}

func (p *gptPart) UnmarshalJSON(data []byte) error {
	if data[0] != '{' {
		return lenient(data, &p.Text)
	}
	type fields gptPart
	p.raw = slices.Clone(data)
	return lenient(data, (*fields)(p))
}

func (c chatGPT) whole(s *Source) (agent.Whole, error) {
	o := outline{vendor: "ChatGPT", id: cmp.Or(c.ConversationID, c.ID), title: c.Title, created: c.Created, updated: c.Updated, current: c.Current, chains: true}
	rank := map[string]int{}
	for id, entry := range c.Mapping {
		for i, child := range entry.Children {
			rank[child] = i
		}
		n := &node{id: id, parent: entry.Parent, role: agent.Assistant, hidden: entry.Message == nil}
		if m := entry.Message; m != nil {
			n.hidden = m.hidden()
			if m.Author.Role == "user" {
				n.role = agent.User
			}
			n.at, n.unfinished, n.parts = m.Created, m.Status == "in_progress", m.parts(s)
		}
		o.nodes = append(o.nodes, n)
	}
	slices.SortFunc(o.nodes, func(a, b *node) int {
		return cmp.Or(rank[a.id]-rank[b.id], a.at.Compare(b.at), strings.Compare(a.id, b.id))
	})
	w, err := o.whole()
	w.Archived, w.Pinned = c.Archived, c.Starred || !c.Pinned.IsZero()
	return w, err
}

func (m *gptMessage) hidden() bool {
	return m.Metadata.Hidden || m.Metadata.System || m.Author.Role == "system"
}

func (m *gptMessage) parts(s *Source) []agent.Part {
	var c gptContent
	_ = lenient(m.Content, &c) // it may be missing
	if m.hidden() || strings.HasSuffix(c.Type, "editable_context") {
		return nil
	}
	parts, text := m.media(s, c)
	switch text = cmp.Or(text, c.Text, c.Result); {
	case m.Author.Role == "tool" && (text != "" || len(parts) == 0):
		return append(resultPart("", m.Author.Name, strings.TrimSpace(c.Title+" "+c.URL+"\n"+text), c.Type == "system_error"), parts...)
	case m.Author.Role == "assistant" && m.Recipient != "" && m.Recipient != "all":
		args := json.RawMessage(text)
		if !json.Valid(args) {
			args, _ = json.Marshal(text) // a string always encodes
		}
		return callPart(agent.ToolCall{Name: m.Recipient, Args: args, Progress: agent.Working})
	}
	return append(parts, m.prose(c, text)...)
}

func (m *gptMessage) prose(c gptContent, text string) (parts []agent.Part) {
	switch c.Type {
	case "text", "multimodal_text", "":
		if m.Author.Role != "user" {
			text = m.Metadata.resolve(text)
		}
		return textPart(agent.Text, text)
	case "code", "execution_output", "system_error", "tether_browsing_display":
		return textPart(agent.Text, strings.TrimSpace(export.Fenced(strings.TrimPrefix(c.Language, "unknown"), text)))
	case "thoughts":
		for _, t := range c.Thoughts {
			parts = append(parts, textPart(agent.Thinking, strings.TrimSpace(t.Summary+"\n"+t.Content))...)
		}
		return parts
	case "reasoning_recap":
		return textPart(agent.Thinking, c.Content)
	case "tether_quote", "sonic_webpage":
		return []agent.Part{{Kind: agent.Cited, Source: &agent.Source{Title: c.Title, URL: c.URL}}}
	}
	return unknownPart(c.Type, m.Content)
}

// media gives a message's files and unknown objects, and the text among them.
func (m *gptMessage) media(s *Source, c gptContent) (parts []agent.Part, text string) {
	attached := map[string]bool{}
	attach := func(id, name string, size int64) {
		if !attached[id] || id == "" {
			name = cmp.Or(name, strings.TrimPrefix(path.Base(s.names[id+".dat"]), "."), id, "file")
			attached[id], parts = true, append(parts, agent.Part{Kind: agent.Attached, File: &agent.File{Name: name, Size: size, Blob: id}})
		}
	}
	for _, a := range m.Metadata.Attachments {
		attach(a.ID, a.Name, a.Size)
	}
	var texts []string
	for _, p := range c.Parts {
		switch _, id, _ := strings.Cut(p.Asset, "://"); {
		case p.Text != "":
			texts = append(texts, p.Text)
		case p.Type == "image_asset_pointer":
			attach(id, "", 0)
		case p.raw != nil && !strings.Contains(p.Type, "audio"): // its transcription is a part of its own
			parts = append(parts, unknownPart(p.Type, p.raw)...)
		}
	}
	return parts, strings.Join(texts, "\n")
}
