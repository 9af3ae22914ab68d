package editor

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"agentdesk/agent"
	"agentdesk/agent/agenttest"
	"agentdesk/agent/child/childtest"
)

// asEditor makes the test's program write its arguments to the file that it names.
const asEditor = "AGENTDESK_TEST_EDITOR"

func TestMain(m *testing.M) {
	if record := os.Getenv(asEditor); record != "" {
		_ = os.WriteFile(record, []byte(strings.Join(os.Args[1:], "\n")), 0o600) // the test waits for it
		return
	}
	m.Run()
}

func TestAFilesNameStaysTextInABatchFile(t *testing.T) {
	self, err := os.Executable()
	if err != nil {
		t.Fatal(err)
	}
	folder := childtest.Folder(t)
	record := filepath.Join(folder, "record")
	t.Setenv(asEditor, record)
	t.Setenv("PATH", folder)
	for _, name := range []string{"code.cmd", "idea.cmd"} {
		childtest.Write(t, filepath.Join(folder, name), `@"`+self+"\" %*\r\n")
	}
	place := agent.Location{Path: `C:\app\(shop)\R&D ^!.go`, Line: 7}
	for _, setting := range []string{"idea", filepath.Join(folder, "idea")} {
		if err := Open("'"+setting+"'", place); err == nil || !strings.Contains(err.Error(), "safely") {
			t.Errorf("%s gives %v", setting, err)
		}
	}
	if err := Open("code", agent.Location{Path: `C:\%PATH%.go`}); err == nil || !strings.Contains(err.Error(), "safely") {
		t.Errorf("a percent sign gives %v", err)
	}
	if err := Open("code", place); err != nil {
		t.Fatal(err)
	}
	agenttest.Eventually(t, "the editor to get the name", func() bool {
		got, _ := os.ReadFile(record)
		return string(got) == "--goto\n"+place.Path+":7"
	})
}
