package storage

import (
	"context"
	"database/sql"
	"errors"
	"strings"

	"agentdesk/agent"
	"agentdesk/storage/words"
)

// One step of indexing ends at either of these, so that other writers never wait long.
const (
	stepMessages = 300
	stepBytes    = 256 << 10
)

// searchable is the text of a message that search looks at.
func searchable(m agent.Message) string {
	texts := []string{m.Text()}
	for _, f := range m.Files() {
		texts = append(texts, f.Name)
	}
	return strings.Join(texts, "\n")
}

// Index brings the search index up to date, in short transactions. Writers only note what has
// changed, so that neither an answer nor an import waits for this. between, if set, is called
// after each step that leaves more to do.
func (s *Store) Index(ctx context.Context, between func()) error {
	return s.drain(ctx, between, `SELECT index_version != ? OR EXISTS (SELECT 1 FROM outdated) OR EXISTS (SELECT 1 FROM unindexed) FROM meta`)
}

// scrub takes deleted text out of the index, and then out of the write-ahead log.
func (s *Store) scrub(ctx context.Context) error {
	if err := s.drain(ctx, nil, `SELECT index_version != ? OR EXISTS (SELECT 1 FROM outdated) FROM meta`); err != nil {
		return err
	}
	return s.exec("clear the write-ahead log", `PRAGMA wal_checkpoint(TRUNCATE)`)
}

func (s *Store) drain(ctx context.Context, between func(), isDue string) error {
	for step := 0; ctx.Err() == nil; step++ {
		var due bool
		if err := s.reader.QueryRow(isDue, words.Version).Scan(&due); err != nil || !due {
			return s.explain("read the search index", err)
		}
		if step > 0 && between != nil {
			between()
		}
		if err := s.write("update the search index", indexStep); err != nil {
			return err
		}
	}
	return nil
}

// indexAll fills the empty index of a new database.
func indexAll(tx *sql.Tx) error {
	for more := true; more; {
		if err := indexStep(tx); err != nil {
			return err
		}
		if err := tx.QueryRow(`SELECT EXISTS (SELECT 1 FROM unindexed)`).Scan(&more); err != nil {
			return err
		}
	}
	return nil
}

// Unindexed counts the messages that search cannot find yet.
func (s *Store) Unindexed() (n int, err error) {
	err = s.reader.QueryRow(`SELECT count(*) FROM unindexed`).Scan(&n)
	return n, s.explain("read the search index", err)
}

// indexStep removes before it adds, because a deleted message's number may be used again.
func indexStep(tx *sql.Tx) error {
	var version string
	if err := tx.QueryRow(`SELECT index_version FROM meta`).Scan(&version); err != nil {
		return err
	}
	if version != words.Version {
		_, err := tx.Exec(`INSERT INTO search (search) VALUES ('delete-all'); DELETE FROM outdated;
			INSERT OR IGNORE INTO unindexed SELECT n FROM messages; UPDATE meta SET index_version = ?`, words.Version)
		return err
	}
	removed, err := feedIndex(tx, `SELECT n, body FROM outdated ORDER BY n`,
		`INSERT INTO search (search, rowid, keys) VALUES ('delete', ?, ?)`, `DELETE FROM outdated WHERE n <= ?`)
	if err != nil || removed > 0 {
		return err
	}
	_, err = feedIndex(tx, `SELECT n, body FROM unindexed CROSS JOIN messages USING (n) ORDER BY n`,
		`INSERT INTO search (rowid, keys) VALUES (?, ?)`, `DELETE FROM unindexed WHERE n <= ?`)
	return err
}

// feedIndex applies a statement to the keys of the first messages that a query gives, and marks
// those as done.
func feedIndex(tx *sql.Tx, query, apply, done string) (count int, err error) {
	statement, err := tx.Prepare(apply)
	if err != nil {
		return 0, err
	}
	defer statement.Close()
	rows, err := tx.Query(query)
	if err != nil {
		return 0, err
	}
	defer rows.Close()
	var n int64
	for size := 0; count < stepMessages && size < stepBytes && rows.Next(); count++ {
		var m agent.Message
		if err := rows.Scan(&n, asJSON{&m}); err != nil {
			return 0, err
		}
		text := searchable(m)
		if _, err := statement.Exec(n, words.Keys(text)); err != nil {
			return 0, err
		}
		size += len(text)
	}
	if err := errors.Join(rows.Err(), rows.Close()); err != nil || count == 0 {
		return 0, err
	}
	_, err = tx.Exec(done, n)
	return count, err
}
