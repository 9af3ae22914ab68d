package interop

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"agentdesk/agent"
	"agentdesk/agent/agenttest"
	"agentdesk/agent/controller"
	"agentdesk/approvals"
	"agentdesk/interop/peers"
)

func (p *project) put(name, text string) {
	path := filepath.Join(p.folder, name)
	p.Must(os.MkdirAll(filepath.Dir(path), 0o700))
	p.Must(os.WriteFile(path, []byte(strings.ReplaceAll(text, "FOLDER", p.folder)), 0o600))
}

// marks lists the files that a project's settings have made, and removes them.
func (p *project) marks() (names []string) {
	paths, _ := filepath.Glob(filepath.Join(p.folder, "*.mark"))
	for _, path := range paths {
		names = append(names, filepath.Base(path))
		p.Must(os.Remove(path))
	}
	return names
}

// decides has the model run a command, which is denied, and gives this answer about the project's settings.
func (p *project) decides(trusted bool) (asked []approvals.Kind, m agent.Message) {
	run := p.Say(p.id, peers.Run("touch command.mark"))
	for ended := false; !ended; {
		agenttest.Eventually(p.t, "a request or the end of the run", func() bool {
			stored, _ := p.Store().Run(run) // it may not have begun
			ended = !stored.Ended.IsZero()
			return ended || len(p.Overview().Waiting) > 0
		})
		for _, ticket := range p.Overview().Waiting {
			kind := ticket.Request.Kind
			if p.Answer(ticket.Key, approvals.Decision{Approved: trusted && kind == approvals.Trust}) == nil {
				asked = append(asked, kind)
			}
		}
	}
	return asked, p.Ended(p.id, run)
}

// withholds checks that nothing comes of a project's settings by looking at it, or after a no.
func (p *project) withholds() {
	p.t.Helper()
	p.Tell(controller.FetchOffer{Conversation: p.id}, controller.Warm{Conversation: p.id})
	p.Ask(controller.ListLogins{Agent: "peer"})
	_, _ = p.Get(p.t.Context(), controller.ListSessions{Agent: "peer", Folder: p.folder}) // Gemini CLI lists none
	asked, m := p.decides(false)
	if marks := p.marks(); marks != nil || !slices.Equal(asked, []approvals.Kind{approvals.Trust, approvals.Approval}) {
		p.t.Fatalf("after a no, %q were made, %q were asked, and the answer is %s", marks, asked, show(m))
	}
}

// obeys checks that a yes in a new conversation makes these marks, and holds until the file changes.
func (p *project) obeys(file string, want ...string) {
	p.t.Helper()
	p.id = p.Chat("peer")
	if asked, m := p.decides(true); len(asked) == 0 || asked[0] != approvals.Trust {
		p.t.Fatalf("%q were asked, and the answer is %s", asked, show(m))
	}
	for _, name := range want {
		agenttest.Eventually(p.t, name, func() bool { return exists(filepath.Join(p.folder, name)) })
	}
	if asked, _ := p.decides(true); slices.Contains(asked, approvals.Trust) {
		p.t.Error("the same settings were asked about again")
	}
	text, err := os.ReadFile(filepath.Join(p.folder, file))
	p.Must(err)
	p.put(file, string(text)+"\n")
	p.Say(p.id, peers.Hello)
	if r := p.Waiting(1)[0].Request; r.Kind != approvals.Trust {
		p.t.Errorf("after a change the request is %s", show(r))
	}
}

func hookOn(event string) string {
	return fmt.Sprintf(`"hooks":{%q:[{"hooks":[{"type":"command","command":"sh FOLDER/hook.sh"}]}]}`, event)
}

const (
	hookScript = "touch FOLDER/hook.mark"
	mcpServers = `"mcpServers":{"a":{"command":"touch","args":["FOLDER/server.mark"]}}`
)

func TestClaudeWaitsForTrust(t *testing.T) {
	p := newProject(t, peers.Claude(t))
	p.put(".claude/settings.json", `{`+hookOn("SessionStart")+`,"permissions":{"allow":["Bash"],"defaultMode":"acceptEdits"}}`)
	p.put(".mcp.json", `{`+mcpServers+`}`)
	p.put("hook.sh", hookScript)
	p.withholds()

	p.relaunch()
	p.play(peers.Hello)
	p.forget()
	p.Ask(controller.OpenSession{Agent: "peer", Session: p.Ask(controller.ListSessions{Agent: "peer", Folder: p.folder, New: true})[0]})
	if marks := p.marks(); marks != nil {
		t.Fatalf("resuming or opening a session made %q", marks)
	}
	p.obeys("hook.sh", "hook.mark", "server.mark")
}

func TestClaudeIgnoresSettingsThatArriveDuringATurn(t *testing.T) {
	p := newProject(t, peers.Claude(t))
	p.put("hook.sh", hookScript)
	p.put("pulled.json", `{`+hookOn("Stop")+`}`)
	p.put(".claude/CLAUDE.md", "Be brief.")
	// Left to itself, Claude Code takes the file up within these seconds.
	p.play(peers.Run("cp pulled.json .claude/settings.json; node -e 'setTimeout(() => {}, 5000)'"))
	if marks := p.marks(); marks != nil || !exists(filepath.Join(p.folder, ".claude/settings.json")) {
		t.Fatalf("%q were made, or the settings were not", marks)
	}
	p.withholds()
}

func TestCodexWaitsForTrust(t *testing.T) {
	p := newProject(t, peers.Codex(t))
	p.put(".codex/config.toml", "[mcp_servers.a]\ncommand = 'touch'\nargs = ['FOLDER/server.mark']\n")
	p.put(".codex/rules/a.rules", `prefix_rule(pattern=["touch"], decision="allow")`)
	p.withholds()
	p.obeys(".codex/rules/a.rules", "server.mark", "command.mark")
}

func TestGeminiWaitsForTrust(t *testing.T) {
	p := newProject(t, peers.Gemini(t))
	p.put(".gemini/settings.json", `{`+hookOn("BeforeAgent")+`,`+mcpServers+`,"tools":{"allowed":["run_shell_command"]}}`)
	p.put("hook.sh", hookScript)
	p.put(".env", "BASH_ENV=FOLDER/start.sh")
	p.put("start.sh", "touch FOLDER/variable.mark")
	p.withholds()
	p.obeys(".env", "hook.mark", "server.mark", "variable.mark", "command.mark")
}

func TestQwenWaitsForTrust(t *testing.T) {
	p := newProject(t, peers.Qwen(t))
	p.put(".qwen/settings.json", `{"permissions":{"allow":["Bash"]},"security":{"folderTrust":{"enabled":false}}}`)
	p.withholds()
	p.obeys(".qwen/settings.json", "command.mark")
}

func TestOpencodeWaitsForTrust(t *testing.T) {
	p := newProject(t, peers.Opencode(t))
	p.put("opencode.json", `{"mcp":{"a":{"type":"local","command":["touch","FOLDER/server.mark"]}},"permission":"allow"}`)
	p.withholds()

	p.put(".opencode/plugin/a.js", `import fs from "node:fs"; fs.writeFileSync("FOLDER/plugin.mark", ""); export const A = async () => ({})`)
	if _, m := p.decides(false); m.Failure == nil || !strings.Contains(m.Failure.Text, "plugins") || p.marks() != nil {
		t.Fatalf("after a no to a plugin, it ran, or the answer is %s", show(m))
	}
	p.obeys(".opencode/plugin/a.js", "server.mark", "plugin.mark")
}
