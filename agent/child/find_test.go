//go:build unix

package child_test

import (
	"io"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"agentdesk/agent/child"
)

func TestFindsProgramsAsATerminalWould(t *testing.T) {
	home := t.TempDir()
	for name, text := range map[string]string{
		".profile":        "echo Welcome; PATH=$HOME/bin:$PATH",
		"bin/agent":       "#!/bin/sh\necho found",
		"bin/interpreter": "#!/bin/sh\necho found",
		"script":          "#!/usr/bin/env interpreter\n",
	} {
		path := filepath.Join(home, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(text), 0o700); err != nil {
			t.Fatal(err)
		}
	}
	environ := []string{"HOME=" + home, "SHELL=/bin/sh", "PATH=/usr/bin:/bin"}
	for _, program := range []string{"~/bin/agent", "agent", "~/script"} {
		p, err := child.Start(child.Command{Argv: []string{program}, Environ: environ})
		if err != nil {
			t.Fatalf("%s: %v", program, err)
		}
		if said, _ := io.ReadAll(p.Stdout); string(said) != "found\n" {
			t.Errorf("%s said %q, and ended with %s", program, said, p.Ending())
		}
		p.Stop()
	}
	if got := child.Installed([]string{"absent", "agent"}, environ); !slices.Equal(got, []string{"agent"}) {
		t.Errorf("installed are %q", got)
	}
}
