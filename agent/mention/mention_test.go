package mention_test

import (
	"slices"
	"strings"
	"testing"

	"agentdesk/agent/mention"
)

func listed(path string) bool {
	return slices.Contains([]string{"a.go", "src/", "my notes.txt", "example.com", "app/(shop)/[id].tsx"}, path)
}

func TestFind(t *testing.T) {
	for text, want := range map[string]string{
		"@a.go":                             "@a.go=a.go",
		"see @a.go, (@src) and\n@src/.":     "@a.go=a.go @src=src/ @src/=src/",
		"@a.go:10-20? @a.go:7 @a.go:9-0":    "@a.go:10-20=a.go:10-20 @a.go:7=a.go:7 @a.go:9-0=a.go:1-9",
		`@"my notes.txt":2 is`:              `@"my notes.txt":2=my notes.txt:2`,
		"@app/(shop)/[id].tsx":              "@app/(shop)/[id].tsx=app/(shop)/[id].tsx",
		"me@example.com @Override @ @src:3": "",
	} {
		var found []string
		for _, m := range mention.Find(text, listed) {
			found = append(found, text[m.Start:m.End]+"="+m.Name())
		}
		if got := strings.Join(found, " "); got != want {
			t.Errorf("in %q it found %q", text, got)
		}
	}
}

func TestTyping(t *testing.T) {
	for text, want := range map[string]string{
		"@":            `|@"my notes.txt"`,
		"see @not:3-4": `not|see @"my notes.txt":3-4`,
		`@"my n`:       `my n|@"my notes.txt"`,
		"me@exam":      "",
		"@a.go ":       "",
		`@"a b" c`:     "",
	} {
		var got string
		if d, ok := mention.Typing(text); ok {
			got = d.Query + "|" + text[:d.Start] + d.Completed("my notes.txt")
		}
		if got != want {
			t.Errorf("%q gave %q", text, got)
		}
	}
}
