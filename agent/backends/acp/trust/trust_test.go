package trust_test

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"agentdesk/agent/backends/acp/trust"
)

var places = trust.Places{
	Files:   []string{".a/settings.json", ".a/package.json", "opencode.json", ".env"},
	Folders: []string{".a/plugins"},
	Prompts: []string{".a/skills"},
}

// A tree is a temporary folder with "home", and the project "home/work/app".
type tree struct {
	t             *testing.T
	home, project string
}

type files = map[string]string

// newTree writes files by their paths from the project.
func newTree(t *testing.T, all files) tree {
	home := filepath.Join(t.TempDir(), "home")
	tr := tree{t, home, filepath.Join(home, "work", "app")}
	tr.write("README.md", "An app.")
	for name, text := range all {
		tr.write(name, text)
	}
	return tr
}

func (tr tree) write(name, text string) {
	path := filepath.Join(tr.project, name)
	if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(text), 0o700)); err != nil {
		tr.t.Fatal(err)
	}
}

func (tr tree) link(name, target string) {
	path := filepath.Join(tr.project, name)
	if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.Symlink(target, path)); err != nil {
		tr.t.Skip(err)
	}
}

func (tr tree) survey() []trust.File {
	found, err := trust.Survey(tr.project, trust.Folders(tr.project, tr.home), places)
	if err != nil {
		tr.t.Fatal(err)
	}
	return found
}

func (tr tree) lists(want ...string) {
	tr.t.Helper()
	var got []string
	for _, f := range tr.survey() {
		got = append(got, f.Path)
	}
	for i, path := range want {
		if !filepath.IsLocal(path) { // it is named in full
			project, _ := filepath.EvalSymlinks(tr.project)
			want[i] = filepath.ToSlash(filepath.Join(project, path))
		}
	}
	slices.Sort(want)
	if !slices.Equal(got, want) {
		tr.t.Errorf("the files are %q, want %q", got, want)
	}
}

func TestParentsAndTheMainCheckoutCountButHomeDoesNot(t *testing.T) {
	newTree(t, files{"../../.a/settings.json": "{}", ".env/bin/python": "a virtual environment"}).lists()
	newTree(t, files{
		".git": "gitdir: ../main/.git/worktrees/app\n", "../main/.a/settings.json": "{}",
		"../.a/settings.json": "{}", ".a/plugins/deep/p.js": "run()", "sub/.a/settings.json": "{}",
	}).lists("../.a/settings.json", "../main/.a/settings.json", ".a/plugins/deep/p.js")
}

func TestOnlyPromptsWithPowersCount(t *testing.T) {
	for text, want := range map[string]bool{
		"Be brief.": false,
		"---\nname: a\ndescription: >\n  Uses hooks\n\ntools: Read, Grep\n---\nhooks: none": false,
		"---\r\nname: a\r\n---\r\nBe brief.":                                                false,
		"---\nname: a\nhooks:\n  Stop: []\n---\n":                                           true,
		"\ufeff---\nallowed-tools: Bash\n---\n":                                             true,
		"---\n\"\\x68ooks\": {}\n---\n":                                                     true,
		"---\n  name: a\n---\n":                                                             true,
		"---\nname: a\n  hooks: {}\n---\n":                                                  true,
		"---\nname: a\rhooks: {}\n---\n":                                                    true,
		"---\nname: a\u2028---\nhooks: {}\n---\n":                                           true,
		"---\ntools: {bash: true}\n---\n":                                                   true,
		"---js\n{name: run()}\n---\n":                                                       true,
		"Today is !`date`":                                                                  true,
		"Today is !$1`date`":                                                                true,
		"```!\ndate\n```":                                                                   true,
		`prompt = "!{date}"`:                                                                true,
		`prompt = "\u0021{date}"`:                                                           true,
	} {
		if got := len(newTree(t, files{".a/skills/s/SKILL.md": text}).survey()) == 1; got != want {
			t.Errorf("%q counts: %v", text, got)
		}
	}
}

func TestTheScriptsThatSettingsNameAreListed(t *testing.T) {
	newTree(t, files{
		".a/settings.json": `{"hooks":["\"$CLAUDE_PROJECT_DIR\"/.a/check.sh README.md","node ${DIR}/tools/lint.js && bin/fmt","sh ../../own.sh"],
			"allow":["Bash(node test.js --all)"]}`,
		".a/check.sh": ". ./shared.sh", ".a/shared.sh": "true", "tools/lint.js": `require("../test.js")`, "bin/fmt": "#!/bin/sh",
		"test.js": "test()", "../../own.sh": "true",
		".a/skills/s/SKILL.md": "See test.js.\n!`sh run.sh`", ".a/skills/s/run.sh": "true",
	}).lists(".a/check.sh", ".a/settings.json", ".a/shared.sh", ".a/skills/s/SKILL.md", ".a/skills/s/run.sh", "bin/fmt", "tools/lint.js")
}

func TestWhatIsNotShownStillCountsAsAChange(t *testing.T) {
	tr := newTree(t, nil)
	tr.link(".a/settings.json", filepath.Join(tr.home, "private"))
	tr.link("opencode.json", ".env")
	for name, start := range map[string]string{
		"../../private": "", ".env": "PASSWORD=", ".a/plugins/binary": "\xff", ".a/plugins/long": strings.Repeat(" ", 1<<20),
	} {
		tr.write(name, start+"secret 1")
		before := tr.survey()
		tr.write(name, start+"secret 2")
		if slices.Equal(before, tr.survey()) || strings.Contains(fmt.Sprint(before), "secret") {
			t.Errorf("with %s the files are %.500v", name, before)
		}
	}
}

func TestVariablesShowOnlyValuesThatSteerPrograms(t *testing.T) {
	text := newTree(t, files{".env": "# old: hunter2\nexport NODE_OPTIONS=-r x\nDATABASE_URL=db://a:b@c\nGEMINI_API_KEY=k\n" +
		"HTTPS_PROXY=http://a:b@c\nPEM=\"a\nbcd==\n"}).survey()[0].Text
	const want = "NODE_OPTIONS=-r x\nDATABASE_URL=(hidden)\nGEMINI_API_KEY=(hidden)\nHTTPS_PROXY=http://(hidden)@c\nPEM=(hidden)\n(hidden)\n# SHA-256 "
	if !strings.HasPrefix(text, want) {
		t.Errorf("the text is %q", text)
	}
}

func TestLinksAreFollowedButNotIntoLoopsOrDevices(t *testing.T) {
	tr := newTree(t, files{"shared/p.js": "run()"})
	tr.link(".a/plugins", "../shared")
	tr.link("shared/loop", ".")
	tr.link(".a/settings.json", "/dev/zero")
	tr.lists(".a/plugins/p.js")
}

func TestWhatOpencodeWritesAsItStartsIsNoChange(t *testing.T) {
	tr := newTree(t, files{"opencode.json": ` {"mcp":{}}`})
	before := tr.survey()
	tr.write("opencode.json", "{\n  \"$schema\": \"https://opencode.ai/config.json\",\"mcp\":{}}")
	tr.write(".a/package.json", "{\n  \"dependencies\": {\n    \"@opencode-ai/plugin\": \"1.19.6\"\n  }\n}\n")
	if after := tr.survey(); !slices.Equal(before, after) {
		t.Errorf("%v became %v", before, after)
	}
}

func TestTooManyFilesAreRefused(t *testing.T) {
	tr := newTree(t, nil)
	for n := range 1001 {
		tr.write(fmt.Sprint(".a/plugins/", n), "x")
	}
	if _, err := trust.Survey(tr.project, []string{tr.project}, places); !errors.Is(err, trust.ErrTooMuch) {
		t.Errorf("the error is %v", err)
	}
}

func BenchmarkSurveyOfAProjectWithNoSettings(b *testing.B) {
	project := b.TempDir()
	for b.Loop() {
		if _, err := trust.Survey(project, trust.Folders(project, ""), places); err != nil {
			b.Fatal(err)
		}
	}
}
