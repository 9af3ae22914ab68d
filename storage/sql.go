package storage

import (
	"database/sql"
	"database/sql/driver"
	"encoding/json"
	"errors"
	"fmt"
	"time"
)

// ErrNotFound is wrapped by errors for a conversation, run or prompt that is not stored.
var ErrNotFound = errors.New("not found")

func transact(db *sql.DB, do func(*sql.Tx) error) error {
	tx, err := db.Begin()
	if err != nil {
		return err
	}
	if err := do(tx); err != nil {
		_ = tx.Rollback() // SQLite has rolled back by itself after some errors
		return err
	}
	return tx.Commit()
}

// write runs do in one transaction, which is on disk when write returns.
func (s *Store) write(action string, do func(*sql.Tx) error) error {
	return s.explain(action, transact(s.writer, do))
}

// read gives do one consistent view of the store.
func (s *Store) read(action string, do func(*sql.Tx) error) error {
	return s.explain(action, transact(s.reader, do))
}

// exec writes one statement.
func (s *Store) exec(action, statement string, args ...any) error {
	_, err := s.writer.Exec(statement, args...)
	return s.explain(action, err)
}

// change is write for one conversation, and makes other processes notice.
func (s *Store) change(action, conversation string, do func(*sql.Tx) error) error {
	return s.write(action, func(tx *sql.Tx) error {
		if err := touch(tx, conversation); err != nil {
			return err
		}
		return do(tx)
	})
}

func announce(tx *sql.Tx) error {
	_, err := tx.Exec(`UPDATE meta SET revision = revision + 1`)
	return err
}

func touch(tx *sql.Tx, conversation string) error {
	if err := announce(tx); err != nil {
		return err
	}
	return tx.QueryRow(`UPDATE conversations SET revision = (SELECT revision FROM meta) WHERE id = ? RETURNING 1`, conversation).Scan(new(int))
}

// Revision rises whenever any process changes a conversation or a run's state, or adds a rule that decides.
func (s *Store) Revision() (revision int64, err error) {
	err = s.reader.QueryRow(`SELECT revision FROM meta`).Scan(&revision)
	return revision, s.explain("read the store", err)
}

type querier interface {
	Query(query string, args ...any) (*sql.Rows, error)
}

// all scans each row into the fields that columns picks from a new T.
func all[T any](q querier, columns func(*T) []any, query string, args ...any) ([]T, error) {
	rows, err := q.Query(query, args...)
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	var list []T
	for rows.Next() {
		var item T
		if err := rows.Scan(columns(&item)...); err != nil {
			return nil, err
		}
		list = append(list, item)
	}
	return list, rows.Err()
}

// one is all for a single row, and returns sql.ErrNoRows without one.
func one[T any](q querier, columns func(*T) []any, query string, args ...any) (item T, err error) {
	list, err := all(q, columns, query, args...)
	if err != nil {
		return item, err
	}
	if len(list) == 0 {
		return item, sql.ErrNoRows
	}
	return list[0], nil
}

// body is the columns of a row that is one JSON value.
func body[T any](item *T) []any { return []any{asJSON{item}} }

// asJSON is a column that holds JSON.
type asJSON struct{ value any }

func (j asJSON) Value() (driver.Value, error) {
	encoded, err := json.Marshal(j.value)
	return string(encoded), err
}

func (j asJSON) Scan(column any) error {
	text, ok := column.(string)
	if !ok {
		return fmt.Errorf("found %T in place of JSON", column)
	}
	return json.Unmarshal([]byte(text), j.value)
}

// asTime is a column that holds Unix milliseconds, or NULL for the zero time.
type asTime struct{ value *time.Time }

func (t asTime) Scan(column any) error {
	if ms, ok := column.(int64); ok {
		*t.value = time.UnixMilli(ms)
	}
	return nil
}

func now() int64 { return time.Now().UnixMilli() }
