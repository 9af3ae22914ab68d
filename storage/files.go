package storage

import (
	"crypto/sha256"
	"database/sql"
	"encoding/hex"
	"slices"

	"agentdesk/agent"
)

// BlobOf gives the key under which a file with this content is stored.
func BlobOf(data []byte) string {
	sum := sha256.Sum256(data)
	return hex.EncodeToString(sum[:])
}

// storeFile stores a file's Data apart, once for each conversation, and gives the file without it.
func storeFile(tx *sql.Tx, conversation string, f agent.File) (agent.File, error) {
	if f.Data == nil {
		return f, nil
	}
	data := f.Data
	f.Blob, f.Size, f.Data = BlobOf(data), int64(len(data)), nil
	_, err := tx.Exec(`INSERT OR IGNORE INTO files VALUES (?, ?, coalesce(?, x''))`, conversation, f.Blob, data)
	return f, err
}

// storeFiles is storeFile for the files of a message.
func storeFiles(tx *sql.Tx, conversation string, m agent.Message) (agent.Message, error) {
	m.Parts = slices.Clone(m.Parts)
	for i, p := range m.Parts {
		if p.File != nil {
			stored, err := storeFile(tx, conversation, *p.File)
			if err != nil {
				return m, err
			}
			m.Parts[i].File = &stored
		}
	}
	return m, nil
}

// WithData returns a conversation's file with its Data, if the store has any.
func (s *Store) WithData(conversation string, f agent.File) (agent.File, error) {
	if f.Blob == "" || f.Data != nil {
		return f, nil
	}
	err := s.reader.QueryRow(`SELECT data FROM files WHERE conversation = ? AND blob = ?`, conversation, f.Blob).Scan(&f.Data)
	return f, s.explain("read the file "+f.Name, err)
}

// Before returns the shown messages that come before one, with their files' Data.
func (s *Store) Before(conversation, id string) ([]agent.Message, error) {
	entry, err := s.Entry(id)
	if err != nil {
		return nil, err
	}
	messages, err := readWholePage(s.reader, conversation, entry.Position)
	if err != nil {
		return nil, s.explain("read messages", err)
	}
	for _, m := range messages {
		for _, f := range m.FileRefs() {
			if *f, err = s.WithData(conversation, *f); err != nil {
				return nil, err
			}
		}
	}
	return messages, nil
}
