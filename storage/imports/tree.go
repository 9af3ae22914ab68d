package imports

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"strconv"
	"strings"
	"time"

	"agentdesk/agent"
	"agentdesk/storage"
)

// A node is a vendor's message. One with no parts is left out, and its children move up.
type node struct {
	id, parent string
	role       agent.Role
	at         time.Time
	parts      []agent.Part
	unfinished bool

	children []*node
	visited  bool
	message  int // the index, from 1, of the message that holds it, or that comes before it
}

// An outline is a vendor's conversation. Its nodes are in the order of versions.
type outline struct {
	vendor, id, title string
	created, updated  time.Time
	nodes             []*node
	current           string
	// chains says that one reply may be several nodes in a row.
	chains bool
}

func (o outline) whole() (storage.Whole, error) {
	if o.id == "" && len(o.nodes) > 0 {
		o.id = o.title + o.created.UTC().String() + o.nodes[len(o.nodes)-1].id
	}
	w := storage.Whole{Conversation: storage.Conversation{ID: idOf(o.vendor, o.id), Agent: o.vendor + " (imported)"}}
	byID, roots := o.link()
	for _, root := range append(roots, o.nodes...) { // those that no root leads to are in a cycle
		o.walk(root, &w)
	}
	if len(w.Messages) == 0 {
		return w, errors.New("all its messages are empty")
	}
	newest := &w.Messages[0]
	for i := range w.Messages {
		if m := &w.Messages[i]; !m.Created.Before(newest.Created) {
			newest = m
		}
	}
	if w.Last = newest.ID; byID[o.current] != nil && byID[o.current].message > 0 {
		w.Last = w.Messages[byID[o.current].message-1].ID
	}
	w.Title = cmp.Or(agent.TitleOf(o.title), agent.TitleOf(w.Messages[0].Text()), "Untitled")
	w.Created, w.Updated = cmp.Or(o.created, w.Messages[0].Created), cmp.Or(o.updated, newest.Created)
	return w, nil
}

func (o outline) link() (byID map[string]*node, roots []*node) {
	byID = make(map[string]*node, len(o.nodes))
	for _, n := range o.nodes {
		if n.visited = byID[n.id] != nil; !n.visited { // a repeat is never visited
			byID[n.id] = n
		}
	}
	for _, n := range o.nodes {
		if parent := byID[n.parent]; parent != nil && !n.visited {
			parent.children = append(parent.children, n)
		} else {
			roots = append(roots, n)
		}
	}
	return byID, roots
}

// walk adds the messages at and below a node, each after its parent. It keeps its own stack,
// since a conversation is as deep as it is long.
func (o outline) walk(root *node, w *storage.Whole) {
	type step struct {
		*node
		above int  // as node.message
		alone bool // no fork lies between that message and this node
		at    time.Time
	}
	for stack := []step{{node: root, at: cmp.Or(o.created, time.Unix(0, 0))}}; len(stack) > 0; {
		s := stack[len(stack)-1]
		if stack = stack[:len(stack)-1]; s.visited {
			continue
		}
		s.visited, s.message, s.at = true, s.above, cmp.Or(s.node.at, s.at)
		if len(s.parts) > 0 {
			if !o.chains || !s.alone || s.role != agent.Assistant || w.Messages[s.above-1].Role != agent.Assistant {
				s.message = open(w, s.node, s.above, s.at)
			}
			extend(&w.Messages[s.message-1], s.node)
			s.alone = true
		}
		for i := len(s.children) - 1; i >= 0; i-- {
			stack = append(stack, step{s.children[i], s.message, s.alone && len(s.children) == 1, s.at})
		}
	}
}

// open starts a message. Its id begins as its conversation's, which keeps them together in the store's index.
func open(w *storage.Whole, n *node, above int, at time.Time) int {
	sum := sha256.Sum256([]byte(n.id))
	m := agent.Message{ID: w.ID[:19] + hex.EncodeToString(sum[:8]), Role: n.role, Created: at}
	if above > 0 {
		m.Parent = w.Messages[above-1].ID
	}
	w.Messages = append(w.Messages, m)
	return len(w.Messages)
}

// extend adds a node's parts. A result joins its call: by id, or else the first that has none.
func extend(m *agent.Message, n *node) {
	if m.State = agent.Done; n.unfinished {
		m.State = agent.Interrupted
	}
	for _, p := range n.parts {
		if last := len(m.Parts) - 1; p.Tool != nil && p.Tool.Progress.Final() && answer(m, p.Tool) {
			continue
		} else if p.Kind == agent.Thinking && last >= 0 && m.Parts[last].Kind == agent.Thinking {
			m.Parts[last].Text += agent.Paragraph + p.Text
			continue
		}
		if p.Tool != nil && p.Tool.ID == "" {
			p.Tool.ID = "call-" + strconv.Itoa(len(m.Parts))
		}
		m.Parts = append(m.Parts, p)
	}
	agent.SetApart(m.Parts)
}

func answer(m *agent.Message, result *agent.ToolCall) (found bool) {
	for _, p := range m.Parts {
		if call := p.Tool; call != nil && !call.Progress.Final() && (result.ID == "" || result.ID == call.ID) {
			call.Progress, call.Output = result.Progress, result.Output
			return true
		}
	}
	return false
}

// said is a text or a thinking part, or none if it is blank.
func said(kind agent.Kind, text string) []agent.Part {
	if strings.TrimSpace(text) == "" {
		return nil
	}
	return []agent.Part{{Kind: kind, Text: text}}
}

func called(call agent.ToolCall) []agent.Part { return []agent.Part{{Kind: agent.Tool, Tool: &call}} }

func resulted(id, name, output string, failed bool) []agent.Part {
	if failed {
		return called(agent.ToolCall{ID: id, Name: name, Output: output, Progress: agent.Errored})
	}
	return called(agent.ToolCall{ID: id, Name: name, Output: output, Progress: agent.Completed})
}

// unknown keeps what we cannot read, under the vendor's name for it.
func unknown(name string, raw json.RawMessage) []agent.Part {
	return []agent.Part{{Kind: agent.Custom, Datum: &agent.Datum{Name: cmp.Or(name, "unknown"), Value: raw}}}
}
