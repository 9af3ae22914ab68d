package cli

import (
	"context"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"agentdesk/storage/folders"
)

func TestWhatIsNoFolderOpensNoWindow(t *testing.T) {
	t.Chdir(t.TempDir())
	if err := folders.WriteFile(filepath.Join("shop", "go.mod"), nil); err != nil {
		t.Fatal(err)
	}
	for args, want := range map[string]string{
		"lsit":        "did you mean `agentdesk list`?",
		"./missing":   "there is no such folder",
		"shop/go.mod": "is a file",
		"shop fix it": "give one folder",
	} {
		var printed strings.Builder
		a := &app{paths: folders.PathsIn(t.TempDir()), in: newInput(os.Stdin), out: io.Discard, errOut: &printed,
			window: func(context.Context, WindowOptions) { t.Errorf("%q opened the window", args) }}
		if status := a.run(t.Context(), "", strings.Fields(args)); status != 1 || !strings.Contains(printed.String(), want) {
			t.Errorf("%q ended with %d, and said: %s", args, status, &printed)
		}
	}
}

func TestTheWindowLeavesOnlyAFolderThatTheSystemChose(t *testing.T) {
	home, installed, project := t.TempDir(), t.TempDir(), t.TempDir()
	t.Setenv("HOME", home)
	t.Setenv("USERPROFILE", home)
	for start, want := range map[string]string{installed: home, project: project} {
		t.Chdir(start)
		leaveFolders([]string{"", installed})
		got, _ := os.Stat(".")
		if wanted, _ := os.Stat(want); !os.SameFile(got, wanted) {
			t.Errorf("from %s, it is not in %s", start, want)
		}
	}
}
