package storage

import (
	"database/sql"
	"errors"
	"path/filepath"
	"time"

	"agentdesk/agent"
)

// A CheckpointKind says what a Checkpoint is the record of.
type CheckpointKind string

// The kinds.
const (
	OfTurn    CheckpointKind = "turn"    // what a run changed; its ID is the run's
	OfRestore CheckpointKind = "restore" // what AgentDesk changed
	OfAll     CheckpointKind = "all"     // the sum of the others; its ID is the conversation's
)

// A Checkpoint names two commits of a workspace.Store: some files before a change, and after it.
type Checkpoint struct {
	ID           string    `json:"-"`
	Conversation string    `json:"-"`
	Root         string    `json:"-"` // the recorded folder
	Created      time.Time `json:"-"`

	Kind CheckpointKind `json:"kind"`
	From string         `json:"from,omitempty"`
	To   string         `json:"to,omitempty"`
	// Open says that the change is under way, or was cut short. From of an open turn is a whole snapshot.
	Open bool `json:"open,omitempty"`
	// Turn is that of a run, or the first that a restore has undone, up to LastTurn.
	Turn     int `json:"turn,omitempty"`
	LastTurn int `json:"lastTurn,omitempty"`
	agent.Tally
	// Note and Unrecorded are as in agent.TurnChanges.
	Note       string `json:"note,omitempty"`
	Unrecorded bool   `json:"unrecorded,omitempty"`
	// First has the first few files of the sum.
	First []agent.FileChange `json:"first,omitempty"`

	// The rest is for a restore.
	Restore agent.RestoreKind `json:"restore,omitempty"`
	Undoes  string            `json:"undoes,omitempty"` // the ID of another
	Undone  bool              `json:"undone,omitempty"`
	// Notice is what the agent has yet to be told of it.
	Notice string `json:"notice,omitempty"`

	// Detail is nil in a list. A checkpoint that is saved without one keeps the one that it has.
	Detail *CheckpointDetail `json:"-"`
}

// CheckpointDetail is the long part of a Checkpoint.
type CheckpointDetail struct {
	Changed []agent.FileChange `json:"changed,omitempty"`
	LeftOut []agent.LeftOut    `json:"leftOut,omitempty"`
	// Spared are the files of a turn that are rewound only on request.
	Spared []agent.LeftOut `json:"spared,omitempty"`
	// Settled names the files that a restore has brought to the wanted state.
	Settled []string `json:"settled,omitempty"`
}

const selectCheckpoint = `SELECT id, conversation, root, created, body FROM checkpoints `

func checkpointColumns(c *Checkpoint) []any {
	return []any{&c.ID, &c.Conversation, &c.Root, asTime{&c.Created}, asJSON{c}}
}

func (s *Store) checkpoints(where string, args ...any) ([]Checkpoint, error) {
	list, err := all(s.reader, checkpointColumns, selectCheckpoint+where+` ORDER BY rowid`, args...)
	return list, s.explain("list checkpoints", err)
}

// Checkpoints lists those of a conversation, oldest first.
func (s *Store) Checkpoints(conversation string) ([]Checkpoint, error) {
	return s.checkpoints(`WHERE conversation = ?`, conversation)
}

// CheckpointsIn lists those of a recorded folder.
func (s *Store) CheckpointsIn(root string) ([]Checkpoint, error) {
	return s.checkpoints(`WHERE root = ?`, root)
}

// CheckpointRoots lists the folders that have checkpoints.
func (s *Store) CheckpointRoots() ([]string, error) {
	roots, err := all(s.reader, oneString, `SELECT DISTINCT root FROM checkpoints`)
	return roots, s.explain("list checkpoints", err)
}

// CheckpointDetail returns that of one checkpoint.
func (s *Store) CheckpointDetail(id string) (CheckpointDetail, error) {
	detail, err := one(s.reader, body[CheckpointDetail], `SELECT detail FROM checkpoints WHERE id = ?`, id)
	return detail, s.explain("read a checkpoint", err)
}

// SaveCheckpoints adds or replaces checkpoints of one conversation, all or none.
func (s *Store) SaveCheckpoints(conversation string, list ...Checkpoint) error {
	return s.change("save a checkpoint", conversation, func(tx *sql.Tx) error {
		for _, c := range list {
			_, err := tx.Exec(`INSERT INTO checkpoints VALUES (?1, ?2, ?3, ?4, ?5, ?6) ON CONFLICT (id)
				DO UPDATE SET root = ?3, created = ?4, body = ?5, detail = iif(?6 = 'null', detail, ?6)`,
				c.ID, conversation, c.Root, c.Created.UnixMilli(), asJSON{c}, asJSON{c.Detail})
			if err != nil {
				return err
			}
		}
		return nil
	})
}

// DeleteCheckpoint removes one.
func (s *Store) DeleteCheckpoint(id string) error {
	return s.exec("delete a checkpoint", `DELETE FROM checkpoints WHERE id = ?`, id)
}

// ExpireCheckpoints deletes the checkpoints from before a time and, with someMore, the oldest quarter of the
// rest. Those of unfinished runs stay. It returns the folders that have lost some.
func (s *Store) ExpireCheckpoints(before time.Time, someMore bool) (roots []string, err error) {
	const expired = ` FROM checkpoints WHERE id NOT IN (SELECT id FROM runs WHERE ended IS NULL) AND (created < ?1 OR ?2 AND
		id IN (SELECT id FROM checkpoints ORDER BY created LIMIT (SELECT count(*) / 4 + 1 FROM checkpoints)))`
	roots, err = all(s.reader, oneString, `SELECT DISTINCT root`+expired, before.UnixMilli(), someMore)
	if err != nil || len(roots) == 0 {
		return nil, s.explain("list old checkpoints", err)
	}
	defer s.Changed(Several)
	return roots, s.exec("delete old checkpoints", `DELETE`+expired, before.UnixMilli(), someMore)
}

// CountTurns counts the runs of a conversation that answer a prompt.
func (s *Store) CountTurns(conversation string) (n int, err error) {
	err = s.reader.QueryRow(`SELECT count(*) FROM runs WHERE conversation = ? AND parent != ''`, conversation).Scan(&n)
	return n, s.explain("count the turns", err)
}

// PromptOfTurn returns the text of the prompt of one of those, from 1.
func (s *Store) PromptOfTurn(conversation string, turn int) (string, error) {
	prompt, err := one(s.reader, body[agent.Message], `SELECT body FROM messages WHERE id =
		(SELECT parent FROM runs WHERE conversation = ? AND parent != '' ORDER BY started, rowid LIMIT 1 OFFSET ?)`, conversation, turn-1)
	return prompt.Text(), s.explain("read the prompt", err)
}

// Pending is what goes with a later prompt of a conversation.
type Pending struct {
	Worktree *agent.WorktreeOrder
	Comments []agent.Comment
}

// Pending returns that of a conversation.
func (s *Store) Pending(conversation string) (Pending, error) {
	p, err := one(s.reader, func(p *Pending) []any { return []any{asJSON{&p.Worktree}, asJSON{&p.Comments}} },
		`SELECT worktree, comments FROM pending WHERE conversation = ?`, conversation)
	if errors.Is(err, sql.ErrNoRows) {
		return p, nil
	}
	return p, s.explain("read the comments", err)
}

// SetComments replaces the unsent comments of a conversation.
func (s *Store) SetComments(conversation string, comments []agent.Comment) error {
	return s.setPending("save the comments", conversation, "comments", asJSON{append([]agent.Comment{}, comments...)})
}

// OrderWorktree has a conversation get a worktree, or none for nil.
func (s *Store) OrderWorktree(conversation string, order *agent.WorktreeOrder) error {
	return s.setPending("save the choice of a worktree", conversation, "worktree", asJSON{order})
}

func (s *Store) setPending(action, conversation, column string, value asJSON) error {
	return s.change(action, conversation, func(tx *sql.Tx) error {
		_, err := tx.Exec(`INSERT INTO pending (conversation, `+column+`) VALUES (?1, ?2) ON CONFLICT DO UPDATE SET `+column+` = ?2`, conversation, value)
		return err
	})
}

// Relocate moves a conversation to another folder. A program's session belongs to its folder, so the
// agent starts a new one there, and is told what was said.
func (s *Store) Relocate(conversation, folder string) error {
	return s.set("save the working folder", conversation, `folder = ?, handle = '', carried = 1`, folder)
}

// ConversationsIn lists the conversations in and below a folder, trashed ones included.
func (s *Store) ConversationsIn(folder string) ([]agent.Summary, error) {
	list, err := all(s.reader, summaryColumns, selectSummary+`WHERE folder = ?1 OR substr(folder, 1, length(?1) + 1) = ?1 || ?2`,
		folder, string(filepath.Separator))
	return list, s.explain("list conversations", err)
}
