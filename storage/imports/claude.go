package imports

import (
	"cmp"
	"encoding/json"
	"path"
	"slices"
	"strconv"
	"strings"
	"time"

	"agentdesk/agent"
	"agentdesk/agent/pattern"
	"agentdesk/storage/export"
)

type claude struct {
	UUID, Name string
	CreatedAt  time.Time       `json:"created_at"`
	UpdatedAt  time.Time       `json:"updated_at"`
	Leaf       string          `json:"current_leaf_message_uuid"`
	Messages   []claudeMessage `json:"chat_messages"`
}

type claudeMessage struct {
	UUID, Sender, Text string
	Created            time.Time `json:"created_at"`
	Parent             string    `json:"parent_message_uuid"`
	Content            []json.RawMessage
	Attachments, Files []claudeFile
	FilesV2            []claudeFile `json:"files_v2"`
}

type claudeFile struct {
	Name string `json:"file_name"`
	Text string `json:"extracted_content"`
}

type block struct {
	Type, Text, Thinking, Title string
	ID, Name                    string
	Input                       json.RawMessage
	Use                         string `json:"tool_use_id"`
	Content                     json.RawMessage
	Failed                      bool `json:"is_error"`
}

func (c claude) whole() (agent.Whole, error) {
	o := outline{vendor: "Claude", id: c.UUID, title: c.Name, created: c.CreatedAt, updated: c.UpdatedAt, current: c.Leaf}
	branched := slices.ContainsFunc(c.Messages, func(m claudeMessage) bool { return m.Parent != "" })
	for i, m := range c.Messages {
		n := &node{id: cmp.Or(m.UUID, strconv.Itoa(i)), parent: m.Parent, role: agent.Assistant, at: m.Created, parts: m.parts()}
		if m.Sender == "human" {
			n.role = agent.User
		}
		if !branched && i > 0 {
			n.parent = o.nodes[i-1].id
		}
		o.nodes = append(o.nodes, n)
	}
	return o.whole()
}

var placeholder = pattern.Lazy("\\s*```\\s*This block is not supported on your current device yet\\.\\s*```")

func (m claudeMessage) parts() (parts []agent.Part) {
	named := map[string]bool{}
	for i, f := range slices.Concat(m.Attachments, m.FilesV2, m.Files) {
		if i >= len(m.Attachments) && named[f.Name] {
			continue
		}
		file := &agent.File{Name: cmp.Or(f.Name, "Pasted text")}
		named[f.Name] = true
		if f.Text != "" {
			file.MediaType, file.Data = "text/plain", []byte(f.Text)
		}
		parts = append(parts, agent.Part{Kind: agent.Attached, File: file})
	}
	if len(m.Content) == 0 { // otherwise the text is a lossy copy
		return append(parts, m.prose(placeholder().ReplaceAllString(m.Text, ""))...)
	}
	for _, raw := range m.Content {
		var b block
		_ = lenient(raw, &b) // it is known to be JSON
		switch b.Type {
		case "text", "voice_note":
			parts = append(parts, m.prose(b.Text)...)
		case "thinking":
			parts = append(parts, textPart(agent.Thinking, b.Thinking)...)
		case "tool_use":
			parts = slices.Concat(parts, callPart(agent.ToolCall{ID: b.ID, Name: b.Name, Args: b.Input, Progress: agent.Working}), b.document())
		case "tool_result":
			parts = append(parts, resultPart(b.Use, b.Name, b.output(), b.Failed)...)
		case "token_budget", "injected_prompt_block":
		default:
			parts = append(parts, unknownPart(b.Type, raw)...)
		}
	}
	return parts
}

func (b block) output() string {
	var items []struct{ Text, Title, URL string }
	if json.Unmarshal(b.Content, &items) != nil {
		return string(b.Content)
	}
	lines := make([]string, len(items))
	for i, item := range items {
		lines[i] = strings.TrimSpace(strings.TrimSpace(item.Title+" "+item.URL) + "\n" + item.Text)
	}
	return strings.Join(lines, "\n")
}

// document shows what a call wrote, which was the answer's substance. Later edits stay calls.
func (b block) document() []agent.Part {
	var input struct {
		Title, Language, Content, Path string
		FileText                       string `json:"file_text"`
	}
	if b.Name != "artifacts" && b.Name != "create_file" || lenient(b.Input, &input) != nil {
		return nil
	}
	return artifact(cmp.Or(input.Title, input.Path), cmp.Or(input.Language, strings.TrimPrefix(path.Ext(input.Path), ".")), input.Content+input.FileText)
}

func artifact(title, language, content string) []agent.Part {
	if content == "" {
		return nil
	}
	return textPart(agent.Text, strings.TrimSpace(title+"\n"+export.Fenced(language, content)))
}

var (
	inlineTag = pattern.Lazy(`(?s)<antThinking>(.*?)</antThinking>|<antArtifact\b([^>]*)>\n?(.*?)</antArtifact>`)
	attribute = pattern.Lazy(`(\w+)="([^"]*)"`)
)

// prose takes apart the tags that older answers have in their text.
func (m claudeMessage) prose(text string) (parts []agent.Part) {
	for m.Sender != "human" && strings.Contains(text, "<ant") {
		at := inlineTag().FindStringSubmatchIndex(text)
		if at == nil {
			break
		}
		parts = append(parts, textPart(agent.Text, strings.TrimSpace(text[:at[0]]))...)
		if at[2] >= 0 {
			parts = append(parts, textPart(agent.Thinking, text[at[2]:at[3]])...)
		} else {
			attributes := map[string]string{}
			for _, pair := range attribute().FindAllStringSubmatch(text[at[4]:at[5]], -1) {
				attributes[pair[1]] = pair[2]
			}
			parts = append(parts, artifact(attributes["title"], attributes["language"], text[at[6]:at[7]])...)
		}
		text = strings.TrimSpace(text[at[1]:])
	}
	return append(parts, textPart(agent.Text, text)...)
}
