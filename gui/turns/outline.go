package turns

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/dustin/go-humanize"

	"agentdesk/agent"
	"agentdesk/approvals"
	"agentdesk/gui/icons"
	"agentdesk/gui/transcript"
)

// Rows are put into transcript.Groups, and those into larger ones. A frame pays only for the groups that have changed.
const (
	groupSize  = 16
	bundleSize = groupSize * groupSize
)

// An outline is an answer's parts as they nest. It words a part again only when that has changed.
type outline struct {
	folder  string
	parts   []agent.Part
	running bool
	omitted int

	top   node
	nodes []*node          // one for each part
	calls map[string]*node // by ID
	asked map[string]*node // the last approval, by the ID of its call
	files []*node
}

// A node is one row: a part, or reads and searches that fold into one line.
type node struct {
	index    int // of its part, or of the first of them
	looks    bool
	parent   *node
	position int // among its parent's children
	children []*node
	// approval is that of a call, and call is that of an approval which shows as a mark on it.
	approval, call *node

	items   []transcript.Item   // none if it does not show
	fresh   bool                // items are up to date
	groups  [][]transcript.Item // the items of its children; nil for a group that has changed
	bundles [][]transcript.Item // its groups, in the same way
}

func (n *node) adopt(child *node) {
	child.parent, child.position = n, len(n.children)
	if child.position%groupSize == 0 {
		n.groups = append(n.groups, nil)
	}
	if child.position%bundleSize == 0 {
		n.bundles = append(n.bundles, nil)
	}
	n.children = append(n.children, child)
	child.touch()
}

// touch marks a node, and all that holds it, as changed.
func (n *node) touch() {
	for ; n.parent != nil; n = n.parent {
		n.fresh = false
		n.parent.groups[n.position/groupSize], n.parent.bundles[n.position/bundleSize] = nil, nil
	}
}

func (o *outline) update(m *agent.Message, folder string) {
	before, wasRunning := o.parts, o.running
	o.parts, o.running = m.Parts, m.State == agent.Running
	if o.calls == nil || folder != o.folder {
		o.folder = folder
		o.rebuild(nil, nil)
		return
	}
	if len(before) > len(o.parts) || !o.compare(before) {
		o.rebuild(before, o.nodes)
		return
	}
	if n := len(before); n > 0 && (n < len(o.parts) || wasRunning != o.running) {
		o.nodes[n-1].touch() // it has stopped growing
	}
	o.extend()
}

// compare marks the parts that differ from before. It reports false if one has to move.
func (o *outline) compare(before []agent.Part) bool {
	if len(before) == 0 || &before[0] == &o.parts[0] {
		return true
	}
	for i := range before {
		was, is := &before[i], &o.parts[i]
		if samePart(was, is) {
			continue
		}
		if !samePlace(was, is) {
			return false
		}
		o.omitted += is.Omitted - was.Omitted
		cmp.Or(o.nodes[i].call, o.nodes[i]).touch()
	}
	return true
}

// samePart relies on a message being a snapshot: nothing that a part points to ever changes.
func samePart(a, b *agent.Part) bool {
	if a.Tool != nil || b.Tool != nil {
		return a.Tool == b.Tool && a.Omitted == b.Omitted
	}
	return a.Kind == b.Kind && a.Text == b.Text && a.Ended.Equal(b.Ended) && a.Omitted == b.Omitted && slices.Equal(a.Plan, b.Plan) &&
		a.Request == b.Request && a.File == b.File && a.Connection == b.Connection && a.Card == b.Card && a.Source == b.Source && a.Datum == b.Datum
}

func samePlace(a, b *agent.Part) bool {
	switch {
	case a.Kind != b.Kind:
		return false
	case a.Tool != nil && b.Tool != nil:
		return a.Tool.ID == b.Tool.ID && a.Tool.Parent == b.Tool.Parent && isLook(a.Tool) == isLook(b.Tool)
	case a.Request != nil && b.Request != nil:
		return a.Request.Request.ID == b.Request.Request.ID && a.Request.Request.Call == b.Request.Request.Call
	}
	return true
}

func isLook(c *agent.ToolCall) bool {
	return c != nil && (c.Sort() == agent.ReadCall || c.Sort() == agent.SearchCall)
}

// rebuild nests the parts anew. It keeps the wording of calls that are as they were.
func (o *outline) rebuild(before []agent.Part, old []*node) {
	*o = outline{folder: o.folder, parts: o.parts, running: o.running, calls: map[string]*node{}, asked: map[string]*node{}}
	o.extend()
	for i, was := range old[:min(len(old), len(o.nodes))] {
		n := o.nodes[i]
		alone := len(was.children)+len(n.children) == 0
		if alone && o.parts[i].Tool != nil && samePart(&before[i], &o.parts[i]) && was.record(before) == n.record(o.parts) {
			n.items, n.fresh = was.items, was.fresh
		}
	}
}

// record returns the approval of a call, or nil.
func (n *node) record(parts []agent.Part) *approvals.Record {
	if n.approval == nil {
		return nil
	}
	return parts[n.approval.index].Request
}

// extend gives the new parts their nodes.
func (o *outline) extend() {
	for i := len(o.nodes); i < len(o.parts); i++ {
		p, n := &o.parts[i], &node{index: i}
		o.nodes, o.omitted = append(o.nodes, n), o.omitted+p.Omitted
		if p.Tool != nil {
			o.addCall(n, p.Tool)
		} else if id := agent.AskedAbout(o.parts, i); id != "" {
			o.addApproval(n, id)
		} else {
			o.top.adopt(n)
		}
		if p.File != nil {
			o.files = append(o.files, n)
		}
	}
}

func (o *outline) addCall(n *node, c *agent.ToolCall) {
	parent := &o.top
	if c.Parent != "" {
		parent = cmp.Or(o.calls[c.Parent], parent)
	}
	if isLook(c) {
		if len(parent.children) == 0 || !parent.children[len(parent.children)-1].looks {
			parent.adopt(&node{index: n.index, looks: true})
		}
		parent = parent.children[len(parent.children)-1]
	}
	parent.adopt(n)
	o.calls[c.ID] = n
	if approval := o.asked[c.ID]; approval != nil { // it came before its call
		n.approval, approval.call = approval, n
		approval.touch()
	}
}

// addApproval makes a request a mark on its call. The request that it follows there becomes a row.
func (o *outline) addApproval(n *node, callID string) {
	o.asked[callID] = n
	call := o.calls[callID]
	if call == nil {
		o.top.adopt(n)
		return
	}
	if earlier := call.approval; earlier != nil {
		earlier.call = nil
		if earlier.parent == nil {
			o.top.adopt(earlier)
		}
		earlier.touch()
	}
	call.approval, n.call = n, call
	call.touch()
}

// A worder words the nodes of one outline.
type worder struct {
	*Mapper
	*outline
}

// rows returns the items of a node's children.
func (w worder) rows(n *node) []transcript.Item {
	return grouped(n.bundles, func(bundle int) []transcript.Item {
		first := bundle * groupSize
		return grouped(chunk(n.groups, bundle), func(group int) []transcript.Item {
			items := make([]transcript.Item, 0, min(groupSize, len(n.children)))
			for _, child := range chunk(n.children, first+group) {
				items = append(items, w.itemsOf(child)...)
			}
			return items
		})
	})
}

// grouped makes a Group of each list that is not empty, after filling in those that are nil.
func grouped(lists [][]transcript.Item, fill func(i int) []transcript.Item) []transcript.Item {
	groups := make([]transcript.Item, 0, len(lists))
	for i := range lists {
		if lists[i] == nil {
			lists[i] = fill(i)
		}
		if len(lists[i]) > 0 {
			groups = append(groups, transcript.Item{Kind: transcript.Group, Children: lists[i]})
		}
	}
	return groups
}

// chunk returns the ith run of groupSize elements.
func chunk[T any](all []T, i int) []T { return all[i*groupSize : min((i+1)*groupSize, len(all))] }

func (w worder) itemsOf(n *node) []transcript.Item {
	if !n.fresh {
		n.items, n.fresh = w.word(n), true
	}
	return n.items
}

func (w worder) word(n *node) []transcript.Item {
	p := w.parts[n.index]
	switch {
	case n.looks:
		return w.looks(n)
	case p.Tool != nil:
		return callItems(p, n.record(w.parts), w.rows(n), w.folder, PartKey(n.index))
	case n.call != nil:
		return nil
	}
	item, shown := w.part(p, w.running && n.index == len(w.parts)-1)
	if !shown {
		return nil
	}
	item.Key = PartKey(n.index)
	return []transcript.Item{item}
}

// looks is the line for reads and searches in a row. It says how many of them did not succeed.
func (w worder) looks(n *node) []transcript.Item {
	if len(n.children) == 1 {
		return w.itemsOf(n.children[0])
	}
	calls := make([]*agent.ToolCall, len(n.children))
	var states [agent.CallUnfinished + 1]int
	for i, child := range n.children {
		calls[i] = w.parts[child.index].Tool
		state, _ := calls[i].State(child.record(w.parts))
		states[state]++
	}
	item := transcript.Item{Key: "looks " + PartKey(n.index), Kind: transcript.Fold, Icon: icons.Eye, Tip: "Reads and searches",
		Title: agent.SummarizeLooks(calls), Children: w.rows(n)}
	if states[agent.CallRunning]+states[agent.CallPending] > 0 {
		item.Tone = transcript.Busy
	}
	for state, word := range [...]string{agent.CallWaiting: "waiting", agent.CallFailed: "failed", agent.CallDenied: "denied", agent.CallUnfinished: "not finished"} {
		if word != "" && states[state] > 0 {
			item.Marks = append(item.Marks, transcript.Mark{Text: fmt.Sprint(states[state], " ", word), Tone: Sign(agent.CallState(state)).Tone})
		}
	}
	return []transcript.Item{item}
}

// answer words the parts of an answer.
func (m *Mapper) answer(message *agent.Message, folder string) []transcript.Item {
	o := m.outlines.get(message.ID, func(string) *outline { return &outline{} })
	o.update(message, folder)
	for _, n := range o.files { // a picture's small form comes later
		if n.fresh && m.file(*o.parts[n.index].File).Image != n.items[0].Image {
			n.touch()
		}
	}
	items := worder{m, o}.rows(&o.top)
	if o.omitted > 0 {
		items = slices.Insert(items, 0, aside("omitted", humanize.IBytes(uint64(o.omitted))+" from the start of this answer is not shown.",
			transcript.Action{Label: "Show all", Primary: true, Do: func() { m.ShowWhole(message) }}))
	}
	return items
}
