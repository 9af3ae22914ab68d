package storage

import (
	"database/sql"
	"slices"

	"agentdesk/agent"

	"uuid"
)

// A tree is the shape of one conversation's messages, held in memory while others are merged in.
type tree struct {
	conversation string
	root         *node   // stands before the first messages
	last         *node   // of the shown path
	nodes        []*node // oldest first
	byID         map[string]*node
}

type node struct {
	id            string
	parent        *node
	next          *node // the child that is shown, or else the newest
	position      int64
	shown, stored bool
}

func newTree(conversation string) *tree {
	root := &node{}
	return &tree{conversation: conversation, root: root, last: root, byID: map[string]*node{}}
}

func readTree(tx *sql.Tx, conversation string) (*tree, error) {
	type row struct {
		id, parent string
		position   int64
		shown      bool
	}
	rows, err := all(tx, func(r *row) []any { return []any{&r.id, &r.parent, &r.position, &r.shown} },
		`SELECT id, parent, position, shown FROM messages WHERE conversation = ? ORDER BY position, n`, conversation)
	t := newTree(conversation)
	for _, r := range rows {
		n := t.add(r.id, r.parent)
		n.position, n.shown, n.stored = r.position, r.shown, true
		if n.shown {
			t.last = n
		}
	}
	return t, err
}

// alias is the id of a message whose own belongs to another conversation, as in a copied export.
func (t *tree) alias(id string) string {
	return agent.DerivedID(uuid.Nil(), t.conversation+"\n"+id)
}

func (t *tree) find(id string) *node {
	if n := t.byID[id]; n != nil || len(t.nodes) == 0 || !t.nodes[0].stored {
		return n
	}
	return t.byID[t.alias(id)]
}

// add adds a message. One whose parent is unknown is a version of the first.
func (t *tree) add(id, parentID string) *node {
	parent := t.find(parentID)
	if parent == nil {
		parent = t.root
	}
	n := &node{id: id, parent: parent, position: parent.position + 1}
	if parent.next == nil || !parent.next.shown {
		parent.next = n
	}
	t.nodes, t.byID[id] = append(t.nodes, n), n
	return n
}

// showPath shows the messages that lead to last, and on from there to an end, since what followed
// would be out of reach. It returns the stored ones that it has changed.
func (t *tree) showPath() (changed []*node) {
	for t.last.next != nil {
		t.last = t.last.next
	}
	onPath := t.last
	for _, n := range slices.Backward(t.nodes) {

		shown := n == onPath
		if shown {
			onPath = n.parent
		}
		if n.stored && n.shown != shown {
			changed = append(changed, n)
		}
		n.shown = shown
	}
	return changed
}
