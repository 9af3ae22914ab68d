package storage

import (
	"bytes"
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
	release, err := s.Lock("c")
	must(t, err)
	release()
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

func TestADamagedStoreIsSetAsideAndReported(t *testing.T) {
	for name, damage := range map[string]func([]byte) []byte{
		"header":    func(b []byte) []byte { return append([]byte("not a database at all"), b[21:]...) },
		"emptied":   func([]byte) []byte { return []byte{} },
		"cut short": func(b []byte) []byte { return b[:len(b)/3] },
		"pages":     func(b []byte) []byte { return append(b[:4096:4096], bytes.Repeat([]byte{0xAB}, len(b)-4096)...) },
	} {
		t.Run(name, func(t *testing.T) {
			dir, file := closedStore(t, migrations())
			whole, _ := os.ReadFile(file)
			damaged := damage(whole)
			must(t, os.WriteFile(file, damaged, 0o600))
			s := mustOpen(t, dir, migrations())
			if s.SetAside == "" {
				if _, err := s.Conversations(-1); err == nil || !strings.Contains(err.Error(), "damaged") {
					t.Fatalf("the damage was not reported: %v", err)
				}
				must(t, s.Close())
				s = mustOpen(t, dir, migrations())
			}
			if aside, err := os.ReadFile(s.SetAside); err != nil || !bytes.Equal(aside, damaged) {
				t.Errorf("the damaged file was not kept as it was: %v", err)
			}
			say(t, s, "new", "works")
		})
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
