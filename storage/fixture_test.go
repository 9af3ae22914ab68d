package storage_test

import (
	"bytes"
	"encoding/json"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"agentdesk/storage"
	"agentdesk/storage/export"
)

// contains reports whether decoded JSON has all that it had. Later versions may add fields.
func contains(now, then any) bool {
	switch then := then.(type) {
	case map[string]any:
		now, _ := now.(map[string]any)
		for key, value := range then {
			if key != "version" && !contains(now[key], value) {
				return false
			}
		}
		return true
	case []any:
		now, _ := now.([]any)
		for i, value := range then {
			if len(now) != len(then) || !contains(now[i], value) {
				return false
			}
		}
		return true
	}
	return reflect.DeepEqual(now, then)
}

func value[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

// Each folder in testdata is a store as the program wrote it, with its conversations as that
// version exported them. Neither may ever be changed.
func TestEveryEarlierStoreOpensWhole(t *testing.T) {
	formats := value(filepath.Glob("testdata/format-*"))
	if len(formats) == 0 {
		t.Fatal("there is no store to open")
	}
	for _, format := range formats {
		dir := filepath.Join(t.TempDir(), "copy")
		if err := os.CopyFS(dir, os.DirFS(format)); err != nil {
			t.Fatal(err)
		}
		store := value(storage.Open(dir))
		t.Cleanup(func() { _ = store.Close() })
		exports := value(filepath.Glob(filepath.Join(format, "*.json")))
		if listed := len(value(store.Conversations(-1))); listed != len(exports) || listed == 0 {
			t.Errorf("%s has %d conversations, not %d", format, listed, len(exports))
		}
		for _, path := range exports {
			var written bytes.Buffer
			var now, then any
			err := export.Write(&written, store, strings.TrimSuffix(filepath.Base(path), ".json"), export.JSON)
			if err != nil || json.Unmarshal(written.Bytes(), &now) != nil || json.Unmarshal(value(os.ReadFile(path)), &then) != nil || !contains(now, then) {
				t.Errorf("%s now reads %s, %v", path, &written, err)
			}
		}
		rules, decisions := value(store.Rules()), value(store.Decisions("", 10))
		if len(rules) != 1 || !rules[0].Allow || len(decisions) != 4 {
			t.Errorf("%s has the rules %+v and the decisions %+v", format, rules, decisions)
		}
		if err := store.Index(t.Context(), nil); err != nil || len(value(store.Search(t.Context(), "marmalade", 10))) == 0 {
			t.Errorf("%s cannot be searched: %v", format, err)
		}
	}
}
