package peers

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"testing"
)

// An Agent is a real program, set to use the scripted model and nothing else.
type Agent struct {
	Target  string   // the address after "acp:"
	Environ []string // the whole environment
	Home    string
}

// Program returns the path of a program that scripts/interop.sh installs with its peer.
// It skips the test if that is missing. Other copies are not used: versions differ too much.
func Program(t testing.TB, peer, name string) string {
	t.Helper()
	folder := filepath.Join(toolsFolder(t), peer)
	for _, pattern := range []string{"node_modules/.bin", "node_modules/" + name + "-*/bin", "bin"} {
		if found, _ := filepath.Glob(filepath.Join(folder, pattern, name)); found != nil {
			return found[0]
		}
	}
	t.Skipf("%s is not installed; run scripts/interop.sh %s", name, peer)
	return ""
}

// NeedSystem skips a test of programs from the system's packages, unless they are installed and
// scripts/interop.sh runs it.
func NeedSystem(t testing.TB, peer string, programs ...string) {
	t.Helper()
	_, noTools := os.Stat(os.Getenv("AGENTDESK_TOOLS"))
	for _, program := range programs {
		if _, err := exec.LookPath(program); err != nil || noTools != nil {
			t.Skipf("run scripts/interop.sh %s", peer)
		}
	}
}

func toolsFolder(t testing.TB) string {
	if folder := os.Getenv("AGENTDESK_TOOLS"); folder != "" {
		return folder
	}
	_, source, _, ok := runtime.Caller(0)
	if !ok {
		t.Skip("the source folder is unknown; set AGENTDESK_TOOLS")
	}
	return filepath.Join(filepath.Dir(source), "..", "..", ".tools")
}

// Environ is a clean environment with an empty home.
func Environ(t testing.TB) (environ []string, home string) {
	home = t.TempDir()
	return []string{"HOME=" + home, "PATH=" + os.Getenv("PATH"), "TMPDIR=" + t.TempDir(), "SHELL=/bin/sh", "LANG=C.UTF-8",
		"DO_NOT_TRACK=1", "NO_BROWSER=1", "npm_config_offline=true"}, home
}

// NeedNode skips the test unless Node.js of this major version or later is on the PATH.
func NeedNode(t testing.TB, major int) {
	t.Helper()
	out, _ := exec.Command("node", "--version").Output()
	version, _, _ := strings.Cut(strings.TrimPrefix(string(out), "v"), ".")
	if have, _ := strconv.Atoi(version); have < major {
		t.Skipf("this needs Node.js %d or later on the PATH", major)
	}
}

func newAgent(t testing.TB, program, args string, variables ...string) Agent {
	environ, home := Environ(t)
	return Agent{Target: strings.TrimSpace("'" + program + "' " + args), Environ: append(environ, variables...), Home: home}
}

// WriteFile puts a file below the agent's home.
func (a Agent) WriteFile(t testing.TB, name, text string) {
	t.Helper()
	writeFile(t, filepath.Join(a.Home, name), text)
}

// Opencode sets up opencode, with no permission setting. A million input tokens cost $1,
// and a million output tokens $2.
func Opencode(t testing.TB) Agent {
	program := Program(t, "opencode", "opencode")
	model := object{"limit": object{"context": 100000, "output": 4000}, "cost": object{"input": 1, "output": 2}}
	variables := []string{"OPENCODE_CONFIG_CONTENT=" + encode(object{"model": "mock/m", "enabled_providers": []string{"mock"},
		"provider": object{"mock": object{"npm": "@ai-sdk/openai-compatible", "options": object{"baseURL": Model(t) + "/v1", "apiKey": "x"},
			"models": object{"m": model, "other": model}}}})}
	for _, feature := range []string{"AUTOUPDATE", "MODELS_FETCH", "DEFAULT_PLUGINS", "LSP_DOWNLOAD", "SHARE", "CLAUDE_CODE"} {
		variables = append(variables, "OPENCODE_DISABLE_"+feature+"=1")
	}
	// Without ripgrep on the PATH, opencode would try to download it.
	ripgrep := filepath.Dir(Program(t, "ripgrep", "rg"))
	return newAgent(t, program, "acp", append(variables, "PATH="+ripgrep+string(os.PathListSeparator)+os.Getenv("PATH"))...)
}

const quietSettings = `"privacy":{"usageStatisticsEnabled":false},"telemetry":{"enabled":false},
	"general":{"enableAutoUpdate":false,"enableAutoUpdateNotification":false}`

// Gemini sets up Gemini CLI.
func Gemini(t testing.TB) Agent {
	NeedNode(t, 26)
	a := newAgent(t, Program(t, "gemini", "gemini"), "--acp -m gemini-2.5-flash",
		"GOOGLE_GEMINI_BASE_URL="+Model(t), "GEMINI_API_KEY=x", "GEMINI_CLI_TRUST_WORKSPACE=true", "GEMINI_CLI_NO_RELAUNCH=1")
	a.WriteFile(t, ".gemini/settings.json", `{`+quietSettings+`,"security":{"auth":{"selectedType":"gemini-api-key"}}}`)
	return a
}

// Qwen sets up Qwen Code.
func Qwen(t testing.TB) Agent {
	NeedNode(t, 26)
	a := newAgent(t, Program(t, "qwen", "qwen"), "--acp --auth-type openai", "OPENAI_BASE_URL="+Model(t)+"/v1", "OPENAI_API_KEY=x", "OPENAI_MODEL=m")
	a.WriteFile(t, ".qwen/settings.json", `{`+quietSettings+`}`)
	return a
}

// Claude sets up the ACP adapter of Claude Code.
func Claude(t testing.TB) Agent {
	NeedNode(t, 26)
	return newAgent(t, Program(t, "claude", "claude-agent-acp"), "", "ANTHROPIC_BASE_URL="+Model(t), "ANTHROPIC_API_KEY=x", "SHELL=/bin/bash",
		"CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1", "DISABLE_TELEMETRY=1", "DISABLE_AUTOUPDATER=1", "ENABLE_TOOL_SEARCH=false",
		"CLAUDE_CODE_ENABLE_TODO_TOOLS=1", "CLAUDE_CODE_ENABLE_TASKS=0")
}

// Codex sets up the ACP adapter of Codex, with no approval or sandbox setting.
func Codex(t testing.TB) Agent { return codex(t, false) }

// LoggedOutCodex is Codex that wants a login, and has a dummy key for the method "api-key".
func LoggedOutCodex(t testing.TB) Agent {
	a := codex(t, true)
	a.Environ = append(a.Environ, "OPENAI_API_KEY=dummy-key")
	return a
}

func codex(t testing.TB, needsLogin bool) Agent {
	NeedNode(t, 26)
	a := newAgent(t, Program(t, "codex", "codex-acp"), "")
	a.WriteFile(t, ".codex/config.toml", fmt.Sprintf(`model = "m"
model_provider = "mock"
check_for_update_on_startup = false
analytics.enabled = false
features.plugins = false
features.apps = false
tools.update_plan.enabled = true
cli_auth_credentials_store = "file"

[model_providers.mock]
name = "mock"
base_url = "%s/v1"
wire_api = "responses"
requires_openai_auth = %t
`, Model(t), needsLogin))
	return a
}
