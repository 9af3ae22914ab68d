package storage

import (
	"database/sql"
	"slices"
	"testing"
)

func TestAStatementIsReusedAmongItsOwnRowsAndAfterAnError(t *testing.T) {
	const query = `SELECT value FROM json_each(?)`
	s := mustOpen(t, t.TempDir(), migrations())
	var seen []string
	must(t, s.read("read", func(tx *sql.Tx) error {
		seen = texts(tx, query, `["first"]`)
		outer := got(tx.Query(query, `["a", "b"]`))
		defer outer.Close()
		for outer.Next() {
			var value string
			must(t, outer.Scan(&value))
			if _, err := all(tx, oneString, query, `not JSON`); err == nil {
				t.Error("a bad argument gave no error")
			}
			seen = slices.Concat(seen, []string{value}, texts(tx, query, `["inner"]`))
		}
		return outer.Err()
	}))
	if want := []string{"first", "a", "inner", "b", "inner"}; !slices.Equal(seen, want) {
		t.Errorf("got %q, want %q", seen, want)
	}
}
