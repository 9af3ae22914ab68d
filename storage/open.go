package storage

import (
	"cmp"
	"context"
	"database/sql"
	_ "embed" // the schema
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"sync"
	"sync/atomic"
	"time"

	"agentdesk/agent"
	"agentdesk/storage/folders"

	"github.com/gofrs/flock"
	"modernc.org/sqlite"
	sqlite3 "modernc.org/sqlite/lib"
)

//go:embed schema.sql
var schema string

//go:embed format2.sql
var format2 string

//go:embed format3.sql
var format3 string

// migrations holds the script that leads to each format: the first makes format 1.
// A released script never changes.
func migrations() []string { return []string{schema, format2, format3} }

const (
	lockTimeout = 10 * time.Second
	lockRetry   = 10 * time.Millisecond
)

// ErrGone is wrapped by the error of every write once the store's file or folder has been deleted,
// moved or replaced. The Store can then only be closed.
var ErrGone = errors.New("was deleted, moved or replaced while AgentDesk had it open")

var (
	errOutdated = errors.New("the store needs a migration")
	errDamaged  = errors.New("the store is damaged")
	errInUse    = errors.New("another AgentDesk process is using it; close that one, or let its runs end, and try again")
)

// A Store is the database of conversations. It is safe for concurrent use. A call that meets
// damage repairs the store and is then tried again.
type Store struct {
	// Salvaged receives a report for the user after each repair that may have lost data: where the
	// damaged file is, and what was saved. The report of a repair by Open is there when Open returns.
	Salvaged <-chan string

	// Changed is called after each write that shows in a conversation or in the list of them. Set it
	// before the first write.
	Changed func(conversation string)

	dir      string
	scripts  []string
	inUse    *flock.Flock // shared while open; a migration or a repair takes it exclusively
	salvaged chan string

	mu      sync.RWMutex // held for reading by each call, and for writing to replace the connections
	reader  *readPool
	writer  *sql.DB
	files   map[string]os.FileInfo // the database and its write-ahead log, as they were opened
	repairs int

	ruleChanges  atomic.Int64
	ruleSnapshot atomic.Pointer[ruleSnapshot]
}

// Open opens the store in dir, creating, migrating or repairing it where needed.
func Open(dir string) (*Store, error) { return open(dir, migrations()) }

func open(dir string, scripts []string) (*Store, error) {
	if err := folders.MakePrivate(dir); err != nil {
		return nil, fmt.Errorf("open the data folder: %w", err)
	}
	s := &Store{Changed: func(string) {}, dir: dir, scripts: scripts, salvaged: make(chan string, 8),
		inUse: flock.New(filepath.Join(dir, "store.lock"), flock.SetPermissions(0o600))}
	s.Salvaged, s.reader = s.salvaged, &readPool{store: s}
	for deadline := time.Now().Add(lockTimeout); ; {
		problem := s.connect()
		if problem == nil {
			return s, nil
		}
		_ = s.disconnect()
		if !errors.Is(problem, errOutdated) && !isDamage(problem) {
			return nil, fmt.Errorf("open %s: %w", s.path(), cmp.Or(unwritable(dir), problem))
		}
		if time.Now().After(deadline) {
			return nil, fmt.Errorf("%w, but %w", problem, errInUse)
		}
		if err := s.exclusively(s.prepare); errors.Is(err, errInUse) {
			time.Sleep(lockRetry)
		} else if err != nil {
			return nil, fmt.Errorf("update %s: %w", s.path(), err)
		}
	}
}

// unwritable gives the reason, which SQLite does not, why no file can be written in a folder.
func unwritable(dir string) error {
	probe, err := os.CreateTemp(dir, "probe")
	if err == nil {
		defer os.Remove(probe.Name())
		defer probe.Close()
		_, err = probe.Write(make([]byte, pageSize))
	}
	if err != nil {
		return fmt.Errorf("its folder cannot be written: %w", errors.Unwrap(err))
	}
	return nil
}

// openDB never creates the file. It takes further parameters for the driver.
func openDB(path, parameters string, connections int) *sql.DB {
	address := url.URL{Scheme: "file", OmitHost: true, Path: filepath.ToSlash(path),
		RawQuery: "mode=rw&_pragma=busy_timeout(10000)&_pragma=secure_delete(1)&_pragma=synchronous(full)" + parameters}
	db := sql.OpenDB(connector(address.String()))
	db.SetMaxOpenConns(connections)
	return db
}

// connect takes the shared lock and opens the database, which must be of the newest format.
func (s *Store) connect() error {
	if _, err := s.inUse.TryRLockContext(context.Background(), lockRetry); err != nil {
		return err
	}
	s.reader.DB = openDB(s.path(), "", 4)
	s.writer = openDB(s.path(), "&_pragma=foreign_keys(1)&_txlock=immediate", 1)
	// This leaves the writer's connection open, so SQLite keeps the same log file until disconnect.
	if err := s.checkFormat(s.writer); err != nil {
		return err
	}
	s.files = map[string]os.FileInfo{}
	for _, path := range []string{s.path(), s.path() + "-wal"} {
		if info, err := os.Stat(path); err == nil {
			s.files[path] = info
		}
	}
	return nil
}

func (s *Store) checkFormat(db *sql.DB) error {
	switch info, err := os.Stat(s.path()); {
	case errors.Is(err, os.ErrNotExist):
		return errOutdated
	case err == nil && info.Size() == 0: // a new store gets its name only when it is complete
		return errDamaged
	}
	var format int
	switch err := db.QueryRow(`SELECT user_version FROM pragma_user_version`).Scan(&format); {
	case err != nil:
		return err
	case format > len(s.scripts):
		return fmt.Errorf("a newer AgentDesk wrote it (format %d; this one reads up to %d), so it was left unchanged; update AgentDesk", format, len(s.scripts))
	case format < len(s.scripts):
		return errOutdated
	}
	return nil
}

// exclusively calls do while no other process has the store open, or else returns errInUse.
// The Store must be disconnected.
func (s *Store) exclusively(do func() error) error {
	locked, err := s.inUse.TryLock()
	if !locked {
		return cmp.Or(err, errInUse)
	}
	return errors.Join(do(), s.inUse.Unlock())
}

// prepare creates, migrates or salvages the database. It checks again which is needed, since
// another process may have done it meanwhile.
func (s *Store) prepare() error {
	if _, err := os.Stat(s.path()); errors.Is(err, os.ErrNotExist) {
		// An interrupted salvage may have left a complete replacement, which migrate keeps.
		if err := migrate(s.replacementPath(), s.scripts, nil); err != nil {
			return err
		}
		return s.installReplacement()
	}
	db := openDB(s.path(), "", 1)
	err := s.checkFormat(db)
	_ = db.Close() // it was only read
	if errors.Is(err, errOutdated) {
		err = migrate(s.path(), s.scripts, nil)
	}
	if isDamage(err) {
		return s.salvage()
	}
	return err
}

// migrate creates a database if need be, runs the scripts that it lacks, and then fill, if set.
// All that is one transaction, so an interrupted migration leaves the old format.
func migrate(path string, scripts []string, fill func(*sql.Tx) error) error {
	// SQLite would make the file readable by all; its side files copy this mode.
	file, err := os.OpenFile(path, os.O_CREATE|os.O_WRONLY, 0o600)
	if err != nil {
		return err
	}
	_ = file.Close() // nothing was written
	db := openDB(path, "&_pragma=foreign_keys(1)&_txlock=immediate", 1)
	defer db.Close()
	err = transact(db, func(tx *sql.Tx) error {
		var format int
		if err := tx.QueryRow(`PRAGMA user_version`).Scan(&format); err != nil {
			return err
		}
		for ; format < len(scripts); format++ {
			if _, err := tx.Exec(fmt.Sprintf("PRAGMA user_version = %d; %s", format+1, scripts[format])); err != nil {
				return err
			}
		}
		if fill == nil {
			return nil
		}
		return fill(tx)
	})
	if err == nil {
		_, err = db.Exec(`PRAGMA journal_mode = WAL`)
	}
	return err
}

// installReplacement gives the replacement the store's name. SQLite would apply a log that was
// left under that name to the new file, so that is removed first.
func (s *Store) installReplacement() error {
	if err := removeDatabase(s.path()); err != nil {
		return err
	}
	return os.Rename(s.replacementPath(), s.path())
}

func removeDatabase(path string) (err error) {
	for _, suffix := range []string{"", "-wal", "-shm", "-journal", ".damaged"} { // older versions leave the last
		err = errors.Join(err, os.RemoveAll(path+suffix))
	}
	return err
}

// disconnect closes the connections and gives up the lock.
func (s *Store) disconnect() error {
	if s.checkFiles() != nil {
		// SQLite does not empty the log of a file that has moved, and would apply it to the next one.
		_, _ = s.writer.Exec(`PRAGMA wal_checkpoint(TRUNCATE)`)
	}
	s.files = nil
	if s.writer != nil {
		_, _ = s.reader.Close(), s.writer.Close() // every transaction is on disk already
	}
	return s.inUse.Unlock()
}

// Close waits for the calls in progress, and releases the store.
func (s *Store) Close() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.disconnect()
}

func (s *Store) path() string            { return filepath.Join(s.dir, "agentdesk.db") }
func (s *Store) replacementPath() string { return s.path() + ".new" }

// Gone reports whether each write would fail with ErrGone.
func (s *Store) Gone() bool { return errors.Is(s.use(s.checkFiles), ErrGone) }

// CountUnfinished counts the runs that the host of an older version has yet to finish. It reads a
// store of any format, and migrates nothing.
func CountUnfinished(dir string) (runs int, err error) {
	db := openDB((&Store{dir: dir}).path(), "", 1)
	defer db.Close()
	// A prompt that is queued and not held is about to become a run.
	err = db.QueryRow(`SELECT (SELECT count(*) FROM runs WHERE ended IS NULL) + (SELECT count(*) FROM conversations WHERE state != 'running'
		AND updated > ? AND id IN (SELECT conversation FROM queued WHERE body ->> 'held' IS NULL))`, now()-time.Minute.Milliseconds()).Scan(&runs)
	return runs, err
}

// checkFiles wraps ErrGone unless the files that are open are still the ones at their paths.
func (s *Store) checkFiles() error {
	for path, opened := range s.files {
		current, err := os.Stat(path)
		if errors.Is(err, os.ErrNotExist) || err == nil && !os.SameFile(opened, current) {
			return fmt.Errorf("%s %w", s.path(), ErrGone)
		}
	}
	return nil
}

// sqliteCode returns the primary result code of an error from SQLite, or 0 for any other.
func sqliteCode(err error) int {
	if failure, ok := errors.AsType[*sqlite.Error](err); ok {
		return failure.Code() & 0xff
	}
	return 0
}

// explain wraps err with the action, and names the cause where SQLite's message does not.
func (s *Store) explain(action string, err error) error {
	if err == nil {
		return nil
	}
	switch sqliteCode(err) {
	case sqlite3.SQLITE_FULL:
		err = fmt.Errorf("the disk that holds %s is full: %w", s.path(), err)
	case sqlite3.SQLITE_READONLY:
		err = fmt.Errorf("%s is read-only: %w", s.path(), err)
	case sqlite3.SQLITE_IOERR, sqlite3.SQLITE_CANTOPEN:
		err = fmt.Errorf("%s: %w", s.path(), cmp.Or(unwritable(s.dir), err))
	}
	if errors.Is(err, sql.ErrNoRows) {
		err = agent.ErrNotFound
	}
	return fmt.Errorf("%s: %w", action, err)
}
