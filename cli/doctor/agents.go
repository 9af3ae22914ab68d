package doctor

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"agentdesk/agent"
	"agentdesk/agent/child"
	"agentdesk/storage/secrets"
	"agentdesk/storage/settings"
)

// This file checks what the settings name, and the agents that could be added to them.

func (e exam) checkSettings(context.Context) []Finding {
	file := string(settings.FileIn(e.paths))
	_, err := e.settings()
	// The error may quote a value, so only its place is given.
	if mistake, isMistake := errors.AsType[*settings.LineError](err); isMistake {
		return []Finding{problem(fmt.Sprintf("%s has a mistake in line %d, so no saved agent or server was checked.", shorten(file), mistake.Line),
			"Mend that line. `agentdesk mcp` says what is wrong with it.")}
	}
	if err != nil {
		return []Finding{problem(shorten(file)+" cannot be read, so no saved agent or server was checked.", "`agentdesk mcp` says why.")}
	}
	if _, err := os.Stat(file); err != nil {
		return []Finding{ok("None are saved yet. They will be in %s.", shorten(file))}
	}
	return []Finding{ok("%s", shorten(file))}
}

// An entry is a saved agent or MCP server.
type entry struct {
	name    string
	kind    string
	off     bool
	program string // empty if it is reached over the network
	values  []agent.Value
	fault   string // what is wrong with its address
}

func (e exam) checkAgents(ctx context.Context) []Finding {
	saved, _ := e.settings() // checkSettings reports a mistake
	unsaved := make(chan []Finding, 1)
	go func() { unsaved <- e.findAgents(ctx, saved) }() // each of the two may wait for a login shell
	var entries []entry
	for _, p := range saved.Agents {
		entries = append(entries, e.agentEntry(p))
	}
	return append(checkEntries(entries, saved.Environ()), <-unsaved...)
}

func (e exam) agentEntry(p agent.Profile) entry {
	p = secrets.ExtractFromProfile(e.protocols, p)
	protocol, target, err := e.protocols.For(p.Address)
	en := entry{name: p.Name, kind: protocol.Label, off: p.Off, values: slices.Concat(p.Headers, p.Query, p.Env)}
	if err != nil {
		en.fault = "its address starts with no known kind of agent"
	}
	if protocol.Program {
		words, err := child.Split(target)
		if err != nil || len(words) == 0 {
			en.fault = "its command cannot be read"
		} else {
			en.program = words[0]
		}
	}
	return en
}

// findAgents lists the agents on this machine that are not saved, and how to get the others.
func (e exam) findAgents(ctx context.Context, saved settings.Settings) (findings []Finding) {
	for _, protocol := range e.protocols {
		if protocol.Find == nil {
			continue
		}
		found := protocol.Find(ctx, saved.Environ())
		for _, p := range found {
			if !slices.ContainsFunc(saved.Agents, func(s agent.Profile) bool { return s.Address == p.Address }) {
				findings = append(findings, ok("%s was found: agentdesk --agent %q", p.Name, p.Address))
			}
		}
		for _, install := range protocol.Installs {
			if !slices.ContainsFunc(found, func(p agent.Profile) bool { return p.Name == install.Name }) {
				findings = append(findings, missing(install.Name+" is not installed.", "To use it: "+install.Command))
			}
		}
	}
	return findings
}

func (e exam) checkServers(context.Context) []Finding {
	saved, _ := e.settings() // checkSettings reports a mistake
	var entries []entry
	for _, s := range saved.Servers {
		s = secrets.ExtractFromServer(s)
		entries = append(entries, entry{name: s.Name, kind: "MCP server", off: s.Off, program: s.Command, values: slices.Concat(s.Headers, s.Query, s.Env)})
	}
	return checkEntries(entries, saved.Environ())
}

func checkEntries(entries []entry, environ []string) (findings []Finding) {
	var programs []string
	for _, en := range entries {
		if en.searchable() {
			programs = append(programs, en.program)
		}
	}
	installed := child.Installed(programs, environ)
	for i, en := range entries {
		if strings.ContainsAny(en.name, ":=@") { // an address was pasted in its place
			en.name = fmt.Sprint("Number ", i+1)
		}
		findings = append(findings, en.check(slices.Contains(installed, en.program)))
	}
	return findings
}

// searchable is false where the program's place depends on a project's folder, or on a PATH of its own.
func (en entry) searchable() bool {
	relative := filepath.Base(en.program) != en.program && !filepath.IsAbs(en.program) && !strings.HasPrefix(en.program, "~/")
	ownPath := slices.ContainsFunc(en.values, func(v agent.Value) bool { return strings.EqualFold(v.Name, "PATH") })
	return en.program != "" && !en.off && !relative && !ownPath
}

func (en entry) check(installed bool) Finding {
	unset := slices.IndexFunc(en.values, func(v agent.Value) bool { return v.Variable != "" && strings.TrimSpace(os.Getenv(v.Variable)) == "" })
	switch {
	case en.off:
		return ok("%s is switched off.", en.name)
	case en.fault != "":
		return problem(en.name+": "+en.fault+".", "Mend it in the settings. `agentdesk --help` shows the forms of an address.")
	case en.searchable() && !installed:
		program := ifLike(`^[a-z][a-z.-]{0,23}\d?$`, filepath.Base(en.program))
		return problem(fmt.Sprintf("%s: its program%s was not found.", en.name, program), "Install it, or give its full path in the settings.")
	case unset >= 0:
		variable := ifLike(`^[A-Z]+\d?(_[A-Z]+\d?)*$`, en.values[unset].Variable)
		return problem(fmt.Sprintf("%s: its variable%s is not set.", en.name, variable), "Set it before you start AgentDesk, or enter the secret in the settings.")
	case en.searchable():
		return ok("%s: its program was found.", en.name)
	}
	return ok("%s (%s) is saved, and was not contacted.", en.name, en.kind)
}

// ifLike returns a name, after a space, if it has the usual form. Anything else may be a secret in the wrong place.
func ifLike(pattern, name string) string {
	if !regexp.MustCompile(pattern).MatchString(name) {
		return ""
	}
	return " " + name
}
