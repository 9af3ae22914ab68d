package acp

import (
	"cmp"
	"context"
	"crypto/rand"
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"agentdesk/agent"
	"agentdesk/agent/backends/acp/trust"
	"agentdesk/agent/child"
	"agentdesk/approvals"
)

// This file keeps a project's own hooks, plugins, MCP servers and allow rules from an agent
// until the user has read them and said yes.

// trustTool is the name that rules know the request by.
const trustTool = "project settings"

// A review is a project's own settings for the agent, and what the user has said of them.
type review struct {
	dialect dialect // that the command is sure to start
	byNpx   bool
	folders []string
	files   []trust.File
	decided bool
	trusted bool
}

// withheld reports whether the agent must be told to leave the project's settings out.
func (r review) withheld() bool { return len(r.files) > 0 && !r.trusted }

// startsLike reports whether a program that was started under one review will do under the other.
func (r review) startsLike(other review) bool {
	if other.withheld() {
		return r.withheld() && other.obstacle() == ""
	}
	return !r.withheld() && slices.Equal(r.files, other.files)
}

// review reads the project's settings, and finds out whether a rule has decided on them.
func (b *backend) review() (review, error) {
	project, err := filepath.Abs(b.config.Folder)
	if err != nil {
		return review{}, err
	}
	r := review{dialect: certainDialect(b.argv), byNpx: npxPackage(b.argv) != "", decided: true}
	r.folders = trust.Folders(project, child.Home(slices.Concat(b.config.Environ, b.config.Access.Env)))
	places := placesOf(r.dialect, b.argv)
	b.mu.Lock()
	places.Prompts = slices.Concat(places.Prompts, b.nestedSkills)
	b.mu.Unlock()
	if r.files, err = trust.Survey(project, r.folders, places); err != nil {
		return r, agent.Failf(agent.Limit, "The agent was not started, because this project's settings for it cannot be shown: %v.", err)
	}
	if len(r.files) > 0 {
		d, ruled := b.client.Ruled(r.request())
		r.decided, r.trusted = ruled, ruled && d.Approved
	}
	return r, nil
}

// askTrust is review for a prompt, which can wait for the user's answer.
func (b *backend) askTrust(ctx context.Context, prompt string) (review, error) {
	if b.mayNameNestedSkill(prompt) {
		if err := b.findNestedSkills(ctx); err != nil {
			return review{}, err
		}
	}
	r, err := b.review()
	for err == nil && !r.decided {
		request := r.request()
		request.ID = rand.Text()
		d, shown := <-b.client.Ask(ctx, request), r.files
		if ctx.Err() != nil {
			return r, context.Cause(ctx)
		}
		r, err = b.review()
		if slices.Equal(r.files, shown) { // or else they changed while the user read
			r.decided, r.trusted = true, d.Approved
		}
	}
	return r, err
}

// maySteer is false where a prompt must wait for a turn of its own, before which the user can be asked.
func (b *backend) maySteer(p *program, prompt string) bool {
	return p.review.withheld() || !b.mayNameNestedSkill(prompt)
}

// mayNameNestedSkill reports whether a prompt could run a skill from a folder below the project. Claude
// Code finds those as it works, and asks before it uses one, but not when a prompt names it.
func (b *backend) mayNameNestedSkill(prompt string) bool {
	key := certainDialect(b.argv).key
	return (key == "claude" || key == "") && strings.HasPrefix(strings.TrimSpace(prompt), "/")
}

// findNestedSkills walks the whole project, which is too slow for every prompt.
func (b *backend) findNestedSkills(ctx context.Context) error {
	folders, err := trust.Below(ctx, cmp.Or(b.config.Folder, "."), ".claude")
	if err != nil {
		return err
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	b.nestedSkills = nil
	for _, folder := range folders {
		b.nestedSkills = append(b.nestedSkills, path.Join(folder, "skills"))
	}
	return nil
}

func (r review) request() approvals.Request {
	request := approvals.Request{Kind: approvals.Trust, Tool: trustTool}
	request.Title = fmt.Sprintf("This project has its own settings for %s%s. They can run programs as you, and let the agent act without asking.",
		cmp.Or(r.dialect.name, "coding agents"), r.contents())
	if slices.ContainsFunc(r.files, func(f trust.File) bool { return f.Unshown }) {
		request.Title += " Some of the files cannot be shown here, so read those yourself first."
	}
	if r.obstacle() != "" {
		request.Title += " The agent cannot be started here without them."
	}
	for _, f := range r.files {
		request.Edits = append(request.Edits, approvals.Edit{Path: f.Path, New: f.Text, Created: true})
	}
	return request
}

// contents names what the files seem to hold, to help the reader. Nothing is decided by it.
func (r review) contents() string {
	var names []string
	for _, kind := range []struct{ sign, name string }{
		{"hooks", "hooks"}, {"plugin", "plugins"}, {"mcp", "MCP servers"}, {"allow", "allow rules"}, {".env", "variables"},
	} {
		if slices.ContainsFunc(r.files, func(f trust.File) bool { return strings.Contains(strings.ToLower(f.Path+" "+f.Text), kind.sign) }) {
			names = append(names, kind.name)
		}
	}
	if names == nil {
		return ""
	}
	return " (" + strings.Join(names, ", ") + ")"
}

// refusal is nil if the agent may be started.
func (r review) refusal() error {
	why := r.obstacle()
	if !r.withheld() || why == "" {
		return nil
	}
	return agent.Failf(agent.Setup, "The agent was not started, because you have not said yes to this project's own settings, and %s. "+
		"To read them and decide, send a prompt in a new conversation.", why)
}
