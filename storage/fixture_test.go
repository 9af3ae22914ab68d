package storage_test

import (
	"bytes"
	"encoding/json"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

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

func openCopy(t *testing.T, fixture string) *storage.Store {
	dir := filepath.Join(t.TempDir(), "copy")
	if err := os.CopyFS(dir, os.DirFS(fixture)); err != nil {
		t.Fatal(err)
	}
	store := value(storage.Open(dir))
	t.Cleanup(func() { _ = store.Close() })
	return store
}

// Each folder in testdata is a store as the program wrote it, with its conversations as that
// version exported them. Neither may ever be changed.
func TestEveryEarlierStoreOpensWhole(t *testing.T) {
	for format, want := range map[string]struct{ rules, decisions int }{"testdata/format-1": {1, 4}, "testdata/format-3": {4, 6}} {
		store := openCopy(t, format)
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
		if len(rules) != want.rules || !rules[0].Allow || len(decisions) != want.decisions {
			t.Errorf("%s has the rules %+v and the decisions %+v", format, rules, decisions)
		}
		if err := store.Index(t.Context(), nil); err != nil || len(value(store.Search(t.Context(), "marmalade", 10))) == 0 {
			t.Errorf("%s cannot be searched: %v", format, err)
		}
	}
}

// The host of this store was killed during a run, just after a conversation was deleted.
func TestAStoreOfFormat3HasWhatNoExportShows(t *testing.T) {
	store := openCopy(t, "testdata/format-3")
	id := func(prefix string) string { return value(store.Matching(prefix))[0].ID }
	model, coder, unsent, carried, running := id("4a13"), id("bcd5"), id("4792"), id("5a5e"), id("8380")
	checkpoints := value(store.Checkpoints(coder))
	rewind := slices.IndexFunc(checkpoints, func(c storage.Checkpoint) bool { return c.Kind == storage.OfRestore })
	for what, pair := range map[string]struct{ got, want any }{
		"draft":           {value(store.Draft(model)), "And the jam?"},
		"queued prompt":   {value(store.Since(coder, 0)).Queued[0].Prompt, "Then tidy up"},
		"comment":         {value(store.Pending(coder)).Comments[0].Text, "Name the fruit."},
		"worktree order":  {value(store.Pending(unsent)).Worktree.From, "main"},
		"checkpoints":     {len(checkpoints), 4},
		"rewind":          {checkpoints[rewind].Turn, 5},
		"open checkpoint": {value(store.Checkpoints(running))[0].Open, true},
		"journal":         {value(store.Answer(value(store.LastRun(running)))).Text(), "one "},
		"models":          {len(value(store.Models("Local"))), 2},
		"recent models":   {len(value(store.RecentModels())), 3},
		"estimate":        {value(store.SpentSince(time.Time{}, "Local")).Estimated, true},
		"unread":          {len(value(store.Unread())), 2},
		"carried":         {value(store.Conversation(carried)).Carried, true},
		"trash":           {len(value(store.TrashedBefore(time.Date(2100, 1, 1, 0, 0, 0, 0, time.UTC)))), 1},
	} {
		if pair.got != pair.want {
			t.Errorf("%s: %v, not %v", what, pair.got, pair.want)
		}
	}
}
