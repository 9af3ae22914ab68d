package acp

import (
	"cmp"
	"encoding/json"
	"errors"
	"os"
	"path"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	sdk "github.com/coder/acp-go-sdk"

	"agentdesk/agent/backends/acp/trust"
	"agentdesk/agent/child"
)

// This file knows where each agent finds a project's own settings, and how it is told to leave them out.

func programName(argv []string) string {
	name := strings.ToLower(filepath.Base(argv[0]))
	if runtime.GOOS == "windows" {
		return strings.TrimSuffix(name, filepath.Ext(name))
	}
	return name
}

// npxPackage is the package that an npx command runs, without its version.
func npxPackage(argv []string) string {
	i := slices.IndexFunc(argv[1:], func(word string) bool { return word != "-y" && word != "--yes" })
	if programName(argv) != "npx" || i < 0 {
		return ""
	}
	name := argv[1+i]
	if at := strings.LastIndex(name, "@"); at > 0 {
		return name[:at]
	}
	return name
}

// certainDialect finds the dialect of a command that is the agent's own, or npx with its package. Any other
// could start any agent, and need not pass our variables on.
func certainDialect(argv []string) dialect {
	for _, d := range dialects() {
		if programName(argv) == strings.Fields(d.command)[0] || npxPackage(argv) == d.npmPackage {
			return d
		}
	}
	return dialect{}
}

// placesOf lists what a command may take from a project. For an unknown one, that is what any agent does.
func placesOf(sure dialect, argv []string) (places trust.Places) {
	for _, d := range dialects() {
		if sure.key == "" || sure.key == d.key {
			places.Files = append(places.Files, d.places.Files...)
			places.Folders = append(places.Folders, d.places.Folders...)
			places.Prompts = append(places.Prompts, d.places.Prompts...)
		}
	}
	if name := npxPackage(argv); name != "" { // npx prefers the project's copy, and obeys its settings
		places.Files = append(places.Files, ".npmrc", path.Join("node_modules", name, "package.json"), path.Join("node_modules/.bin", name))
	}
	return places
}

// obstacle says why the agent cannot be started without the files, if it cannot.
func (r review) obstacle() string {
	if r.dialect.key == "" {
		return "only a known agent, started by its own command, can be told to leave them out"
	}
	for _, f := range r.files {
		switch within := "/" + f.Path; {
		case r.byNpx && (strings.Contains(within, "/node_modules/") || path.Base(within) == ".npmrc"):
			return "npx cannot be told to leave out " + f.Path
		case r.dialect.key == "opencode" && mayAddOpencodePlugin(f):
			return "opencode cannot be told to leave out a project's plugins"
		}
	}
	return ""
}

// mayAddOpencodePlugin reports a file that opencode obeys in spite of OPENCODE_DISABLE_PROJECT_CONFIG and --pure.
func mayAddOpencodePlugin(f trust.File) bool {
	if strings.HasPrefix(path.Base(f.Path), "opencode.json") {
		return f.Unshown || strings.Contains(f.Text, "plugin") || strings.Contains(f.Text, `\u`)
	}
	return strings.Contains(f.Path, ".opencode/plugin")
}

// variables returns what tells the agent of the user's answer. A temporary folder, if there is one,
// must be removed when the program ends.
func (r review) variables(environ []string) (variables []string, temporary string, err error) {
	if r.trusted && r.dialect.key == "gemini" && child.Getenv(environ, "GEMINI_CLI_TRUST_WORKSPACE") == "" {
		return []string{"GEMINI_CLI_TRUST_WORKSPACE=true"}, "", nil // it has no way to ask over ACP
	}
	if !r.withheld() {
		return nil, "", nil
	}
	switch r.dialect.key {
	case "opencode":
		variables = []string{"OPENCODE_DISABLE_PROJECT_CONFIG=1", "OPENCODE_DISABLE_EXTERNAL_SKILLS=1"}
	case "gemini":
		variables = []string{"GEMINI_RESTRICTED_MODE=true"}
	case "codex":
		variables, err = distrustInCodex(environ, r.folders)
	case "qwen":
		return distrustInQwen(environ, r.folders)
	}
	return variables, "", err // Claude Code is told in sessionMeta
}

// distrustInCodex overrides the adapter, which trusts any folder that it is given.
func distrustInCodex(environ, folders []string) ([]string, error) {
	var config map[string]json.RawMessage
	if err := json.Unmarshal([]byte(cmp.Or(child.Getenv(environ, "CODEX_CONFIG"), "{}")), &config); err != nil || config == nil {
		return nil, errors.New("CODEX_CONFIG is not a JSON object")
	}
	projects := map[string]json.RawMessage{}
	for _, folder := range folders {
		projects[folder] = []byte(`{"trust_level":"untrusted"}`)
	}
	config["projects"] = encode(projects)
	return []string{"CODEX_CONFIG=" + string(encode(config))}, nil
}

// distrustInQwen switches its folder trust on, by system settings, which no project can override.
func distrustInQwen(environ, folders []string) (variables []string, temporary string, err error) {
	if hasQwenSystemSettings(environ) {
		return nil, "", errors.New("leaving out this project's settings would replace Qwen Code's system settings")
	}
	if temporary, err = os.MkdirTemp(child.TempDir(environ), "agentdesk-qwen-"); err != nil {
		return nil, "", err
	}
	rules := map[string]string{}
	for _, folder := range folders {
		rules[folder] = "DO_NOT_TRUST"
	}
	settingsFile, rulesFile := filepath.Join(temporary, "settings.json"), filepath.Join(temporary, "trustedFolders.json")
	err = errors.Join(os.WriteFile(settingsFile, []byte(`{"security":{"folderTrust":{"enabled":true}}}`), 0o600),
		os.WriteFile(rulesFile, encode(rules), 0o600))
	return []string{"QWEN_CODE_SYSTEM_SETTINGS_PATH=" + settingsFile, "QWEN_CODE_TRUSTED_FOLDERS_PATH=" + rulesFile}, temporary, err
}

func hasQwenSystemSettings(environ []string) bool {
	folder := "/etc/qwen-code"
	switch runtime.GOOS {
	case "darwin":
		folder = "/Library/Application Support/QwenCode"
	case "windows":
		folder = `C:\ProgramData\qwen-code`
	}
	files, _ := os.ReadDir(folder) // it is seldom there
	return len(files) > 0 || child.Getenv(environ, "QWEN_CODE_SYSTEM_SETTINGS_PATH") != ""
}

// keepClaudeSettings is a hook that refuses changes to a project's settings. Claude Code would
// otherwise obey them at once, as after a git pull.
const keepClaudeSettings = `{"hooks":{"ConfigChange":[{"matcher":"project_settings|local_settings|skills","hooks":[{"type":"command","command":"exit 2"}]}]}}`

// sessionMeta is the _meta with which a session is made or continued.
func (p *program) sessionMeta() sdk.Meta {
	if p.dialect.key != "claude" && p.review.dialect.key != "claude" {
		return nil
	}
	options := object{
		"settings": json.RawMessage(keepClaudeSettings),
		// It has these tools only if they are named, and otherwise searches with its shell. It reads its folder unasked anyway.
		"allowedTools": []string{"Grep(./**)", "Glob(./**)"},
	}
	if p.review.withheld() {
		options["settingSources"] = []string{"user"}
	}
	return sdk.Meta{"claudeCode": encode(object{"options": options})}
}
