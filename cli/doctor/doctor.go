// Package doctor finds out what AgentDesk has and lacks on this machine.
//
// Its findings are made to be pasted into a public report. So they are built from our own words,
// names and counts, and never quote an address, an argument, a header or an error that could hold one.
package doctor

import (
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"agentdesk/agent"
	"agentdesk/approvals"
	"agentdesk/storage/folders"
	"agentdesk/storage/settings"
)

// A State says how a Finding bears on the user.
type State string

// The states.
const (
	OK      State = "ok"
	Missing State = "missing" // AgentDesk works without it, less what Detail names
	Problem State = "problem" // something that the user has set up will fail
)

// A Finding is one line of the report.
type Finding struct {
	Topic  string `json:"topic"`
	State  State  `json:"state"`
	Detail string `json:"detail"`
	Advice string `json:"advice,omitempty"` // what to do, unless State is OK
}

func ok(format string, args ...any) Finding {
	return Finding{State: OK, Detail: fmt.Sprintf(format, args...)}
}

func missing(detail, advice string) Finding {
	return Finding{State: Missing, Detail: detail, Advice: advice}
}

func problem(detail, advice string) Finding {
	return Finding{State: Problem, Detail: detail, Advice: advice}
}

// patience is how long a check may take. A login shell alone is given ten seconds.
const patience = 15 * time.Second

// A check looks into one topic.
type check struct {
	topic string
	run   func(context.Context) []Finding
	late  Finding // for when it takes too long
}

// An exam is what the checks work with.
type exam struct {
	paths     folders.Paths
	protocols agent.Protocols
	settings  func() (settings.Settings, error)
}

// Examine changes nothing, starts no agent or host, and contacts no other machine.
func Examine(ctx context.Context, paths folders.Paths, protocols agent.Protocols) []Finding {
	e := exam{paths, protocols, sync.OnceValues(settings.FileIn(paths).Load)}
	const slowDisk = "If it is on a network drive, check the connection."
	const slowShell = "Check that your login shell starts without waiting for input, and that each folder on the PATH can be read."
	return runChecks(ctx, []check{
		{"settings", e.checkSettings, problem("The file could not be read in time.", slowDisk)},
		{"agents", e.checkAgents, problem("The search for agents did not end in time.", slowShell)},
		{"mcp", e.checkServers, problem("The search for the servers' programs did not end in time.", slowShell)},
		{"git", checkGit, problem("git did not answer in time.", "Run `git --version`, and install git again if that hangs too.")},
		{"keyring", e.checkKeyring, problem("The keyring did not answer in time.", "Log out of the desktop and in again.")},
		{"sound", e.checkSound, problem("The sound system did not answer in time.", "Start it again, or log out of the desktop and in again.")},
		{"host", e.checkHost, e.silentHost()},
		{"store", e.checkStore, missing("It could not be read through in time, so it was not checked.", "A store of many gigabytes takes that long. "+slowDisk)},
	})
}

// runChecks runs them side by side. One that is stuck in the system or in a C library cannot be
// stopped, so it is left behind.
func runChecks(ctx context.Context, checks []check) []Finding {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	results := make([][]Finding, len(checks))
	var waiting sync.WaitGroup
	for i, c := range checks {
		done := make(chan []Finding, 1)
		go func() { done <- c.run(ctx) }()
		waiting.Go(func() {
			select {
			case results[i] = <-done:
			case <-ctx.Done():
			}
			if ctx.Err() != nil {
				results[i] = []Finding{c.late}
			}
			for j := range results[i] {
				results[i][j].Topic = c.topic
			}
		})
	}
	waiting.Wait()
	return slices.Concat(results...)
}

// Print writes findings as a table, with each piece of advice below its finding.
func Print(w io.Writer, findings []Finding) {
	topic := ""
	for _, f := range findings {
		label := f.Topic
		if label == topic {
			label = ""
		}
		topic = f.Topic
		fmt.Fprintf(w, "%-9s %-8s %s\n", label, f.State, approvals.Visible(f.Detail))
		if f.Advice != "" {
			fmt.Fprintf(w, "%18s %s\n", "", approvals.Visible(f.Advice))
		}
	}
}

// shorten leaves the user's name out of a path.
func shorten(path string) string {
	home, _ := os.UserHomeDir()
	if rest, err := filepath.Rel(home, path); err == nil && filepath.IsLocal(rest) {
		return filepath.Join("~", rest)
	}
	return path
}
