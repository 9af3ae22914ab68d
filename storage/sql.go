package storage

import (
	"database/sql"
	"database/sql/driver"
	"encoding/json"
	"errors"
	"fmt"
	"time"
)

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

// write runs do in one transaction, which is on disk when write returns. After a repair do is
// called again, so it must not depend on what an earlier call has left in its variables.
func (s *Store) write(action string, do func(*sql.Tx) error) error {
	return s.useWriter(action, func() error { return transact(s.writer, do) })
}

// read gives do one consistent view of the store. Like write, it may call do twice.
func (s *Store) read(action string, do func(*sql.Tx) error) error {
	return s.explain(action, s.use(func() error { return transact(s.reader.DB, do) }))
}

// exec writes one statement.
func (s *Store) exec(action, statement string, args ...any) error {
	return s.useWriter(action, func() error {
		_, err := s.writer.Exec(statement, args...)
		return err
	})
}

// useWriter checks the files before a write, so that nothing goes into a log that now belongs to
// another file, and after it, so that success means that the next launch will find it.
func (s *Store) useWriter(action string, do func() error) error {
	return s.explain(action, s.use(func() error {
		if err := s.checkFiles(); err != nil {
			return err
		}
		if err := do(); err != nil {
			return err
		}
		return s.checkFiles()
	}))
}

// once is for a write that uses up its input, and so cannot be tried again after a repair.
func once(do func(*sql.Tx) error) func(*sql.Tx) error {
	tried := false
	return func(tx *sql.Tx) error {
		if tried {
			return errors.New("the store was damaged and has been repaired; try again")
		}
		tried = true
		return do(tx)
	}
}

// A readPool is the connections for reading. A repair replaces them, so outside Store.use they
// may be reached only through all, one and QueryRow.
type readPool struct {
	*sql.DB
	store *Store
}

// QueryRow runs its query when the row is scanned.
func (p *readPool) QueryRow(query string, args ...any) lazyRow { return lazyRow{p, query, args} }

type lazyRow struct {
	pool  *readPool
	query string
	args  []any
}

func (r lazyRow) Scan(into ...any) error {
	return r.pool.store.use(func() error { return r.pool.DB.QueryRow(r.query, r.args...).Scan(into...) })
}

// Several stands for the conversation in a call of Store.Changed, when any may have changed.
const Several = ""

// change is write for one conversation, whose revision it raises.
func (s *Store) change(action, conversation string, do func(*sql.Tx) error) error {
	err := s.write(action, func(tx *sql.Tx) error {
		if err := touch(tx, conversation); err != nil {
			return err
		}
		return do(tx)
	})
	if err == nil {
		s.Changed(conversation)
	}
	return err
}

func touch(tx *sql.Tx, conversation string) error {
	if _, err := tx.Exec(`UPDATE meta SET revision = revision + 1`); err != nil {
		return err
	}
	return tx.QueryRow(`UPDATE conversations SET revision = (SELECT revision FROM meta) WHERE id = ? RETURNING 1`, conversation).Scan(new(int))
}

type querier interface {
	Query(query string, args ...any) (*sql.Rows, error)
}

// all scans each row into the fields that columns picks from a new T.
func all[T any](q querier, columns func(*T) []any, query string, args ...any) (list []T, err error) {
	if pool, ok := q.(*readPool); ok {
		err = pool.store.use(func() error {
			list, err = all(pool.DB, columns, query, args...)
			return err
		})
		return list, err
	}
	rows, err := q.Query(query, args...)
	if err != nil {
		return nil, err
	}
	defer rows.Close()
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

// oneString is the columns of a row that is one string.
func oneString(item *string) []any { return []any{item} }

// asJSON is a column that holds JSON.
type asJSON struct{ value any }

func (j asJSON) Value() (driver.Value, error) {
	encoded, err := json.Marshal(j.value)
	return string(encoded), err
}

func (j asJSON) Scan(column any) error {
	text, ok := column.(string)
	if !ok {
		return fmt.Errorf("%w: found %T in place of JSON", errDamaged, column)
	}
	err := json.Unmarshal([]byte(text), j.value)
	if _, malformed := errors.AsType[*json.SyntaxError](err); malformed {
		return fmt.Errorf("%w: %w", errDamaged, err)
	}
	return err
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
