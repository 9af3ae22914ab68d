package host_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"agentdesk/agent"
	"agentdesk/agent/backends/acp/acptest"
	"agentdesk/agent/controller"
	"agentdesk/approvals"
)

const (
	claudeSettings = ".claude/settings.json"
	onlyTheUsers   = `"settingSources":["user"]`
)

func (p *project) put(name, text string) {
	path := filepath.Join(p.folder, name)
	p.Must(os.MkdirAll(filepath.Dir(path), 0o700))
	p.Must(os.WriteFile(path, []byte(text), 0o600))
}

// trusts sends a prompt, and answers the request about the project's settings.
func (p *project) trusts(prompt string, yes bool) (approvals.Request, agent.Message) {
	run := p.Say(p.id, prompt)
	ticket := p.Waiting(1)[0]
	p.Must(p.Answer(ticket.Key, approvals.Decision{Approved: yes}))
	return ticket.Request, p.Ended(p.id, run)
}

// setup fails by its time limit if anything is asked.
func (p *project) setup() string { return p.Ended(p.id, p.Say(p.id, "setup")).Text() }

func TestAYesToAProjectsSettingsHoldsUntilTheyChange(t *testing.T) {
	p := openProject(t, acptest.Options{Program: "claude-agent-acp"})
	p.put(".codex/config.toml", "another agent's")
	if setup := p.setup(); strings.Contains(setup, onlyTheUsers) || !strings.Contains(setup, "ConfigChange") {
		t.Errorf("with no settings, the setup is %s", setup)
	}

	const hooks = `{"hooks":"sh check.sh"}`
	p.put(claudeSettings, hooks)
	p.put("check.sh", "true")
	r, m := p.trusts("setup", true)
	want := []approvals.Edit{{Path: claudeSettings, New: hooks, Created: true}, {Path: "check.sh", New: "true", Created: true}}
	if r.Kind != approvals.Trust || !strings.Contains(r.Title, "Claude Code (hooks)") || !slices.Equal(r.Edits, want) || strings.Contains(m.Text(), onlyTheUsers) {
		t.Errorf("the request is %+v, and the setup %s", r, m.Text())
	}
	p.setup()
	if starts := p.options.Starts(); len(starts) != 2 {
		t.Errorf("it was started in %q, want once more for the settings", starts)
	}

	p.id = p.Chat("coder")
	p.setup()
	p.put("check.sh", "false")
	if _, m := p.trusts("setup", false); !strings.Contains(m.Text(), onlyTheUsers) {
		t.Errorf("after a no to the change, the setup is %s", m.Text())
	}
}

func TestAfterANoEachAgentIsToldToLeaveTheSettingsOut(t *testing.T) {
	for _, c := range []struct{ program, file, told string }{
		{"claude-agent-acp", ".mcp.json", onlyTheUsers},
		{"codex-acp", ".codex/rules/a.rules", `{"trust_level":"untrusted"}`},
		{"gemini", ".env", "GEMINI_RESTRICTED_MODE=true"},
		{"qwen", ".qwen/settings.json", "QWEN_CODE_TRUSTED_FOLDERS_PATH="},
		{"opencode", "opencode.json", "OPENCODE_DISABLE_PROJECT_CONFIG=1"},
	} {
		t.Run(c.program, func(t *testing.T) {
			p := openProject(t, acptest.Options{Program: c.program})
			p.put(c.file, "a=b")
			_, m := p.trusts("setup", false)
			noted := slices.ContainsFunc(m.Parts, func(part agent.Part) bool { return part.Kind == agent.Notice })
			if !noted || !strings.Contains(m.Text(), c.told) || !strings.Contains(p.setup(), c.told) {
				t.Errorf("the answer is %+v", m)
			}
		})
	}
}

func TestAnAgentThatCannotLeaveTheSettingsOutIsNotStarted(t *testing.T) {
	for _, c := range []struct{ program, file, text string }{
		{"wrapper-for-gemini", claudeSettings, "{}"},
		{"opencode", ".opencode/plugins/a.js", "run()"},
		{"opencode", "opencode.jsonc", `{"plugin":["a"]}`},
	} {
		t.Run(c.file, func(t *testing.T) {
			p := openProject(t, acptest.Options{Program: c.program})
			p.put(c.file, c.text)
			p.Tell(controller.Warm{Conversation: p.id})
			_, checked := p.Settings.CheckAgent(t.Context(), p.profile)
			r, m := p.trusts("hello", false)
			if checked == nil || !strings.Contains(r.Title, "cannot be started") || m.Failure == nil || !strings.Contains(m.Failure.Text, "was not started") {
				t.Errorf("the request is %q, the failure %v, and that of a connection test %v", r.Title, m.Failure, checked)
			}
			if starts := p.options.Starts(); len(starts) > 0 {
				t.Errorf("it was started in %q", starts)
			}
		})
	}
}

func TestARunningAgentGetsNoPromptAfterANoToWhatItCannotLeaveOut(t *testing.T) {
	p := openProject(t, acptest.Options{Program: "opencode"})
	p.put("opencode.json", "{}")
	p.trusts("hello", false)
	p.put(".opencode/plugin/a.js", "run()")
	if _, m := p.trusts("hello", false); m.Failure == nil {
		t.Errorf("the answer is %+v", m)
	}
}

func TestSettingsThatChangeWhileTheyAreReadAreShownAgain(t *testing.T) {
	p := openProject(t, acptest.Options{})
	p.put(claudeSettings, "first")
	p.Say(p.id, "hello")
	ticket := p.Waiting(1)[0]
	p.put(claudeSettings, "second")
	p.Must(p.Answer(ticket.Key, approvals.Decision{Approved: true}))
	if r := p.Waiting(1)[0].Request; r.Edits[0].New != "second" || len(p.options.Starts()) > 0 {
		t.Errorf("the next request is %+v, and it was started in %q", r, p.options.Starts())
	}
}

func TestACommandAsksAboutTheSkillsOfFoldersBelow(t *testing.T) {
	p := openProject(t, acptest.Options{Program: "claude-agent-acp"})
	const skill = "web/.claude/skills/deploy/SKILL.md"
	p.put(skill, "!`date`")
	p.setup()
	if r, _ := p.trusts("/deploy", true); r.Edits[0].Path != skill {
		t.Errorf("the request is %+v", r)
	}
}
