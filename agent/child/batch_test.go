package child

import (
	"errors"
	"reflect"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"agentdesk/agent/child/childtest"
)

func TestWordsAreQuotedForABatchFile(t *testing.T) {
	for word, want := range map[string]string{
		"--acp": "--acp", "": `""`, "a b": `"a b"`, "a&b": `"a&b"`, "a=b": `"a=b"`, `C:\a\`: `"C:\a\\"`,
	} {
		if got := quoteForBatch(word); got != want {
			t.Errorf("%s is written %s, not %s", word, got, want)
		}
	}
}

// throughShell does to a line what cmd.exe does. It fails on whatever cmd.exe would act on.
func throughShell(line string) (string, error) {
	_, line, _ = strings.Cut(line, ` /c "`)
	line = strings.TrimSuffix(line, `"`)
	for i, piece := range strings.Split(line, `"`) {
		if i%2 == 0 && strings.ContainsAny(piece, "&|<>^()") {
			return "", errors.New("it acts on " + piece)
		}
	}
	return line, nil
}

// argumentsIn reads a command line as Microsoft's C runtime does, and so Node.js.
func argumentsIn(line string) (args []string) {
	word, quoted := "", false
	for line != "" {
		rest := strings.TrimLeft(line, `\`)
		backslashes := len(line) - len(rest)
		switch {
		case backslashes > 1 && strings.HasPrefix(rest, `"`):
			word, line = word+`\`, line[2:]
		case strings.HasPrefix(line, `\"`):
			word, line = word+`"`, line[2:]
		case line[0] == '"':
			quoted, line = !quoted, line[1:]
		case !quoted && (line[0] == ' ' || line[0] == '\t'):
			args, word, line = append(args, word), "", line[1:]
		default:
			word, line = word+line[:1], line[1:]
		}
	}
	return append(args, word)
}

func TestAnyArgumentsPassThroughTheShellUnchanged(t *testing.T) {
	const path = `C:\R&D (new)\agent.cmd`
	word := rapid.OneOf(rapid.SampledFrom(childtest.Awkward()), rapid.StringOf(rapid.RuneFrom([]rune("a \t\\^&|<>()!=é"))))
	rapid.Check(t, func(t *rapid.T) {
		args := rapid.SliceOfN(word, 0, 6).Draw(t, "args")
		line, err := batchLine(path, args)
		if err == nil {
			line, err = throughShell(line)
		}
		if got := argumentsIn(line); err != nil || !slices.Equal(got, append([]string{path}, args...)) {
			t.Fatalf("%s arrives as %q, %v", line, got, err)
		}
	})
}

func TestWhatNoBatchFileCanTakeIsRefusedWithoutBeingQuoted(t *testing.T) {
	room := maxBatchLine - len(shellLine("a.cmd "))
	for _, arg := range append(childtest.Unquotable(), "\x00", strings.Repeat("x", room-5)) {
		if _, err := batchLine("a.cmd", []string{"secret" + arg}); err == nil || strings.Contains(err.Error(), "secret") {
			t.Errorf("%.20q gives %v", arg, err)
		}
	}
	if _, err := batchLine(`C:\%OS%\a.cmd`, nil); err == nil {
		t.Error("a path with a variable in it was taken")
	}
	if _, err := batchLine("a.cmd", []string{strings.Repeat("x", room)}); err != nil {
		t.Errorf("the longest line gives %v", err)
	}
}

func TestBatchFilesAreKnownByTheirNames(t *testing.T) {
	for name, want := range map[string]bool{"a.cmd": true, "a.BAT": true, "a.cmd. .": true, "a.cmd.exe": false, "cmd": false} {
		if IsBatch(name) != want {
			t.Errorf("IsBatch(%q) is not %v", name, want)
		}
	}
}

func TestOnlyPlainShimsAreLeftOut(t *testing.T) {
	const script = `node_modules\@scope\a b\cli.js`
	for text, want := range map[string]shim{
		childtest.Shim("node", "", script):                       {"node", []string{}, script},
		childtest.Shim("node", "--no-warnings=DEP0040", script):  {"node", []string{"--no-warnings=DEP0040"}, script},
		childtest.Shim("", "", `node_modules\a\a.exe`):           {target: `node_modules\a\a.exe`},
		`SET "NPX_CLI_JS=%~dp0\node_modules\npm\bin\npx-cli.js"`: {interpreter: "node", target: `node_modules\npm\bin\npx-cli.js`},
		childtest.Shim("", "", `node_modules\a\a.js`):            {},
		childtest.Shim("node", `--title="a b"`, script):          {},
		childtest.Shim("node", "", script) + "echo more\r\n":     {},
		"@SET A=b\r\n" + childtest.Shim("node", "", script):      {},
		"@node \"%~dp0\\cli.js\" %*\r\n":                         {},
	} {
		if got, ok := parseShim(text); !reflect.DeepEqual(got, want) || ok != (want.target != "") {
			t.Errorf("%s\nis read as %+v, %v", text, got, ok)
		}
	}
}

func TestABackslashEscapesNothingOnWindows(t *testing.T) {
	const line = `C:\bin\a.cmd "D:\My Files\" '\\server\share' a\ b`
	if got, err := splitOn("windows", line); err != nil || !slices.Equal(got, []string{`C:\bin\a.cmd`, `D:\My Files\`, `\\server\share`, `a\`, "b"}) {
		t.Errorf("on Windows: %q, %v", got, err)
	}
	if got, err := splitOn("linux", `a\ b c`); err != nil || !slices.Equal(got, []string{"a b", "c"}) {
		t.Errorf("on Linux: %q, %v", got, err)
	}
}
