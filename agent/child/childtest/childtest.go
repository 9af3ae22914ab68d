// Package childtest makes the batch files by which Windows users start agents, servers and editors.
package childtest

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// Awkward returns arguments that cmd.exe would change or run, if they were not quoted for it.
func Awkward() []string {
	return []string{
		"plain", "", "two words", `C:\Program Files (x86)\a b\`, `a&echo>injected`, `a|b`, `<in>`, `^caret^`, `(a)`, "a;b,c=d", "tab\there",
		"http://127.0.0.1/?a=1&b=2", `\\server\share\\`, "'single'", "!PATH!", "naïve 日本語",
	}
}

// Unquotable returns arguments that no quoting makes safe for a batch file.
func Unquotable() []string {
	return []string{
		`"`, `{"say": "hi"}`, `"&echo>injected&"`, `\"&echo>injected`, `\\"`,
		"%", "p%40ss", "%PATH%", "%1 %*", `%CMDCMDLINE:~-1%&echo>injected`, "a\necho>injected", "a\r", "a\x1a",
	}
}

// Folder is t.TempDir, which fails a test under Wine 8: os.RemoveAll does not work there.
func Folder(t testing.TB) string {
	t.Helper()
	folder, err := os.MkdirTemp("", "batch") //nolint:usetesting // see above
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = os.RemoveAll(folder) })
	return folder
}

// Shim is the text of the batch file that npm writes for a script, given the rest of its first line
// after the interpreter. With no interpreter, target is a program.
func Shim(interpreter, options, target string) string {
	text := "@ECHO off\nGOTO start\n:find_dp0\nSET dp0=%~dp0\nEXIT /b\n:start\nSETLOCAL\nCALL :find_dp0\n"
	if interpreter == "" {
		return strings.ReplaceAll(text+`"%dp0%\`+target+"\"   %*\n", "\n", "\r\n")
	}
	text += `
IF EXIST "%dp0%\INTERPRETER.exe" (
  SET "_prog=%dp0%\INTERPRETER.exe"
) ELSE (
  SET "_prog=INTERPRETER"
  SET PATHEXT=%PATHEXT:;.JS;=;%
)

endLocal & goto #_undefined_# 2>NUL || title %COMSPEC% & "%_prog%" OPTIONS "%dp0%\TARGET" %*
`
	return strings.NewReplacer("INTERPRETER", interpreter, "OPTIONS", options, "TARGET", target, "\n", "\r\n").Replace(text)
}

// Write makes a file and its folder.
func Write(t testing.TB, path, content string) {
	t.Helper()
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
}

// CopySelf puts the test's own program at a path.
func CopySelf(t testing.TB, path string) {
	t.Helper()
	self, err := os.Executable()
	if err != nil {
		t.Fatal(err)
	}
	program, err := os.ReadFile(self)
	if err != nil {
		t.Fatal(err)
	}
	Write(t, path, string(program))
}
