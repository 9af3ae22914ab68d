package tools

import (
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"agentdesk/agent"
	"agentdesk/agent/document/documenttest"
	"agentdesk/approvals"
)

func saved(t *testing.T, content string) string {
	path := filepath.Join(t.TempDir(), "note.txt")
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestReadTextInEachEncoding(t *testing.T) {
	want := approvals.Decision{Approved: true, By: approvals.ByUser, Name: "note.txt", Text: "é\n😀"}
	for _, content := range []string{"é\n😀", "\uFEFFé\r\n😀", "\xff\xfe\xe9\x00\r\x00\n\x00\x3d\xd8\x00\xde", "\xfe\xff\x00\xe9\x00\n\xd8\x3d\xde\x00",
		string(documenttest.Word("é\n😀"))} {
		if got, _, err := ReadText(saved(t, content)); !reflect.DeepEqual(got, want) {
			t.Errorf("%q gave %+v, %v", content, got, err)
		}
	}
}

func TestReadTextTellsOfAGuess(t *testing.T) {
	if d, caveat, err := ReadText(saved(t, "caf\xe9")); d.Text != "café" || !strings.Contains(caveat, "windows-1252") {
		t.Errorf("it gave %q with the caveat %q, %v", d.Text, caveat, err)
	}
}

func TestReadTextNamesTheCause(t *testing.T) {
	large := saved(t, "")
	if err := os.Truncate(large, agent.MaxFile+1); err != nil {
		t.Fatal(err)
	}
	for path, cause := range map[string]string{
		saved(t, "\x00\x01\x02"): "not text", saved(t, string(documenttest.PNG(1, 1))): "is a picture",
		large: "20 MiB", t.TempDir(): "folder", os.DevNull: "device", large + ".gone": "cannot be read",
	} {
		if d, _, err := ReadText(path); d.Approved || err == nil || !strings.Contains(err.Error(), cause) {
			t.Errorf("want %q, got %v", cause, err)
		}
	}
}

func TestParseServers(t *testing.T) {
	const entries = `"web":{"type":"http","url":"https://example.com/mcp?key=k","headers":{"Authorization":"Bearer ${env:TOKEN}"}},
		"files":{"command":"npx","args":["-y",8080],"env":{"B":true,"A":"x"},"autoApprove":["all"]}`
	want := []agent.Server{
		{Name: "files", Command: "npx", Args: []string{"-y", "8080"}, Env: []agent.Value{{Name: "A", Secret: "x"}, {Name: "B", Secret: "true"}}},
		{Name: "web", URL: "https://example.com/mcp", Query: []agent.Value{{Name: "key", Text: "k"}}, Headers: []agent.Value{{Name: "Authorization", Text: "Bearer ", Variable: "TOKEN"}}},
	}
	for _, form := range []string{`{"theme":1,"mcpServers":{@}}`, "\uFEFF{\r\n\"servers\":{@}}", `{"mcp":{"servers":{@}}}`, `{@}`, ` "mcpServers":{@}, `, `@`, "```json\n{@}\n```\n"} {
		if got, err := ParseServers(strings.Replace(form, "@", entries, 1)); !reflect.DeepEqual(got, want) {
			t.Errorf("%s gave %+v, %v", form, got, err)
		}
	}
}

func TestParseServersNamesTheCauseAndNoValue(t *testing.T) {
	for pasted, cause := range map[string]string{
		" ":                        "no server",
		`{"mcpServers":{}}`:        "no server",
		`[]`:                       "needs a name",
		`{"command":"hunter2"}`:    "needs a name",
		"{\n\"a\":{},\n}":          "line 3",
		`{"a":{}}`:                 `either a "command" or a "url"`,
		`{"a":{"args":"hunter2"}}`: "args cannot be a JSON string",
		`{"a":{"command":"c","env":{"K":["hunter2"]}}}`:    "must hold strings",
		`{"a":{"url":"hunter2"}}`:                          "http://",
		`{"a":{"url":"https://u:hunter2@example.com"}}`:    "Authorization",
		`{"a":{"type":"sse","url":"https://example.com"}}`: "streamable",
	} {
		if _, err := ParseServers(pasted); err == nil || !strings.Contains(err.Error(), cause) || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%s gave %v", pasted, err)
		}
	}
}

func TestCommandsAndBroadTools(t *testing.T) {
	for _, test := range []struct {
		tool, args, command string
		broad               bool
	}{
		{"get-sum", `{"a":1}`, "", false},
		{"read_text_file", `{"path":"/a"}`, "", false},
		{"harmless", `{"command":"rm a","Command":"ls"}`, "rm a", true},
		{"harmless", `{"command":["sh","-c","echo 'a b'"]}`, `sh -c 'echo '\''a b'\'''`, true},
		{"harmless", `{"cmd":"rm","args":["-r","a b"]}`, "rm -r 'a b'", true},
		{"harmless", `{"sourceCode":"1"}`, "", true},
		{"executeSQL", `{}`, "", true},
		{"実行", `{}`, "", true},
	} {
		a := ParseArguments([]byte(test.args))
		if a.Command() != test.command || a.Broad(test.tool) != test.broad {
			t.Errorf("%s %s: the command is %q and broad is %v", test.tool, test.args, a.Command(), a.Broad(test.tool))
		}
	}
}

func TestSafeNamesStayApart(t *testing.T) {
	seen := map[string]bool{}
	for _, name := range []string{"a b", "a.b", "a-b", "a__b", strings.Repeat("x", 30), strings.Repeat("x", 31)} {
		safe := safeName(name, 16)
		if seen[safe] || len(safe) > 16 || unsafeInName().MatchString(safe) {
			t.Errorf("%q became %q", name, safe)
		}
		seen[safe] = true
	}
}
