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
	"time"

	"github.com/gofrs/flock"
	"modernc.org/sqlite"
	sqlite3 "modernc.org/sqlite/lib"
)

//go:embed schema.sql
var schema string

// migrations holds the script that leads to each format: the first makes format 1.
// A released script never changes.
func migrations() []string { return []string{schema} }

const lockPatience = 10 * time.Second

var (
	errOutdated = errors.New("the store needs a migration")
	errDamaged  = errors.New("the store is damaged")
)

// A Store is the database of conversations. It is safe for concurrent use, and other
// processes may have it open too.
type Store struct {
	// SetAside is the path of a damaged store that this launch replaced, to be reported.
	SetAside string

	dir            string
	inUse          *flock.Flock // shared while open; a migration takes it exclusively
	reader, writer *sql.DB
}

// Open opens the store in dir, creating or migrating it where needed.
func Open(dir string) (*Store, error) { return open(dir, migrations()) }

func open(dir string, scripts []string) (*Store, error) {
	if err := makePrivate(dir); err != nil {
		return nil, fmt.Errorf("open the data folder: %w", err)
	}
	s := &Store{dir: dir, inUse: flock.New(filepath.Join(dir, "store.lock"), flock.SetPermissions(0o600))}
	ctx, cancel := context.WithTimeout(context.Background(), lockPatience)
	defer cancel()
	for {
		found := s.share(ctx, len(scripts))
		if found == nil {
			return s, nil
		}
		_ = s.Close()
		if !errors.Is(found, errOutdated) && !errors.Is(found, errDamaged) {
			return nil, fmt.Errorf("open %s: %w", s.path(), cmp.Or(unwritable(dir), found))
		}
		if err := s.mend(scripts); err != nil {
			return nil, fmt.Errorf("update %s: %w", s.path(), err)
		}
		if ctx.Err() != nil {
			return nil, fmt.Errorf("%w, but another AgentDesk process is using it; close that one, or let its runs end, and try again", found)
		}
	}
}

// unwritable gives the reason, which SQLite does not, why no file can be made in a folder.
func unwritable(dir string) error {
	probe, err := os.CreateTemp(dir, "probe")
	if err != nil {
		return fmt.Errorf("its folder cannot be written: %w", errors.Unwrap(err))
	}
	return errors.Join(probe.Close(), os.Remove(probe.Name()))
}

// share joins the other users of a store that is whole and of the wanted format.
func (s *Store) share(ctx context.Context, format int) error {
	if _, err := s.inUse.TryRLockContext(context.WithoutCancel(ctx), 10*time.Millisecond); err != nil {
		return err
	}
	found, err := s.connect()
	switch {
	case err != nil:
		return err
	case found > format:
		return fmt.Errorf("a newer AgentDesk wrote it (format %d; this one reads up to %d), so it was left unchanged; update AgentDesk", found, format)
	case found < format:
		return errOutdated
	}
	return nil
}

// connect opens the database and reads its format.
func (s *Store) connect() (format int, err error) {
	info, err := os.Stat(s.path())
	switch {
	case errors.Is(err, os.ErrNotExist):
		// SQLite would make the file readable by all; its side files copy this mode.
		if err := os.WriteFile(s.path(), nil, 0o600); err != nil {
			return 0, err
		}
	case exists(s.damageMark()), err == nil && info.Size() == 0 && exists(s.locksDir()):
		return 0, errDamaged
	}
	address := url.URL{Scheme: "file", OmitHost: true, Path: filepath.ToSlash(s.path()),
		RawQuery: "_pragma=busy_timeout(10000)&_pragma=foreign_keys(1)&_pragma=secure_delete(1)&_pragma=synchronous(full)"}
	if s.reader, err = sql.Open("sqlite", address.String()); err != nil {
		return 0, err
	}
	if s.writer, err = sql.Open("sqlite", address.String()+"&_txlock=immediate"); err != nil {
		return 0, err
	}
	s.reader.SetMaxOpenConns(4)
	s.writer.SetMaxOpenConns(1)
	if err = s.reader.QueryRow(`SELECT user_version FROM pragma_user_version`).Scan(&format); isDamage(err) {
		return 0, errDamaged
	}
	return format, err
}

// mend sets a damaged store aside and migrates, if no other process has the store open.
func (s *Store) mend(scripts []string) error {
	alone, err := s.inUse.TryLock()
	if err != nil || !alone {
		time.Sleep(10 * time.Millisecond)
		return err
	}
	defer s.Close()
	format, err := s.connect()
	if errors.Is(err, errDamaged) {
		return s.setAside()
	}
	if err != nil || format >= len(scripts) {
		return err
	}
	if _, err := s.writer.Exec(`PRAGMA journal_mode = WAL`); err != nil {
		return err
	}
	// One transaction: an interrupted migration leaves the old format, and runs again.
	return s.write("migrate", func(tx *sql.Tx) error {
		for _, script := range scripts[format:] {
			if _, err := tx.Exec(script); err != nil {
				return err
			}
		}
		_, err := tx.Exec(fmt.Sprintf(`PRAGMA user_version = %d`, len(scripts)))
		return err
	})
}

func (s *Store) setAside() error {
	s.disconnect()
	s.SetAside = filepath.Join(s.dir, "damaged-"+time.Now().Format("20060102-150405.000")+".db")
	for _, suffix := range []string{"-wal", "-shm", ""} {
		if err := os.Rename(s.path()+suffix, s.SetAside+suffix); err != nil && !errors.Is(err, os.ErrNotExist) {
			return err
		}
	}
	return errors.Join(os.RemoveAll(s.damageMark()), os.RemoveAll(s.locksDir()))
}

func (s *Store) disconnect() {
	for _, db := range []*sql.DB{s.reader, s.writer} {
		if db != nil {
			_ = db.Close() // every transaction is on disk already
		}
	}
}

// Close releases the store.
func (s *Store) Close() error {
	s.disconnect()
	return s.inUse.Unlock()
}

func (s *Store) path() string       { return filepath.Join(s.dir, "agentdesk.db") }
func (s *Store) damageMark() string { return s.path() + ".damaged" }
func (s *Store) locksDir() string   { return filepath.Join(s.dir, "locks") }

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

func isDamage(err error) bool {
	failure, ok := errors.AsType[*sqlite.Error](err)
	return ok && (failure.Code()&0xff == sqlite3.SQLITE_CORRUPT || failure.Code()&0xff == sqlite3.SQLITE_NOTADB)
}

// explain wraps err with the action. Damage found after opening is marked, so that the next
// launch sets the store aside; checking the whole file at each launch would be too slow.
func (s *Store) explain(action string, err error) error {
	switch {
	case err == nil:
		return nil
	case errors.Is(err, sql.ErrNoRows):
		err = ErrNotFound
	case isDamage(err):
		_ = os.WriteFile(s.damageMark(), nil, 0o600) // without the mark, the damage is reported again
		err = fmt.Errorf("%s is damaged, and the next launch will set it aside: %w", s.path(), err)
	}
	return fmt.Errorf("%s: %w", action, err)
}
