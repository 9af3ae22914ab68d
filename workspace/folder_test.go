package workspace_test

import (
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"agentdesk/agent"
	"agentdesk/workspace"
)

// files are a folder's content by path. A text that starts with "-> " is a link, and one with "#!" is executable.
type files map[string]string

// A folder is a project, and a recorder on it.
type folder struct {
	*workspace.Recorder
	t     testing.TB
	root  string
	data  string
	store *workspace.Store
}

// isolate keeps the user's own git settings out of a test.
func isolate(t testing.TB) {
	if _, err := exec.LookPath("git"); err != nil {
		t.Skip("git is not installed")
	}
	home := t.TempDir()
	t.Setenv("HOME", home)
	t.Setenv("XDG_CONFIG_HOME", home)
	if err := os.WriteFile(filepath.Join(home, ".gitconfig"), []byte("[user]\nname = a\nemail = a@example.com\n[init]\ndefaultBranch = main\n"), 0o600); err != nil {
		t.Fatal(err)
	}
}

func newFolder(t testing.TB, content files) *folder {
	isolate(t)
	f := openFolder(t, t.TempDir())
	t.Cleanup(f.close)
	f.write(content)
	return f
}

func openFolder(t testing.TB, dir string) *folder {
	dir, _ = filepath.EvalSymlinks(dir)
	f := &folder{t: t, root: filepath.Join(dir, "shop"), data: filepath.Join(dir, "data")}
	f.must(os.MkdirAll(f.root, 0o700))
	f.open()
	return f
}

func (f *folder) open() {
	var err error
	f.store = workspace.NewStore(f.data)
	f.Recorder, err = f.store.Open(f.t.Context(), f.root)
	f.must(err)
}

func (f *folder) close() {
	f.Close()
	f.store.Close()
}

func (f *folder) must(err error) {
	f.t.Helper()
	if err != nil {
		f.t.Fatal(err)
	}
}

// in is the same helper for another folder.
func (f *folder) in(root string) *folder { return &folder{t: f.t, root: root} }

func (f *folder) write(content files) {
	f.t.Helper()
	for name, text := range content {
		path := filepath.Join(f.root, name)
		f.must(os.MkdirAll(filepath.Dir(path), 0o700))
		f.must(os.RemoveAll(path))
		switch target, isLink := strings.CutPrefix(text, "-> "); {
		case isLink:
			f.must(os.Symlink(target, path))
		case strings.HasPrefix(text, "#!"):
			f.must(os.WriteFile(path, []byte(text), 0o755))
		default:
			f.must(os.WriteFile(path, []byte(text), 0o644))
		}
	}
}

func (f *folder) remove(names ...string) {
	for _, name := range names {
		f.must(os.RemoveAll(filepath.Join(f.root, name)))
	}
}

func (f *folder) read() files {
	found := files{}
	f.must(filepath.WalkDir(f.root, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() && entry.Name() != ".git" {
			return err
		}
		if entry.IsDir() {
			return fs.SkipDir
		}
		name := strings.TrimPrefix(path, f.root+"/")
		if target, err := os.Readlink(path); err == nil {
			found[name] = "-> " + target
			return nil
		}
		content, err := os.ReadFile(path)
		found[name] = string(content)
		if info, _ := entry.Info(); (info.Mode()&0o100 != 0) != strings.HasPrefix(found[name], "#!") {
			found[name] += " (with the wrong mode)"
		}
		return err
	}))
	return found
}

func (f *folder) holds(want files) {
	f.t.Helper()
	if got := f.read(); !maps.Equal(got, want) {
		f.t.Fatalf("the folder holds\n%.200q\nand not\n%.200q", got, want)
	}
}

func (f *folder) git(args ...string) string {
	f.t.Helper()
	out, err := exec.Command("git", append([]string{"-C", f.root}, args...)...).CombinedOutput()
	if err != nil {
		f.t.Fatalf("git %v: %v\n%s", args, err, out)
	}
	return string(out)
}

func (f *folder) commitAll() {
	f.git("init", "-q")
	f.git("add", "-A")
	f.git("commit", "-q", "-m", "all")
}

// turn records what some work changes.
func (f *folder) turn(work func()) (workspace.Delta, []agent.LeftOut) {
	f.t.Helper()
	before, err := f.Snapshot()
	f.must(err)
	work()
	after, err := f.Snapshot()
	f.must(err)
	delta, leftOut, err := f.Compare(before, after)
	f.must(err)
	return delta, leftOut
}

func (f *folder) writes(content files) workspace.Delta {
	f.t.Helper()
	delta, _ := f.turn(func() { f.write(content) })
	return delta
}

// apply carries out a plan, and returns what it has written and the files that it has left.
func (f *folder) apply(fill func(*workspace.Plan) error) (written workspace.Delta, conflicts []string) {
	f.t.Helper()
	plan, err := f.NewPlan()
	f.must(err)
	defer plan.Close()
	f.must(fill(plan))
	written, err = plan.Save()
	f.must(err)
	f.must(plan.Apply())
	return written, agent.Preview{Files: plan.Files()}.Conflicts()
}

// rewind undoes deltas, the last first.
func (f *folder) rewind(deltas ...workspace.Delta) (written workspace.Delta, conflicts []string) {
	f.t.Helper()
	return f.apply(func(p *workspace.Plan) error {
		for _, d := range slices.Backward(deltas) {
			f.must(p.Add(d.Reversed(), nil))
		}
		return nil
	})
}

func lines(words string) string { return strings.ReplaceAll(words, " ", "\n") + "\n" }
