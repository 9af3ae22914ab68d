package storage

import (
	"context"
	"database/sql"
	"net/url"
	"os"
	"path/filepath"
)

// A Condition is what Inspect finds of a store.
type Condition struct {
	Path           string
	Size           int64 // in bytes
	Format, Newest int   // its own, and the one that this program writes
	Conversations  int
	Damaged        bool
	ReadOnly       bool
}

// Inspect reads through the store in dir, which may be in use. It creates, migrates and repairs
// nothing. Without a store, its error is fs.ErrNotExist.
func Inspect(ctx context.Context, dir string) (Condition, error) {
	c := Condition{Path: (&Store{dir: dir}).path(), Newest: len(migrations())}
	info, err := os.Stat(c.Path)
	if err != nil {
		return c, err
	}
	c.Size, c.ReadOnly = info.Size(), info.Mode()&0o200 == 0
	db := openUntouched(c.Path)
	defer db.Close()
	err = db.QueryRowContext(ctx, `SELECT user_version FROM pragma_user_version`).Scan(&c.Format)
	if err == nil && c.Format > 0 && c.Format <= c.Newest {
		err = db.QueryRowContext(ctx, `SELECT count(*) FROM conversations WHERE trashed IS NULL`).Scan(&c.Conversations)
	}
	if err == nil {
		var verdict string
		err = db.QueryRowContext(ctx, `PRAGMA quick_check(1)`).Scan(&verdict)
		c.Damaged = err == nil && verdict != "ok"
	}
	if c.Size == 0 || isDamage(err) {
		c.Damaged, err = true, nil
	}
	return c, err
}

// openUntouched opens a database so that SQLite writes none of its side files, as even a reader would.
func openUntouched(path string) *sql.DB {
	parameters := "mode=ro&_pragma=busy_timeout(2000)"
	if _, err := os.Stat(path + "-wal"); err != nil {
		parameters += "&immutable=1" // nobody has it open, and all of it is in the one file
	} else if _, err := os.Stat(path + "-shm"); err == nil {
		parameters += "&readonly_shm=1"
	}
	address := url.URL{Scheme: "file", OmitHost: true, Path: filepath.ToSlash(path), RawQuery: parameters}
	db, _ := sql.Open("sqlite", address.String()) // it fails only for an unknown driver
	return db
}
