package trust

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"agentdesk/agent/pattern"
)

// This file judges the text of a file.

const lineEnds = "\n\r\u2028\u2029"

func lines(text string) []string {
	return strings.FieldsFunc(text, func(r rune) bool { return strings.ContainsRune(lineEnds, r) })
}

// pluginManifests can make a plugin of a folder among the skills.
var pluginManifests = []string{"plugin.json", "hooks.json", "monitors.json", "settings.json", ".mcp.json", ".lsp.json"}

var (
	// shellInPrompt is how a prompt runs a command, or an escape that could spell that.
	shellInPrompt = pattern.Lazy("(?m)![`{$]|```!|\\\\(u00|U0000|x)(21|7[bB])|!\\\\\\s*$")
	plainField    = pattern.Lazy(`^(name|description|license|version|author|tags|metadata|compatibility|argument-hint|when_to_use|` +
		`user-invocable|disable-model-invocation|model|mode|temperature|color):(\s|$)|^tools: [\w, ]+$`)
	// powerField is looked for in what belongs to a plain field too, since not every agent reads YAML strictly.
	powerField = pattern.Lazy(`(?i)(hooks|tools|servers|permission\w*|mode)\W*:`)
)

// hasPowers reports whether a skill, command or subagent may be more than words: it runs a
// command, or its front matter has a field that is not known to be harmless.
func hasPowers(text string) bool {
	if shellInPrompt().MatchString(text) {
		return true
	}
	text = strings.TrimLeft(text, "\ufeff \t\r\n")
	if !strings.HasPrefix(text, "---") {
		return false
	}
	all := strings.Split(strings.ReplaceAll(text, "\r\n", "\n"), "\n")
	if strings.TrimSpace(all[0]) != "---" { // a language may follow, even JavaScript
		return true
	}
	inField := false
	for _, line := range all[1:] {
		switch {
		case line == "---":
			return false
		case line == "":
		case strings.ContainsAny(line, lineEnds):
			return true
		case plainField().MatchString(line):
			inField = true
		case !inField || !strings.HasPrefix(line, " ") && !strings.HasPrefix(line, "- ") || powerField().MatchString(line):
			return true
		}
	}
	return false
}

// commandLines leaves out a prompt's prose, which may name any file of the project.
func commandLines(text string) string {
	return strings.Join(slices.DeleteFunc(lines(text), func(line string) bool {
		return !strings.Contains(line, "command:") && !shellInPrompt().MatchString(line)
	}), "\n")
}

var (
	// notPath is a permission rule such as Bash(node test.js), or what can stand before a path.
	notPath  = pattern.Lazy(`\b[A-Z]\w+\([^)]*\)|\$\{?\w+\}?|file://`)
	pathWord = pattern.Lazy(`[\pL\pN_@+-]*[./][\pL\pN_@+./-]+`)
)

// pathsIn returns the words of text that could be paths.
func pathsIn(text string) []string {
	text = strings.ReplaceAll(text, `\\`, "/") // Windows' separator, as JSON has it
	words := pathWord().FindAllString(notPath().ReplaceAllString(text, " "), -1)
	slices.Sort(words)
	return slices.Compact(words)
}

var scriptEndings = strings.Fields(".sh .bash .zsh .fish .ps1 .bat .cmd .js .mjs .cjs .ts .mts .cts .py .rb .pl .php .lua .go")

func isScript(path string) bool {
	if ending := strings.ToLower(filepath.Ext(path)); ending != "" {
		return slices.Contains(scriptEndings, ending)
	}
	info, err := os.Stat(path)
	return err == nil && info.Mode()&0o111 != 0
}

var opencodesPackage = pattern.Lazy(`^\{\s*"dependencies":\s*\{\s*"@opencode-ai/plugin":\s*"[\d.]+"\s*\}\s*\}\s*$`)

// withoutAgentsOwn takes out what opencode writes as it starts, which would count as a change.
func withoutAgentsOwn(name, text string) string {
	const schema = "{\n  \"$schema\": \"https://opencode.ai/config.json\","
	switch {
	case name == "package.json" && opencodesPackage().MatchString(text):
		return ""
	case strings.HasPrefix(name, "opencode.json"):
		text = strings.TrimLeft(text, " \t\r\n")
		if rest, ok := strings.CutPrefix(text, schema); ok {
			return "{" + rest
		}
	}
	return text
}

func holdsVariables(path string) bool {
	name := filepath.Base(path)
	return name == ".env" || name == ".npmrc"
}

var (
	assignment = pattern.Lazy(`^(?:export\s+)?([\w.@:-]+)\s*(?:=|:\s)\s*([^=\s].*)$`)
	// steering matches variables that say what a program runs, or where it connects.
	steering   = pattern.Lazy(`(?i)(_BASE_URL|PROXY|PATH|OPTIONS|ENV|SHELL|COMMAND|REGISTRY)$|^(GEMINI|QWEN|LD|DYLD|GIT|NODE|NPM)(_|$)|^PYTHON`)
	secretName = pattern.Lazy(`(?i)KEY|TOKEN|SECRET|PASS|AUTH|CRED`)
	userInURL  = pattern.Lazy(`//[^/\s]*@`)
)

// withoutSecrets keeps the names in a file of variables, and only the values that steer programs.
// What is shown is stored with the conversation, and such a file is where people keep passwords.
func withoutSecrets(text string) string {
	const hidden = "(hidden)"
	var shown strings.Builder
	for _, line := range lines(text) {
		line = strings.TrimSpace(line)
		switch parts := assignment().FindStringSubmatch(line); {
		case line == "" || strings.HasPrefix(line, "#"):
		case parts == nil:
			shown.WriteString(hidden + "\n")
		case steering().MatchString(parts[1]) && !secretName().MatchString(parts[1]):
			shown.WriteString(parts[1] + "=" + userInURL().ReplaceAllString(parts[2], "//"+hidden+"@") + "\n")
		default:
			shown.WriteString(parts[1] + "=" + hidden + "\n")
		}
	}
	return shown.String()
}
