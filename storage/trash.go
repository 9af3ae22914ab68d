package storage

import (
	"context"
	"database/sql"
	"time"
)

// SetTrashed hides a conversation from every list until it is deleted, or brings it back.
func (s *Store) SetTrashed(id string, trashed bool) error {
	return s.set("delete the conversation", id, `trashed = iif(?, ?, NULL)`, trashed, now())
}

// TrashedBefore lists the conversations that were trashed before a time.
func (s *Store) TrashedBefore(t time.Time) ([]string, error) {
	ids, err := all(s.reader, oneString, `SELECT id FROM conversations WHERE trashed <= ?`, t.UnixMilli())
	return ids, s.explain("list deleted conversations", err)
}

// Delete removes a conversation, leaving none of its text in the files. If ctx ends first, the
// next Index finishes the work.
func (s *Store) Delete(ctx context.Context, id string) error {
	err := s.change("delete the conversation", id, func(tx *sql.Tx) error {
		_, err := tx.Exec(`
			DELETE FROM journal WHERE run IN (SELECT id FROM runs WHERE conversation = ?1);
			UPDATE runs SET preview = '', failure = 'null', ended = coalesce(ended, started) WHERE conversation = ?1;
			DELETE FROM conversations WHERE id = ?1`, id)
		return err
	})
	if err != nil {
		return err
	}
	return s.scrub(ctx)
}
