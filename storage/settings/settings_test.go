package settings

import (
	"os"
	"reflect"
	"strings"
	"testing"
	"time"

	"golang.org/x/text/encoding/unicode"

	"agentdesk/agent"
	"agentdesk/storage/folders"
)

const sample = "theme = \"dark\"\n\n[budget]\nday = 5\n\n[[agents]]\nname = \"Café\"\naddress = \"socket:wss://example.com\"\ncall_timeout = \"5m\"\ntools = []\n"

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func settingsWith(t *testing.T, content string) File {
	t.Helper()
	f := FileIn(folders.PathsIn(t.TempDir()))
	must(t, folders.WriteFile(string(f), []byte(content)))
	return f
}

func TestSettingsAsPeopleSaveThem(t *testing.T) {
	want := Settings{Theme: "dark", Budget: agent.Budget{Day: 5},
		Agents: []agent.Profile{{Name: "Café", Address: "socket:wss://example.com", CallTimeout: agent.Duration(5 * time.Minute), Tools: &[]string{}}}}
	wide, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(sample)
	must(t, err)
	for name, content := range map[string]string{"plain": sample, "BOM": "\ufeff" + sample, "CRLF": strings.ReplaceAll(sample, "\n", "\r\n"), "UTF-16": wide} {
		f := settingsWith(t, content)
		must(t, f.Update(func(*Settings) error { return nil }))
		if got, err := f.Load(); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%s: %+v, %v", name, got, err)
		}
	}
}

func TestAMistakeIsNamedAndNeverOverwritten(t *testing.T) {
	for added, want := range map[string]string{
		"folder = oops\n":            "line 11",
		"fodler = \"x\"\n":           `line 11: there is no setting named "agents.fodler"`,
		"policy = \"sometimes\"\n":   `line 11: agent "Café" has the policy "sometimes"`,
		"[[agents]]\nname = \"b\"\n": `line 11: agent "b" has no address`,
		"[[agents.headers]]\nname = \"a\"\n[[mcp_servers]]\nname = \"s\"\n": `line 13: MCP server "s" needs`,
		"[[agents]]\nname = \"Café\"\naddress = \"demo\"\n":                 `line 12: the agent name "Café" is used twice`,
	} {
		f := settingsWith(t, sample+added)
		if err := f.Update(func(*Settings) error { return nil }); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q in it", err, want)
		}
		if content, _ := os.ReadFile(string(f)); string(content) != sample+added {
			t.Errorf("the file became %q", content)
		}
	}
}

func TestAMistakeIsFoundInEachWayOfWritingIt(t *testing.T) {
	for _, content := range []string{"\ntheme = \"blue\"", "[budget]\nday = -1", "\nbudget.run = nan", "\nagents = [{name = \"a\"}]"} {
		if _, err := settingsWith(t, content).Load(); err == nil || !strings.Contains(err.Error(), "line 2: ") {
			t.Errorf("%q gave %v", content, err)
		}
	}
}

func TestSavingKeepsEachCommentWithItsLine(t *testing.T) {
	f := settingsWith(t, `theme = "dark" # at night`+"\r"+`
# gone
[[agents]]
name = "a"
address = "demo"

# the good one
[[agents]]
address = "acp:x # y" # slow
name = "b"
servers = [ # none yet
  "s", # or one
]
# [[agents]]`)
	want := `# at night
theme = 'dark'
zoom = 2.0

# the good one
[[agents]]
name = 'b'
# slow
address = 'acp:x # y'
# none yet
# or one
servers = ['s']
# gone
# [[agents]]
`
	for range 2 {
		must(t, f.Update(func(s *Settings) error { s.Zoom, s.Agents = 2, s.Agents[len(s.Agents)-1:]; return nil }))
		if got, _ := os.ReadFile(string(f)); string(got) != want {
			t.Errorf("the file reads:\n%s", got)
		}
	}
}
