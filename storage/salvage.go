package storage

import (
	"cmp"
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/dustin/go-humanize/english"
	sqlite3 "modernc.org/sqlite/lib"

	"agentdesk/agent"
	"agentdesk/approvals"
)

// isDamage reports whether err comes from a damaged file. SQLite does not check the inside of a
// long value, so damage there shows only as JSON that does not parse.
func isDamage(err error) bool {
	switch sqliteCode(err) {
	case sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB, sqlite3.SQLITE_TOOBIG: // our own limits are far below SQLite's
		return true
	case sqlite3.SQLITE_ERROR:
		return strings.Contains(err.Error(), "malformed JSON") || strings.Contains(err.Error(), "file format")
	}
	return errors.Is(err, errDamaged)
}

// use calls do, which may use the connections but must not call the Store. If do meets damage, use
// repairs the store and calls it once more.
func (s *Store) use(do func() error) error {
	attempt := func() (repairs int, err error) {
		s.mu.RLock()
		defer s.mu.RUnlock()
		err = do()
		if sqliteCode(err) != 0 || isDamage(err) {
			err = cmp.Or(s.checkFiles(), err)
		}
		return s.repairs, err
	}
	repairs, err := attempt()
	if !isDamage(err) {
		return err
	}
	if err := s.repair(repairs); err != nil {
		return fmt.Errorf("%s is damaged and could not be repaired: %w", s.path(), err)
	}
	_, err = attempt()
	return err
}

// repair salvages the store and reconnects, unless that has happened since the caller met the damage.
func (s *Store) repair(repairsSeen int) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.repairs != repairsSeen || s.files == nil {
		return nil
	}
	s.repairs++
	s.ruleChanges.Add(1)
	_ = s.disconnect() // if the lock is still held, exclusively fails
	err := s.exclusively(s.salvage)
	return cmp.Or(err, s.connect())
}

// salvage replaces the database by a new one with all the rows that can be read, and new indexes.
// The old file stays in place until the new one is complete. It is kept unless every row was saved.
func (s *Store) salvage() error {
	before := countOldRows(s.path())
	saved, err := s.buildReplacement(before)
	if err != nil {
		return errors.Join(err, removeDatabase(s.replacementPath()))
	}
	if maps.Equal(before, saved) {
		return s.installReplacement()
	}
	aside := filepath.Join(s.dir, "damaged-"+time.Now().Format("20060102-150405.000")+".db")
	for _, suffix := range []string{"", "-wal"} {
		if err := os.Rename(s.path()+suffix, aside+suffix); err != nil && !errors.Is(err, os.ErrNotExist) {
			return err
		}
	}
	report := fmt.Sprintf("The store was damaged and is kept as %s; %s and %s were saved from it", aside,
		english.Plural(saved["conversations"], "conversation", ""), english.Plural(saved["messages"], "message", ""))
	if saved["rules"] > 0 && saved["rules"] != before["rules"] {
		report += ", and rules that allow were switched off, since a rule that denies may be lost"
	}
	select {
	case s.salvaged <- report + ".":
	default: // earlier reports are still unread
	}
	return s.installReplacement()
}

func (s *Store) buildReplacement(before map[string]int) (saved map[string]int, err error) {
	if err := removeDatabase(s.replacementPath()); err != nil {
		return nil, err
	}
	pages, err := openPages(s.path())
	if err != nil {
		return nil, err
	}
	defer pages.close()
	err = migrate(s.replacementPath(), s.scripts, func(tx *sql.Tx) error {
		// The clock is ahead of any revision that a caller has seen, even if that row is lost.
		if _, err := tx.Exec(`PRAGMA defer_foreign_keys = 1; UPDATE meta SET revision = ?`, now()); err != nil {
			return err
		}
		for _, table := range dataTables() {
			if err := table.copy(pages, tx); err != nil {
				return fmt.Errorf("save the %s: %w", table.name, err)
			}
		}
		if copied := countRows(tx); !maps.Equal(before, copied) {
			if err := reconcile(tx, copied["rules"] != before["rules"]); err != nil {
				return err
			}
		}
		saved = countRows(tx)
		return indexAll(tx)
	})
	return saved, err
}

// countOldRows is countRows for a damaged file.
func countOldRows(path string) map[string]int {
	if info, err := os.Stat(path); err != nil || info.Size() == 0 {
		return nil // SQLite would delete the log of an empty file
	}
	db := openDB(path, "", 1)
	defer db.Close()
	return countRows(db)
}

// countRows leaves out the tables that SQLite cannot read through.
func countRows(q querier) map[string]int {
	counts := map[string]int{}
	for _, table := range dataTables() {
		if n, err := one(q, func(n *int) []any { return []any{n} }, `SELECT count(*) FROM `+table.name+` NOT INDEXED`); err == nil {
			counts[table.name] = n
		}
	}
	return counts
}

// A dataTable says how to recognise the rows of a table, since a page does not name its table.
// A row must have the table's number and types of columns, and pass the tests that are set.
type dataTable struct {
	name   string
	where  string // a condition on the columns, which may refer to earlier tables
	intact func(row []any) bool
}

// dataTables lists every table that cannot be worked out from the others.
func dataTables() []dataTable {
	return []dataTable{
		{name: "conversations", where: `json_valid(offer) AND json_valid(chosen) AND json_valid(place)`},
		{name: "messages", intact: endsWithJSON[agent.Message]},
		{name: "runs", where: `json_valid(failure)`},
		{name: "journal", where: `run IN (SELECT id FROM runs)`, intact: endsWithJSON[[]agent.Event]},
		// A journal's row whose run is lost has the same columns as a draft.
		{name: "drafts", where: `conversation IN (SELECT id FROM conversations UNION SELECT conversation FROM messages)
			OR conversation NOT IN (SELECT id FROM runs) AND text NOT LIKE '[{"%'`},
		{name: "queued", intact: endsWithJSON[map[string]any]},
		{name: "origins", where: `message IN (SELECT id FROM messages)`},
		{name: "unread", where: `conversation IN (SELECT id FROM conversations)`},
		{name: "checkpoints", where: `conversation IN (SELECT id FROM conversations) AND json_valid(body) AND json_valid(detail)`},
		{name: "pending", where: `conversation IN (SELECT id FROM conversations) AND json_valid(worktree)`, intact: endsWithJSON[[]agent.Comment]},
		{name: "estimates", where: `run IN (SELECT id FROM runs)`},
		{name: "models", where: `body LIKE '[{"id":%"label":%' AND agent NOT IN (SELECT id FROM conversations)`, intact: endsWithJSON[[]agent.ChoiceValue]},
		{name: "recent_models", where: `agent IN (SELECT agent FROM models)`},
		{name: "decisions", intact: endsWithJSON[approvals.Record]},
		{name: "rules", intact: endsWithJSON[approvals.Rule], where: `body LIKE '{"id":%"allow":%'`},
		{name: "files", intact: func(row []any) bool {
			data, _ := row[2].([]byte)
			return row[1] == BlobOf(data)
		}},
	}
}

func endsWithJSON[T any](row []any) bool {
	text, _ := row[len(row)-1].(string)
	return json.Unmarshal([]byte(text), new(T)) == nil
}

// copy inserts the table's rows under their old rowids, which give their order.
func (t dataTable) copy(pages *pageReader, tx *sql.Tx) error {
	type column struct {
		name, kind string
		isRowid    bool
	}
	columns, err := all(tx, func(c *column) []any { return []any{&c.name, &c.kind, &c.isRowid} },
		`SELECT name, lower(type), pk AND type = 'INTEGER' FROM pragma_table_info(?)`, t.name)
	if err != nil {
		return err
	}
	names, values, conditions := "rowid", "?1", "("+cmp.Or(t.where, "1")+")"
	for i, c := range columns {
		parameter := fmt.Sprint("?", i+2)
		if c.isRowid { // its place in the row holds NULL
			conditions += " AND " + parameter + " IS NULL"
			continue
		}
		names, values = names+", "+c.name, values+", "+parameter+" AS "+c.name
		// A whole REAL is stored as an integer.
		conditions += fmt.Sprintf(" AND typeof(%s) IN ('null', '%s', '%s')", c.name, c.kind, strings.Replace(c.kind, "real", "integer", 1))
	}
	insert, err := tx.Prepare(fmt.Sprintf(`INSERT OR IGNORE INTO %s (%s) SELECT * FROM (SELECT %s) WHERE %s`, t.name, names, values, conditions))
	if err != nil {
		return err
	}
	defer insert.Close()
	for rowid, row := range pages.rows(len(columns)) {
		if t.intact != nil && !t.intact(row) {
			continue
		}
		if _, err := insert.Exec(append([]any{rowid}, row...)...); err != nil {
			return err
		}
	}
	return nil
}
