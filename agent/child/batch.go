package child

import (
	"errors"
	"fmt"
	"path/filepath"
	"strings"
	"unicode/utf16"

	"agentdesk/agent/pattern"
)

// Windows runs a batch file through cmd.exe, which reads its arguments as more commands. This file
// has the text that keeps them arguments. It is built everywhere, so that it is tested everywhere.

// IsBatch reports whether Windows would take the file for a batch file.
func IsBatch(path string) bool {
	ext := strings.ToLower(filepath.Ext(strings.TrimRight(path, ". "))) // Windows drops those from a name
	return ext == ".cmd" || ext == ".bat"
}

// unquotable is what no quoting makes safe. The control characters end cmd.exe's line. A percent sign
// is expanded again by each CALL in the file. A quote written \" ends the quotes for cmd.exe, and one
// written "" ends them for some programs.
const unquotable = "\r\n\x00\x1a%\""

// maxBatchLine is cmd.exe's limit on a command line, in UTF-16 code units.
const maxBatchLine = 8191

// batchLine is the command line on which cmd.exe runs a batch file with these arguments.
// Its errors quote no argument, since one may be a secret.
func batchLine(path string, args []string) (string, error) {
	if strings.Contains(path, "%") {
		return "", errors.New("its path has a percent sign, so Windows cannot run it safely as a batch file")
	}
	words := []string{quoteForBatch(path)}
	for i, arg := range args {
		if strings.ContainsAny(arg, unquotable) {
			return "", fmt.Errorf("argument %d has a double quote, a percent sign or a line break, which Windows cannot pass safely to a batch file", i+1)
		}
		words = append(words, quoteForBatch(arg))
	}
	line := shellLine(strings.Join(words, " "))
	if len(utf16.Encode([]rune(line))) > maxBatchLine {
		return "", errors.New("the arguments are longer than the 8,191 characters that Windows can pass to a batch file")
	}
	return line, nil
}

// shellLine is the command line on which cmd.exe runs a command as it is written. The options turn
// off the registry's AutoRun commands and !variables!, and have only the outer quotes removed.
func shellLine(command string) string { return `cmd.exe /d /e:on /v:off /s /c "` + command + `"` }

// quoteForBatch writes a word so that all of it stays inside quotes for cmd.exe, and a program that
// is given it reads the word again.
func quoteForBatch(word string) string {
	const plain = `abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-_.:@+`
	if word != "" && strings.Trim(word, plain) == "" {
		return word // a batch file may compare %1 with an option
	}
	// Backslashes before the closing quote would escape it, unless they are doubled.
	backslashes := word[len(strings.TrimRight(word, `\`)):]
	return `"` + word + backslashes + `"`
}

// A shim is a batch file that npm wrote to start a package's program. Starting that program
// ourselves leaves cmd.exe out, and its limits on arguments with it.
type shim struct {
	interpreter string // such as node; empty if target is a program itself
	options     []string
	target      string // from the shim's folder
}

var (
	nodeScript      = pattern.Lazy(`SET "NP[XM]_CLI_JS=%~dp0\\([^"%]+)"`)
	shimProgram     = pattern.Lazy(`(?m)^"%dp0%\\([^"%]+\.exe)" +%\*\s*\z`)
	shimInterpreter = pattern.Lazy(`SET "_prog=([\w.-]+)"`)
	shimScript      = pattern.Lazy(`"%_prog%" ([\w =.-]*)"%dp0%\\([^"%]+)" %\*\s*\z`)
)

// parseShim is false for any other batch file, and for a shim that sets variables.
func parseShim(text string) (shim, bool) {
	// Node.js comes with npx.cmd and npm.cmd, which are of another form.
	if m := nodeScript().FindStringSubmatch(text); m != nil {
		return shim{interpreter: "node", target: m[1]}, true
	}
	if !strings.Contains(text, "CALL :find_dp0") || strings.Contains(text, "@SET ") {
		return shim{}, false
	}
	if m := shimProgram().FindStringSubmatch(text); m != nil {
		return shim{target: m[1]}, true
	}
	interpreter := shimInterpreter().FindStringSubmatch(text)
	call := shimScript().FindStringSubmatch(text)
	if interpreter == nil || call == nil {
		return shim{}, false
	}
	return shim{interpreter[1], strings.Fields(call[1]), call[2]}, true
}
