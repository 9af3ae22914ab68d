//go:build unix

package child_test

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"agentdesk/agent"
	"agentdesk/agent/agenttest"
	"agentdesk/agent/child"
)

// family ignores the end of its input and polite signals, and has one child in its own
// process group and one in another. It prints the three ids.
const family = `trap '' TERM; sleep 600 & a=$!; set -m; sleep 600 & echo $$ $a $!; wait`

func startFamily() (*child.Process, string) {
	p, err := child.Start(child.Command{Argv: []string{"bash", "-c", family}, Environ: os.Environ()})
	if err != nil {
		panic(err)
	}
	ids, _ := bufio.NewReader(p.Stdout).ReadString('\n')
	return p, ids
}

func TestMain(m *testing.M) {
	if os.Args[len(os.Args)-1] == "parent" {
		_, ids := startFamily()
		fmt.Print(ids)
		_, _ = io.Copy(io.Discard, os.Stdin)
		return
	}
	m.Run()
}

func needPrograms(t *testing.T) {
	for _, name := range []string{"bash", "ps", "awk"} {
		if _, err := exec.LookPath(name); err != nil {
			t.Skip(name, "is not installed")
		}
	}
	t.Parallel()
}

func allEnd(t *testing.T, ids string) {
	if len(strings.Fields(ids)) != 3 {
		t.Fatalf("the family is %q", ids)
	}
	for id := range strings.FieldsSeq(ids) {
		agenttest.Eventually(t, "the end of process "+id, func() bool {
			state, _ := exec.Command("ps", "-o", "stat=", "-p", id).Output()
			return len(state) == 0 || state[0] == 'Z'
		})
	}
}

func TestStopEndsTheWholeFamily(t *testing.T) {
	needPrograms(t)
	p, ids := startFamily()
	p.Stop()
	allEnd(t, ids)
}

func TestKillingTheParentEndsTheWholeFamily(t *testing.T) {
	needPrograms(t)
	parent := exec.Command(os.Args[0], "parent")
	output, _ := parent.StdoutPipe()
	if _, err := parent.StdinPipe(); err != nil || parent.Start() != nil {
		t.Fatal("the parent did not start")
	}
	ids, _ := bufio.NewReader(output).ReadString('\n')
	_ = parent.Process.Kill()
	_ = parent.Wait()
	allEnd(t, ids)
}

func TestUsesOnlyItsOwnEnvironmentAndReportsItsEnding(t *testing.T) {
	t.Setenv("OURS", "leaked")
	folder := t.TempDir()
	script := "#!/bin/sh\ni=0; while [ $i -lt 9999 ]; do echo 'a long line of noise' >&2; i=$((i+1)); done\necho \"[$OURS] \x1b[91mhunter2\x1b[0m\" >&2; exit 7"
	if err := os.WriteFile(filepath.Join(folder, "program"), []byte(script), 0o700); err != nil {
		t.Fatal(err)
	}
	if _, err := child.Start(child.Command{Argv: []string{"program"}, Folder: folder, Environ: []string{"PATH=."}}); !errors.Is(err, child.ErrMissing) {
		t.Errorf("a program in the working folder gave %v", err)
	}
	p, err := child.Start(child.Command{Argv: []string{"program"}, Environ: []string{"PATH=/nowhere", "PATH=" + folder}, Secrets: agent.Secrets{"hunter2"}})
	if err != nil {
		t.Fatal(err)
	}
	<-p.Done()
	if ending := p.Ending(); !strings.HasPrefix(ending, "exit status 7") || !strings.HasSuffix(ending, "[] [secret]") || len(ending) > 2000 {
		t.Errorf("the ending is %q", ending)
	}
}
