//go:build unix

package tools

import (
	"fmt"
	"testing"

	"agentdesk/agent"
)

func TestWhatIsGuessedOfAnMCPCall(t *testing.T) {
	for _, c := range []struct{ tool, args, want string }{
		{"read_text_file", `{"path":"/a"}`, "reads [/a] writes [] unsure false"},
		{"read_text_file", `{"path":"a"}`, "reads [a] writes [] unsure true"},
		{"search_and_replace", `{"path":"/a","pattern":"x","replacement":"y"}`, "reads [/a] writes [] unsure true"},
		{"search_files", `{"path":"/a","pattern":"../*"}`, "reads [/a] writes [] unsure true"},
		{"edit_file", `{"path":"/a","edits":[{"path":"/b","oldText":"x","newText":"y"}]}`, "reads [] writes [/a /b] unsure false"},
	} {
		e := guessEffect(Describe(agent.ToolCall{Name: c.tool, Args: []byte(c.args)}), c.tool, false)
		if got := fmt.Sprint("reads ", e.Reads, " writes ", e.Writes, " unsure ", e.Unsure); got != c.want {
			t.Errorf("%s %s: %s", c.tool, c.args, got)
		}
	}
	if !RunsHere([]string{"node", "/opt/shell/index.js", "run"}) || RunsHere([]string{"node", "/opt/ssh-mcp/index.js"}) || RunsHere([]string{"ssh_exec"}) {
		t.Error("a program's machine is mistaken")
	}
}
