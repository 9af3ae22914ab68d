package child_test

import (
	"encoding/json"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"agentdesk/agent/child"
	"agentdesk/agent/child/childtest"
)

// asEcho makes the test's program write its arguments as JSON.
const asEcho = "AGENTDESK_TEST_ECHO"

func TestMain(m *testing.M) {
	if os.Getenv(asEcho) != "" {
		_ = json.NewEncoder(os.Stdout).Encode(os.Args[1:]) // the test reads what came
		return
	}
	m.Run()
}

// installed returns a folder of batch files, each of which starts the test's program, and an
// environment that has it on the PATH.
func installed(t *testing.T) (folder string, environ []string) {
	folder = filepath.Join(childtest.Folder(t), "Ann (work)", "npm")
	childtest.CopySelf(t, filepath.Join(folder, "node.exe"))
	for name, text := range map[string]string{
		"script":     "#!/bin/sh\n", // npm writes one for other shells too
		"script.cmd": childtest.Shim("node", "--no-warnings", `node_modules\a\cli.js`),
		"native.cmd": childtest.Shim("", "", "node.exe"),
		"orphan.cmd": childtest.Shim("absent", "", "cli.js"),
		"other.cmd":  "@\"%~dp0node.exe\" %*\r\n",
	} {
		childtest.Write(t, filepath.Join(folder, name), text)
	}
	return folder, append(os.Environ(), asEcho+"=1", "PATH="+folder)
}

func echoed(t *testing.T, environ []string, argv ...string) (args []string) {
	t.Helper()
	project := childtest.Folder(t)
	childtest.Write(t, filepath.Join(project, "node.cmd"), "@echo>injected")
	p, err := child.Start(child.Command{Argv: argv, Folder: project, Environ: environ})
	if err != nil {
		t.Fatal(err)
	}
	defer p.Stop()
	if err := json.NewDecoder(p.Stdout).Decode(&args); err != nil {
		t.Errorf("%q: %v; %s", argv, err, p.Ending())
	}
	<-p.Done()
	if left, _ := os.ReadDir(project); len(left) > 1 {
		t.Errorf("%q ran a command, which left %v", argv, left)
	}
	return args
}

func TestWhatNpmInstalledGetsAnyArgument(t *testing.T) {
	folder, environ := installed(t)
	args := slices.Concat(childtest.Awkward(), childtest.Unquotable(), []string{strings.Repeat("long ", 2000)})
	if got := echoed(t, environ, append([]string{"native"}, args...)...); !slices.Equal(got, args) {
		t.Errorf("the program got %q", got)
	}
	want := append([]string{"--no-warnings", filepath.Join(folder, `node_modules\a\cli.js`)}, args...)
	if got := echoed(t, environ, append([]string{"script"}, args...)...); !slices.Equal(got, want) {
		t.Errorf("the script got %q", got)
	}
	if _, err := child.Start(child.Command{Argv: []string{"orphan"}, Environ: environ}); err == nil || !strings.Contains(err.Error(), "needs absent") {
		t.Errorf("without its interpreter: %v", err)
	}
}

func TestNpmsFolderNeedNotBeOnThePath(t *testing.T) {
	folder, environ := installed(t)
	environ = append(environ, "PATH=", "APPDATA="+filepath.Dir(folder))
	if got := child.Installed([]string{"script", "absent"}, environ); !slices.Equal(got, []string{"script"}) {
		t.Errorf("installed: %q", got)
	}
	if got := echoed(t, environ, "native", "acp"); !slices.Equal(got, []string{"acp"}) {
		t.Errorf("the program got %q", got)
	}
}

func TestAnyOtherBatchFileGetsItsArgumentsAsText(t *testing.T) {
	folder, environ := installed(t)
	for _, arg := range childtest.Awkward() {
		if got := echoed(t, environ, "other", arg, "last"); !slices.Equal(got, []string{arg, "last"}) {
			t.Errorf("%q arrives as %q", arg, got)
		}
	}
	for _, arg := range childtest.Unquotable() {
		cmd := exec.Command(filepath.Join(folder, "other"), arg)
		cmd.Dir, cmd.Env = folder, environ
		child.Prepare(cmd)
		if err := cmd.Run(); err == nil || !strings.Contains(err.Error(), "safely") {
			t.Errorf("%q gives %v", arg, err)
		}
	}
}

func TestAShellsLineKeepsItsQuotes(t *testing.T) {
	_, environ := installed(t)
	p, err := child.StartShell(`node "a b" && node c`, childtest.Folder(t), environ)
	if err != nil {
		t.Fatal(err)
	}
	defer p.Stop()
	if output, _ := io.ReadAll(p.Stdout); string(output) != "[\"a b\"]\n[\"c\"]\n" {
		t.Errorf("it wrote %q", output)
	}
}
