package storage

import (
	"bytes"
	"errors"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"testing"

	"agentdesk/agent"
)

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func mustOpen(t testing.TB, dir string, scripts []string) *Store {
	t.Helper()
	s, err := open(dir, scripts)
	must(t, err)
	t.Cleanup(func() { must(t, s.Close()) })
	return s
}

func say(t testing.TB, s *Store, id, text string) {
	t.Helper()
	must(t, s.Create(id, "demo", ""))
	must(t, s.Append(id, "title", agent.Message{ID: id + text[:1], Role: agent.User, Parts: []agent.Part{{Kind: agent.Text, Text: text}}}))
}

func closedStore(t *testing.T, scripts []string) (dir, file string) {
	t.Helper()
	dir = filepath.Join(t.TempDir(), "odd ?#% name")
	s := mustOpen(t, dir, scripts)
	say(t, s, "c", "kept")
	must(t, s.Close())
	return dir, s.path()
}

func TestAnInterruptedMigrationCompletesAtTheNextStart(t *testing.T) {
	dir, _ := closedStore(t, migrations())
	const step = `ALTER TABLE conversations ADD COLUMN colour TEXT; UPDATE conversations SET title = title || '!';`
	if _, err := open(dir, append(migrations(), step+`SELECT no_such_function()`)); err == nil {
		t.Fatal("a migration that broke off was accepted")
	}
	conv, err := mustOpen(t, dir, append(migrations(), step)).Conversation("c")
	if must(t, err); conv.Title != "title!" {
		t.Errorf("the migration did not run exactly once: %q", conv.Title)
	}
}

func TestANewerStoreIsRefusedAndLeftUnchanged(t *testing.T) {
	dir, file := closedStore(t, append(migrations(), `CREATE TABLE later (x)`))
	before, _ := os.ReadFile(file)
	if _, err := Open(dir); err == nil || !strings.Contains(err.Error(), "newer AgentDesk") {
		t.Errorf("got %v", err)
	}
	if after, _ := os.ReadFile(file); !bytes.Equal(before, after) {
		t.Error("the file changed")
	}
}

func TestNoWriteSucceedsOnceTheFilesAreGone(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("an open file cannot be removed there")
	}
	_, other := closedStore(t, migrations())
	for name, remove := range map[string]func(s *Store) error{
		"folder deleted": func(s *Store) error { return os.RemoveAll(s.dir) },
		"folder moved":   func(s *Store) error { return os.Rename(s.dir, s.dir+".old") },
		"file deleted":   func(s *Store) error { return os.Remove(s.path()) },
		"log deleted":    func(s *Store) error { return os.Remove(s.path() + "-wal") },
		"file replaced":  func(s *Store) error { return os.Rename(other, s.path()) },
	} {
		t.Run(name, func(t *testing.T) {
			s := mustOpen(t, filepath.Join(t.TempDir(), "data"), migrations())
			say(t, s, "mine", "text")
			must(t, remove(s))
			for _, err := range []error{s.SetDraft("mine", "lost"), s.Visit("mine")} {
				if !errors.Is(err, ErrGone) || !strings.Contains(err.Error(), s.path()) {
					t.Errorf("got %v", err)
				}
			}
			must(t, s.Close())
			if name == "file replaced" {
				_, err := mustOpen(t, s.dir, migrations()).Conversation("c")
				must(t, err)
			}
		})
	}
}

func TestAFailedWriteNamesItsCause(t *testing.T) {
	for pragma, want := range map[string]string{"max_page_count = 1": "the disk that holds", "query_only = 1": "is read-only"} {
		s := mustOpen(t, t.TempDir(), migrations())
		say(t, s, "c", "text")
		must(t, s.exec("limit", "PRAGMA "+pragma))
		if err := s.SetDraft("c", strings.Repeat("long ", 5000)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("with %s: %v", pragma, err)
		}
	}
}

func BenchmarkCheckFiles(b *testing.B) {
	s := mustOpen(b, b.TempDir(), migrations())
	for b.Loop() {
		must(b, s.checkFiles())
	}
}

func TestFirstLaunchesAtOnceShareOneStore(t *testing.T) {
	dir := t.TempDir()
	var all sync.WaitGroup
	for _, id := range []string{"a", "b", "c", "d"} {
		all.Go(func() {
			s, err := Open(dir)
			if err != nil {
				t.Error(err)
				return
			}
			t.Cleanup(func() { must(t, s.Close()) })
			if err := s.Append(id, "title"); err == nil {
				t.Error("a conversation that does not exist took messages")
			}
			if err := s.Create(id, "demo", ""); err != nil {
				t.Error(err)
			}
		})
	}
	all.Wait()
	if _, err := mustOpen(t, dir, migrations()).Conversation("d"); err != nil {
		t.Error(err)
	}
}

func TestFilesArePrivateAndHoldNoDeletedText(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "data")
	must(t, os.Mkdir(dir, 0o755))
	s := mustOpen(t, dir, migrations())
	say(t, s, "c", strings.Repeat("marmalade ", 2000))
	must(t, s.SetDraft("c", "marmalade"))
	must(t, s.Index(t.Context(), nil))
	must(t, s.Delete(t.Context(), "c"))
	must(t, filepath.Walk(dir, func(path string, info os.FileInfo, err error) error {
		if content, _ := os.ReadFile(path); bytes.Contains(content, []byte("marm")) || bytes.Contains(content, []byte("\x03ade")) {
			t.Errorf("%s still has the text", path)
		}
		if err == nil && info.Mode().Perm()&0o077 != 0 {
			t.Errorf("%s has mode %v", path, info.Mode())
		}
		return err
	}))
}

func TestAReadOnlyFolderIsNamedAsTheCause(t *testing.T) {
	if err := unwritable(t.TempDir()); err != nil {
		t.Error(err)
	}
	if runtime.GOOS != "linux" {
		t.Skip("only there is a folder known that not even root can write")
	}
	if err := unwritable("/sys"); err == nil || !strings.Contains(err.Error(), "cannot be written") {
		t.Errorf("got %v", err)
	}
}
