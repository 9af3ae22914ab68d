package imports

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"slices"
	"strconv"
	"strings"
	"time"

	"agentdesk/agent"
)

// A node is a vendor's message. One with no parts is never stored, and its children move up.
type node struct {
	id, parent string
	role       agent.Role
	at         time.Time
	parts      []agent.Part
	unfinished bool

	hidden bool // it is no part of what was said, and never was

	children []*node
	visited  bool
	message  int   // the index, from 1, of the message that holds it, or that comes before it
	before   *node // in the same message
	next     *node // the first to follow it
}

// maxCopies keeps a conversation that forks without end from filling the store.
const maxCopies = 100

// An outline is a vendor's conversation. Its nodes are in the order of versions.
type outline struct {
	vendor, id, title string
	created, updated  time.Time
	nodes             []*node
	current           string
	// chains says that one reply may be several nodes in a row.
	chains bool
	copies int // of the shared start of a reply
}

func (o *outline) whole() (agent.Whole, error) {
	if o.id == "" && len(o.nodes) > 0 {
		o.id = o.title + o.created.UTC().String() + o.nodes[len(o.nodes)-1].id
	}
	w := agent.Whole{ID: idOf(o.vendor, o.id), Agent: o.vendor + " (imported)"}
	byID, roots := o.link()
	for _, root := range append(roots, o.nodes...) { // those that no root leads to are in a cycle
		o.walk(root, &w)
	}
	for _, m := range w.Messages {
		agent.SetApart(m.Parts)
	}
	first := slices.IndexFunc(w.Messages, func(m agent.Message) bool { return len(m.Parts) > 0 })
	if first < 0 {
		return w, errors.New("all its messages are empty")
	}
	newest := &w.Messages[first]
	for i := range w.Messages {
		if m := &w.Messages[i]; len(m.Parts) > 0 && !m.Created.Before(newest.Created) {
			newest = m
		}
	}
	w.Last = newest.ID
	if current := byID[o.current]; current != nil && current.message > 0 {
		w.Last = w.Messages[current.message-1].ID
	}
	w.Title = cmp.Or(agent.TitleOf(o.title), agent.TitleOf(w.Messages[first].Text()), "Untitled")
	w.Created, w.Updated = o.created, o.updated
	return w, nil
}

func (o *outline) link() (byID map[string]*node, roots []*node) {
	byID = make(map[string]*node, len(o.nodes))
	for _, n := range o.nodes {
		n.visited = byID[n.id] != nil // so that walk skips a repeated id
		if !n.visited {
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
func (o *outline) walk(root *node, w *agent.Whole) {
	type step struct {
		*node
		above *node // the nearest that is in a message
		at    time.Time
	}
	for stack := []step{{root, &node{}, o.created}}; len(stack) > 0; {
		s := stack[len(stack)-1]
		stack = stack[:len(stack)-1]
		if s.visited {
			continue
		}
		s.visited, s.message, s.at = true, s.above.message, cmp.Or(s.node.at, s.at)
		switch {
		case len(s.parts) > 0:
			o.place(w, s.node, s.above, s.at)
			s.above = s.node
		case !s.hidden && !o.continues(s.above, s.node): // it holds the place of what an earlier export may have had
			s.message, s.above = startMessage(w, s.node, s.message, s.at), s.node
		}
		for _, child := range slices.Backward(s.children) {
			stack = append(stack, step{child, s.above, s.at})
		}
	}
}

// continues reports whether n is more of the reply that above is in.
func (o *outline) continues(above, n *node) bool {
	return o.chains && n.role == agent.Assistant && above.role == agent.Assistant && len(above.parts) > 0
}

// place puts a node in a message. Where a reply forks, its first branch goes on in it, so that it is
// the same message in exports from before and after the fork. Each other branch is a new version.
func (o *outline) place(w *agent.Whole, n, above *node, at time.Time) {
	switch {
	case !o.continues(above, n):
		n.message = startMessage(w, n, above.message, at)
	case above.next == nil:
		n.before = above
	default:
		n.message = startMessage(w, n, 0, at)
		version := &w.Messages[n.message-1]
		version.Parent = w.Messages[above.message-1].Parent
		if o.copies < maxCopies {
			n.before, o.copies = above, o.copies+1
			for _, shared := range above.chain() {
				extend(version, shared)
			}
		}
	}
	above.next = cmp.Or(above.next, n)
	extend(&w.Messages[n.message-1], n)
}

// chain lists the nodes of a message as far as n.
func (n *node) chain() (nodes []*node) {
	for ; n != nil; n = n.before {
		nodes = append(nodes, n)
	}
	slices.Reverse(nodes)
	return nodes
}

// startMessage starts a message. Its id begins as its conversation's, which keeps them together in the store's index.
func startMessage(w *agent.Whole, n *node, above int, at time.Time) int {
	sum := sha256.Sum256([]byte(n.id))
	m := agent.Message{ID: w.ID[:19] + hex.EncodeToString(sum[:8]), Role: n.role, Created: at}
	if above > 0 {
		m.Parent = w.Messages[above-1].ID
	}
	w.Messages = append(w.Messages, m)
	return len(w.Messages)
}

// extend adds copies of a node's parts.
func extend(m *agent.Message, n *node) {
	m.State = agent.Done
	if n.unfinished {
		m.State = agent.Interrupted
	}
	for _, p := range n.parts {
		if p.Tool != nil && p.Tool.Progress.Final() && joinResult(m, p.Tool) {
			continue
		}
		if last := len(m.Parts) - 1; p.Kind == agent.Thinking && last >= 0 && m.Parts[last].Kind == agent.Thinking {
			m.Parts[last].Text += agent.Paragraph + p.Text
			continue
		}
		if p.Tool != nil {
			p.Tool = new(*p.Tool)
			p.Tool.ID = cmp.Or(p.Tool.ID, "call-"+strconv.Itoa(len(m.Parts)))
		}
		if p.File != nil {
			p.File = new(*p.File)
		}
		m.Parts = append(m.Parts, p)
	}
}

// joinResult joins a result to its call: by id, or else to the first open one, of its name if there is one.
func joinResult(m *agent.Message, result *agent.ToolCall) (found bool) {
	var match *agent.ToolCall
	for _, p := range m.Parts {
		if call := p.Tool; call != nil && !call.Progress.Final() && (result.ID == "" || result.ID == call.ID) {
			match = cmp.Or(match, call)
			if call.Name == result.Name {
				match = call
				break
			}
		}
	}
	if match != nil {
		match.Progress, match.Output = result.Progress, result.Output
	}
	return match != nil
}

// textPart is a text or a thinking part, or none if it is blank.
func textPart(kind agent.Kind, text string) []agent.Part {
	if strings.TrimSpace(text) == "" {
		return nil
	}
	return []agent.Part{{Kind: kind, Text: text}}
}

func callPart(call agent.ToolCall) []agent.Part { return []agent.Part{{Kind: agent.Tool, Tool: &call}} }

func resultPart(id, name, output string, failed bool) []agent.Part {
	if failed {
		return callPart(agent.ToolCall{ID: id, Name: name, Output: output, Progress: agent.Errored})
	}
	return callPart(agent.ToolCall{ID: id, Name: name, Output: output, Progress: agent.Completed})
}

// unknownPart keeps what we cannot read, under the vendor's name for it.
func unknownPart(name string, raw json.RawMessage) []agent.Part {
	return []agent.Part{{Kind: agent.Custom, Datum: &agent.Datum{Name: cmp.Or(name, "unknown"), Value: raw}}}
}
