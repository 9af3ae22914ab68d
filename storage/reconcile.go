package storage

import (
	"cmp"
	"database/sql"
	"slices"

	"agentdesk/agent"
)

// reconcile makes the saved rows agree with each other after some were lost.
func reconcile(tx *sql.Tx, rulesLost bool) error {
	_, err := tx.Exec(`
		INSERT INTO conversations (id, title, agent, carried, created, updated, visited)
		  SELECT id, ?1, coalesce((SELECT agent FROM runs WHERE conversation = lost.id ORDER BY started DESC), 'Unknown'), 1, ?2, ?2, 0
		  FROM (SELECT conversation AS id FROM messages UNION SELECT conversation FROM drafts UNION SELECT conversation FROM queued
		    UNION SELECT conversation FROM decisions UNION SELECT conversation FROM files UNION SELECT conversation FROM runs
		    UNION SELECT conversation FROM rules) AS lost
		  WHERE id IS NOT NULL AND id NOT IN (SELECT id FROM conversations);
		UPDATE conversations SET (revision, reshaped) = (SELECT revision, revision FROM meta);
		UPDATE conversations SET state = ?3 WHERE state = ?4 AND NOT EXISTS (SELECT 1 FROM runs WHERE conversation = conversations.id AND ended IS NULL);
		UPDATE rules SET body = json_set(body, '$.off', json('true')) WHERE ?5 AND body ->> 'allow';
		`+holdQueued+`1`, recoveredTitle, now(), agent.Interrupted, agent.Running, rulesLost)
	if err != nil {
		return err
	}
	ids, err := all(tx, oneString, `SELECT id FROM conversations`)
	for _, id := range ids {
		if err == nil {
			err = reconcileMessages(tx, id)
		}
	}
	return err
}

// recoveredTitle is given to a conversation whose own row is lost, until a message gives a better one.
const recoveredTitle = "Recovered conversation"

// reconcileMessages closes the gaps in a conversation's tree, and keeps a lost file by its name alone.
func reconcileMessages(tx *sql.Tx, conversation string) error {
	type row struct {
		message  agent.Message
		id       string
		position int64
		shown    bool
	}
	rows, rowsErr := all(tx, func(r *row) []any { return []any{asJSON{&r.message}, &r.id, &r.position, &r.shown} },
		`SELECT body, id, position, shown FROM messages WHERE conversation = ? ORDER BY position, n`, conversation)
	blobs, blobsErr := all(tx, oneString, `SELECT blob FROM files WHERE conversation = ?`, conversation)
	run, runErr := unfinishedRun(tx, conversation)
	if err := cmp.Or(rowsErr, blobsErr, runErr); err != nil || len(rows) == 0 {
		return err
	}
	t := newTree(conversation)
	lastShown := func(before int) string { // the last shown message above a row's lost parent
		for _, r := range slices.Backward(rows[:before]) {
			if r.shown && r.position < rows[before].position-1 {
				return r.id
			}
		}
		return ""
	}
	for i, r := range rows {
		parent := r.message.Parent
		if t.byID[parent] == nil {
			parent = lastShown(i)
		}
		n := t.add(r.id, parent)
		n.shown = r.shown
		if n.shown {
			t.last = n
		}
	}
	if run == nil { // an unfinished answer may be the new version of a message that it has hidden
		t.showPath()
	}
	for i, n := range t.nodes {
		if err := updateSalvaged(tx, rows[i].message, n, blobs); err != nil {
			return err
		}
	}
	first, last := rows[0].message, rows[len(rows)-1].message
	_, err := tx.Exec(`UPDATE conversations SET title = ?, created = ?, updated = ? WHERE id = ? AND title = ?`,
		cmp.Or(agent.TitleOf(first.Text()), recoveredTitle), first.Created.UnixMilli(), last.Created.UnixMilli(), conversation, recoveredTitle)
	return err
}

// updateSalvaged stores a message's new place in its tree, and which of its files still have data.
func updateSalvaged(tx *sql.Tx, m agent.Message, n *node, blobs []string) error {
	changed := m.ID != n.id || m.Parent != n.parent.id
	m.ID, m.Parent = n.id, n.parent.id
	for _, f := range m.FileRefs() {
		if f.Blob != "" && !slices.Contains(blobs, f.Blob) {
			f.Blob, changed = "", true
		}
	}
	_, err := tx.Exec(`UPDATE messages SET parent = ?2, position = ?3, shown = ?4 WHERE id = ?1 AND (parent, position, shown) != (?2, ?3, ?4)`,
		n.id, n.parent.id, n.position, n.shown)
	if err != nil || !changed {
		return err
	}
	return rewriteMessage(tx, m)
}
