//go:build unix

package editor

import (
	"os"
	"path/filepath"
	"slices"
	"testing"

	"agentdesk/agent"
)

func folderWith(t *testing.T, names ...string) string {
	folder := t.TempDir()
	for _, name := range names {
		path := filepath.Join(folder, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, nil, 0o700); err != nil {
			t.Fatal(err)
		}
	}
	return folder
}

func TestOnlyRegularFilesAreFoundAndByTheirWholePath(t *testing.T) {
	folder := folderWith(t, "-rf", "cart/total_test.go")
	test := filepath.Join(folder, "cart/total_test.go")
	for name, want := range map[string]string{
		"-rf": filepath.Join(folder, "-rf"), "cart/total_test.go": test, test: test, "total_test.go": test,
		"test.go": "", "cart": "", "/dev/null": "", "gone.go": "",
	} {
		got, found := Find(name, folder, slices.Values([]string{"gone.go", "cart/total_test.go"}))
		if found != (want != "") || found && got != want {
			t.Errorf("%s is %q, %v", name, got, found)
		}
	}
	if path, found := Find("editor.go", "", slices.Values([]string{})); found {
		t.Errorf("with no folder, %s was found", path)
	}
}

func TestTheEditorsCommand(t *testing.T) {
	const file = "/a b/$(x) {line}.go"
	for _, c := range []struct {
		setting, variable string
		installed, want   []string
	}{
		{setting: "my-editor -l {line} '{file}'", want: []string{"my-editor", "-l", "42", file}},
		{setting: "my-editor", want: []string{"my-editor", file}},
		{setting: "/opt/code -r", want: []string{"/opt/code", "-r", "--goto", file + ":42"}},
		{installed: []string{"gedit", "subl", "vim"}, variable: "vim", want: []string{"subl", file + ":42"}},
		{installed: []string{"code", "vim", "xterm"}, variable: "vim -p", want: []string{"xterm", "-e", "vim", "+42", file}},
		{installed: []string{"gedit", "xdg-open"}, variable: "xdg-open", want: []string{"gedit", "+42", file}},
		{setting: `sh -c "vim {file}"`},
		{setting: "{file}"},
		{setting: "cd /tmp; my-editor"},
	} {
		t.Setenv("PATH", folderWith(t, c.installed...))
		t.Setenv("VISUAL", "")
		t.Setenv("EDITOR", c.variable)
		got, err := command(c.setting, agent.Location{Path: file, Line: 42})
		if !slices.Equal(got, c.want) || (err != nil) != (c.want == nil) {
			t.Errorf("%+v gives %q, %v", c, got, err)
		}
	}
}
