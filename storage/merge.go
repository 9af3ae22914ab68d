package storage

import (
	"cmp"
	"database/sql"
	"errors"
	"time"

	"agentdesk/agent"
	"agentdesk/approvals"
)

// Merge adds, in one transaction, what the store lacks of each conversation. Nothing that is here
// is lost, and no run becomes live. The batch is used up.
func (s *Store) Merge(batch []agent.Whole) (outcomes []agent.Outcome, err error) {
	err = s.write("save the imported conversations", once(func(tx *sql.Tx) error {
		m := merger{tx: tx}
		if err := tx.QueryRow(`UPDATE meta SET revision = revision + 1 RETURNING revision`).Scan(&m.revision); err != nil {
			return err
		}
		m.insert, err = tx.Prepare(`INSERT OR IGNORE INTO messages (id, conversation, parent, position, shown, revision, body) VALUES (?, ?, ?, ?, ?, ?, ?)`)
		if err != nil {
			return err
		}
		defer m.insert.Close()
		for _, w := range batch {
			outcome, err := m.merge(w)
			if err != nil {
				return err
			}
			outcomes = append(outcomes, outcome)
		}
		return nil
	}))
	s.Changed(Several)
	return outcomes, err
}

type merger struct {
	tx       *sql.Tx
	insert   *sql.Stmt
	revision int64
}

func (m merger) merge(w agent.Whole) (agent.Outcome, error) {
	var (
		updated       int64
		trashed, idle bool
	)
	err := m.tx.QueryRow(`SELECT updated, trashed IS NOT NULL, NOT EXISTS (SELECT 1 FROM runs WHERE conversation = ?1 AND ended IS NULL)
		FROM conversations WHERE id = ?1`, w.ID).Scan(&updated, &trashed, &idle)
	switch {
	case errors.Is(err, sql.ErrNoRows):
		return agent.Added, m.add(w)
	case err != nil || !idle:
		return agent.Answering, err
	}
	t, err := readTree(m.tx, w.ID)
	if err != nil {
		return 0, err
	}
	newer := w.Updated.UnixMilli() > updated
	changed, err := m.mergeMessages(t, w, newer)
	if err != nil || !changed && !trashed {
		return agent.Unchanged, err
	}
	_, err = m.tx.Exec(`UPDATE conversations SET title = iif(title = '', ?2, title), state = iif(?3, ?4, state), updated = max(updated, ?5),
		carried = carried OR ?6, trashed = NULL, revision = ?7 WHERE id = ?1`, w.ID, w.Title, newer, importedState(w.State), w.Updated.UnixMilli(), changed, m.revision)
	return agent.Updated, cmp.Or(err, m.addRuns(w))
}

func (m merger) add(w agent.Whole) error {
	_, err := m.tx.Exec(`INSERT INTO conversations (id, title, agent, folder, state, pinned, archived, carried, created, updated, visited, revision, chosen)
		VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, 0, ?, ?)`,
		w.ID, w.Title, w.Agent, w.Folder, importedState(w.State), w.Pinned, w.Archived, len(w.Messages) > 0, w.Created.UnixMilli(), w.Updated.UnixMilli(), m.revision, asJSON{w.Own})
	if err != nil {
		return err
	}
	if _, err := m.mergeMessages(newTree(w.ID), w, true); err != nil {
		return err
	}
	if w.Draft != "" {
		if _, err := m.tx.Exec(`INSERT INTO drafts (conversation, text) VALUES (?, ?)`, w.ID, w.Draft); err != nil {
			return err
		}
	}
	// A queued prompt leaves only when someone here says so.
	for _, u := range w.Unsent {
		q := agent.Queued{ID: agent.NewID(), Prompt: u.Prompt, Files: u.Files, Held: true}
		for i := range q.Files {
			if err := m.importFile(w.ID, &q.Files[i]); err != nil {
				return err
			}
		}
		if _, err := m.tx.Exec(`INSERT INTO queued (id, conversation, body) VALUES (?, ?, ?)`, q.ID, w.ID, asJSON{q}); err != nil {
			return err
		}
	}
	return m.addRuns(w)
}

// importedState is the state of a run once it has left the machine that ran it.
func importedState(state agent.State) agent.State {
	if state == agent.Running {
		return agent.Interrupted
	}
	return state
}

// addRuns also gives back to a restored conversation the runs that outlived it.
func (m merger) addRuns(w agent.Whole) error {
	for _, r := range w.Runs {
		_, err := m.tx.Exec(`INSERT INTO runs (id, conversation, agent, identity, parent, remote, policy, resumable, keeps, state, failure, preview,
			started, ended, input_tokens, output_tokens, cost) VALUES (?1, ?2, ?3, '', ?4, '', ?5, 0, '', ?6, ?7, ?8, ?9, max(?9, ?10), ?11, ?12, max(?13, 0))
			ON CONFLICT (id) DO UPDATE SET conversation = ?2, state = ?6, failure = ?7, preview = ?8, ended = excluded.ended,
			  input_tokens = ?11, output_tokens = ?12, cost = excluded.cost
			WHERE conversation IS NULL OR conversation = ?2 AND ended < excluded.ended`,
			r.ID, w.ID, w.Agent, r.Prompt, agent.Cancel, importedState(r.State), asJSON{r.Failure}, r.Preview, r.Started.UnixMilli(), r.Ended.UnixMilli(),
			r.Usage.InputTokens, r.Usage.OutputTokens, r.Usage.CostUSD)
		if err == nil && r.Usage.Estimated {
			err = markEstimate(m.tx, r.ID, r.Usage)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// mergeMessages adds w's messages to the stored tree. Where it gains any, the reader is moved to w's
// branch if that is newer, and otherwise only on to the end of the present one.
func (m merger) mergeMessages(t *tree, w agent.Whole, newer bool) (changed bool, err error) {
	held := len(t.nodes)
	var fresh []agent.Message
	for _, message := range w.Messages {
		if n := t.find(message.ID); n == nil && isPlaceholder(message) {
			t.byID[message.ID] = t.find(message.Parent)
		} else if n == nil {
			t.add(message.ID, message.Parent)
			fresh = append(fresh, message)
		} else if n.stored {
			improved, err := m.improve(t.conversation, n.id, ended(message))
			if err != nil {
				return false, err
			}
			changed = changed || improved
		}
	}
	if len(fresh) == 0 {
		return changed, nil
	}
	if last := t.find(w.Last); newer && last != nil {
		t.last = last
	}
	for _, n := range t.showPath() {
		if _, err := m.tx.Exec(`UPDATE messages SET shown = ?, revision = ? WHERE id = ?`, n.shown, m.revision, n.id); err != nil {
			return false, err
		}
	}
	for i, message := range fresh {
		if err := m.addMessage(t, t.nodes[held+i], ended(message)); err != nil {
			return false, err
		}
	}
	return true, nil
}

// isPlaceholder reports whether a message is only a link in its chain. What follows it goes under
// the stored message of that id, or else moves up.
func isPlaceholder(m agent.Message) bool { return len(m.Parts) == 0 && m.State == "" }

func (m merger) addMessage(t *tree, n *node, message agent.Message) error {
	if err := m.storeParts(t.conversation, message); err != nil {
		return err
	}
	for range 2 {
		message.ID, message.Parent = n.id, n.parent.id
		result, err := m.insert.Exec(n.id, t.conversation, n.parent.id, n.position, n.shown, m.revision, asJSON{message})
		if err != nil {
			return err
		}
		if added, err := result.RowsAffected(); err != nil || added > 0 {
			return err
		}
		n.id = t.alias(n.id)
	}
	return errors.New("another conversation has the message " + message.ID)
}

// storeParts stores a message's files and decisions where they are looked up.
func (m merger) storeParts(conversation string, message agent.Message) error {
	for _, p := range message.Parts {
		if err := cmp.Or(logDecision(m.tx, conversation, p.Request), m.importFile(conversation, p.File)); err != nil {
			return err
		}
	}
	return nil
}

func (m merger) importFile(conversation string, f *agent.File) (err error) {
	if f == nil {
		return nil
	}
	f.Blob = ""
	*f, err = storeFile(m.tx, conversation, *f)
	return err
}

// improve completes a stored message from a fuller copy, as when an earlier export caught it
// unfinished or lacked its files. A copy that says less changes nothing.
func (m merger) improve(conversation, id string, offered agent.Message) (improved bool, err error) {
	held, err := readMessage(m.tx, id)
	if err != nil {
		return false, err
	}
	heldFiles, offeredFiles := held.FileRefs(), offered.FileRefs()
	if supersedes(offered, held) {
		if err := m.storeParts(conversation, offered); err != nil {
			return false, err
		}
		for i, f := range heldFiles {
			if offeredFiles[i].Blob == "" {
				*offeredFiles[i] = *f
			}
		}
		offered.ID, offered.Parent = held.ID, held.Parent
		return true, rewriteMessage(m.tx, offered)
	}
	for i, f := range heldFiles {
		if f.Blob != "" || len(offeredFiles) != len(heldFiles) {
			continue
		}
		if err := m.importFile(conversation, offeredFiles[i]); err != nil {
			return false, err
		}
		if offeredFiles[i].Blob != "" {
			*f, improved = *offeredFiles[i], true
		}
	}
	if !improved {
		return false, nil
	}
	return true, rewriteMessage(m.tx, held)
}

// supersedes reports whether a copy of a message has got further than the one that is held.
func supersedes(offered, held agent.Message) bool {
	switch {
	case len(offered.Parts) == 0 || len(offered.Files()) < len(held.Files()):
		return false
	case (offered.State == agent.Done) != (held.State == agent.Done):
		return offered.State == agent.Done && (offered.Text() != "" || held.Text() == "")
	}
	return contentSize(offered) > contentSize(held)
}

func contentSize(m agent.Message) (size int) {
	for _, p := range m.Parts {
		size += 1 + len(p.Text)
		if p.Tool != nil {
			size += len(p.Tool.Output)
		}
	}
	return size
}

// ended closes whatever was still going on in a message when it was written out.
func ended(m agent.Message) agent.Message {
	open := m.State == agent.Running
	for i, p := range m.Parts {
		if p.Tool != nil && !p.Tool.Progress.Final() || p.Request != nil && p.Request.Decision == nil {
			open, m.Parts[i].Ended = true, time.Time{}
		}
	}
	if !open {
		return m
	}
	fold := agent.NewFold(m)
	_ = fold.Apply(agent.Event{Kind: agent.End, At: m.Ended, State: importedState(m.State), Failure: m.Failure}) // only content can be refused
	return fold.Message()
}

// MergeRules adds, switched off, the rules that the store lacks, and counts them. A rule for a
// conversation that is not here is left out.
func (s *Store) MergeRules(rules []approvals.Rule) (added int, err error) {
	err = s.writeRules("save the imported rules", func(tx *sql.Tx) error {
		added = 0
		held, err := all(tx, body[approvals.Rule], `SELECT body FROM rules`)
		if err != nil {
			return err
		}
		known := map[string]bool{}
		for _, rule := range held {
			known[rule.Meaning()] = true
		}
		for _, rule := range rules {
			if known[rule.Meaning()] {
				continue
			}
			known[rule.Meaning()], rule.ID, rule.Off = true, 0, true
			err := tx.QueryRow(`INSERT INTO rules (conversation, body) SELECT nullif(?1, ''), ?2 WHERE ?1 = '' OR ?1 IN (SELECT id FROM conversations) RETURNING 1`,
				rule.Conversation, asJSON{rule}).Scan(new(int))
			if err == nil {
				added++
			} else if !errors.Is(err, sql.ErrNoRows) {
				return err
			}
		}
		return nil
	})
	return added, err
}

// UsesAgent reports whether any conversation is with this agent.
func (s *Store) UsesAgent(name string) (used bool, err error) {
	err = s.reader.QueryRow(`SELECT EXISTS (SELECT 1 FROM conversations WHERE agent = ?)`, name).Scan(&used)
	return used, s.explain("list agents", err)
}
