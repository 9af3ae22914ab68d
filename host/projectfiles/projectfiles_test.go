package projectfiles_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"agentdesk/agent"
	"agentdesk/host/projectfiles"
	"agentdesk/storage/folders"
)

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func project(t *testing.T, files map[string]string) string {
	t.Setenv("HOME", t.TempDir())
	t.Setenv("XDG_CONFIG_HOME", "")
	folder := t.TempDir()
	for name, content := range files {
		must(t, folders.WriteFile(filepath.Join(folder, name), []byte(content)))
	}
	return folder
}

func TestItListsWhatGitDoesAndRunsNothing(t *testing.T) {
	if _, err := exec.LookPath("git"); err != nil {
		t.Skip("git is not installed")
	}
	files := map[string]string{".gitignore": "*.log\n!keep.log\n/build\nnode_modules/\ndocs/**/draft*\n", "app/.gitignore": "secret.txt\n!b.log\n"}
	for name := range strings.FieldsSeq(`a.log keep.log build/x app/build/y app/b.log app/c.log app/secret.txt secret.txt app/node_modules/m/i.js
		docs/a/b/draft1.md docs/a/final.md excluded.txt app/excluded.txt app/global.tmp`) {
		files[name] = ""
	}
	repository := project(t, files)
	git := func(folder string, args ...string) []string {
		out, err := exec.Command("git", append([]string{"-C", folder}, args...)...).Output()
		must(t, err)
		return strings.Fields(string(out))
	}
	git(repository, "init")
	must(t, folders.WriteFile(filepath.Join(repository, ".git/info/exclude"), []byte("excluded.txt\n")))
	must(t, folders.WriteFile(filepath.Join(os.Getenv("HOME"), ".config/git/ignore"), []byte("*.tmp\n")))
	ran := filepath.Join(t.TempDir(), "ran")
	git(repository, "config", "core.fsmonitor", "touch "+ran+" #")

	for _, below := range []string{"", "app/"} {
		folder := filepath.Join(repository, below)
		want := git(folder, "-c", "core.fsmonitor=false", "ls-files", "--others", "--exclude-standard")
		got := slices.DeleteFunc(projectfiles.Open(folder).List(t.Context(), "", 100), func(path string) bool { return strings.HasSuffix(path, "/") })
		slices.Sort(got)
		if !slices.Equal(got, want) {
			t.Errorf("in %q it lists %v, and git %v", below, got, want)
		}
		for name := range files {
			if path, inside := strings.CutPrefix(name, below); inside && projectfiles.Open(folder).Lists(path) != slices.Contains(want, path) {
				t.Errorf("in %q, Lists is wrong about %s", below, path)
			}
		}
	}
	if _, err := os.Stat(ran); err == nil {
		t.Error("the repository's monitor ran")
	}
}

func mentioned(t *testing.T, folder, prompt string, can agent.Abilities) string {
	files, err := projectfiles.Mentioned(t.Context(), folder, prompt, can)
	if err != nil {
		return err.Error()
	}
	var told []string
	for _, f := range files {
		told = append(told, fmt.Sprintf("%s %q %s", f.Name, f.Data, strings.TrimPrefix(f.Link, "file://"+filepath.ToSlash(folder))))
	}
	return strings.Join(told, "; ")
}

func TestWhatAMentionSends(t *testing.T) {
	folder := project(t, map[string]string{"a b.txt": "one\ntwo\nthree\n", "src/page.html": "<b>caf\xe9 cr\xe8me</b>", "blob": "\x00\x01\x02\x00\x00\x00\xff"})
	for prompt, want := range map[string]string{
		`@"a b.txt":2-9 and @"a b.txt":2-9`: `a b.txt:2-9 "two\nthree\n" /a%20b.txt#L2:9`,
		"@src, @src/page.html":              `src/ "src/page.html\n" /src; src/page.html "<b>café crème</b>" /src/page.html`,
		`@"a b.txt":4`:                      "a b.txt has no line 4: it ends at line 3",
		"@blob":                             "blob is not text, a document or a picture",
	} {
		if got := mentioned(t, folder, prompt, agent.Abilities{}); got != want {
			t.Errorf("%s gave %s", prompt, got)
		}
	}
	if got := mentioned(t, folder, "@blob", agent.Abilities{Links: true}); got != `blob "" /blob` {
		t.Errorf("an agent that reads files gets %s", got)
	}
}

func TestALinkedWorktreeHasItsRepositorysExcludes(t *testing.T) {
	if _, err := exec.LookPath("git"); err != nil {
		t.Skip("git is not installed")
	}
	repository, tree := project(t, map[string]string{"rules": "local.env\n"}), filepath.Join(t.TempDir(), "tree")
	for _, args := range [][]string{{"init"}, {"-c", "user.name=a", "-c", "user.email=a@example.com", "commit", "--allow-empty", "-m", "a"},
		{"worktree", "add", tree}, {"config", "core.excludesFile", filepath.Join(repository, "rules")}} {
		must(t, exec.Command("git", append([]string{"-C", repository}, args...)...).Run())
	}
	must(t, folders.WriteFile(filepath.Join(repository, ".git/info/exclude"), []byte("secret.txt\n")))
	for _, name := range []string{"secret.txt", "local.env", "main.go"} {
		must(t, folders.WriteFile(filepath.Join(tree, name), nil))
	}
	if got := projectfiles.Open(tree).List(t.Context(), "", 100); !slices.Equal(got, []string{"main.go"}) {
		t.Errorf("it lists %v", got)
	}
}

func TestNothingIgnoredOrOutsideCanBeMentioned(t *testing.T) {
	outer := project(t, map[string]string{"private": "x", "in/.gitignore": ".env", "in/.env": "x", "in/.git/config": "x"})
	folder := filepath.Join(outer, "in")
	must(t, os.Symlink(filepath.Join(outer, "private"), filepath.Join(folder, "link")))
	must(t, os.Symlink(outer, filepath.Join(folder, "up")))
	must(t, os.Symlink(".env", filepath.Join(folder, "notes")))
	prompt := "@.env @./.env @.git/config @../private @link @notes @up/private @. @/ @" + filepath.Join(outer, "private")
	if got := mentioned(t, folder, prompt, agent.Abilities{}); got != "" {
		t.Errorf("it sends %s", got)
	}
}

func BenchmarkList(b *testing.B) {
	folder := b.TempDir()
	must(b, os.WriteFile(filepath.Join(folder, ".gitignore"), []byte("node_modules/\n*.log\n/dist\n.env*\ncoverage\n"), 0o600))
	for i := range 100_000 {
		group := filepath.Join(folder, fmt.Sprint("service", i/2000), fmt.Sprint("group", i/20))
		must(b, os.MkdirAll(group, 0o700))
		must(b, os.WriteFile(filepath.Join(group, fmt.Sprint("file", i, ".go")), nil, 0o600))
	}
	for b.Loop() {
		projectfiles.Open(folder).List(b.Context(), "", 200_000)
	}
}
