package workspace

import (
	"cmp"
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"agentdesk/agent"
)

// A manifest is the message of a commit. It has what git's trees cannot hold.
type manifest struct {
	Omitted []omitted `json:",omitempty"`
	// Empty names folders with nothing in them, which a rewind must not take for the agent's.
	Empty []string `json:",omitempty"`
}

// An omitted path is a file or a folder that a snapshot has left out.
type omitted struct {
	Name string
	Why  agent.Omission
	// Size and Modified are zero for a folder, whose content nobody has looked at.
	Size, Modified int64 `json:",omitempty"`
}

func (m manifest) encode() string {
	slices.SortFunc(m.Omitted, func(a, b omitted) int { return strings.Compare(a.Name, b.Name) })
	slices.Sort(m.Empty)
	message, _ := json.Marshal(m) // it holds only text and numbers
	return string(message)
}

func (r *Recorder) readManifest(commit string) (m manifest, err error) {
	content, err := r.object(commit)
	if err != nil {
		return m, err
	}
	_, message, _ := strings.Cut(string(content), "\n\n")
	err = json.Unmarshal([]byte(message), &m)
	return m, err
}

func (m manifest) byName() map[string]omitted {
	byName := make(map[string]omitted, len(m.Omitted))
	for _, line := range m.Omitted {
		byName[line.Name] = line
	}
	return byName
}

// Compare returns what has changed from one snapshot to another, and what they do not cover, with the
// touched files first. A path that either has left out is no change: it may well have been there.
func (r *Recorder) Compare(before, after string) (Delta, []agent.LeftOut, error) {
	if before == after {
		return Delta{}, nil, nil
	}
	first, unread := r.readManifest(before)
	second, err := r.readManifest(after)
	if err = cmp.Or(unread, err); err != nil {
		return Delta{}, nil, err
	}
	changes, err := r.changes(Delta{before, after})
	if err != nil {
		return Delta{}, nil, err
	}
	was, is := first.byName(), second.byName()
	isOmitted := func(path string) bool { return was[nameOf(path)].Why != "" || is[nameOf(path)].Why != "" }
	changes = slices.DeleteFunc(changes, func(c change) bool {
		return isOmitted(c.path) || slices.ContainsFunc(slices.Collect(parents(c.path)), isOmitted)
	})
	delta, err := r.storeDelta(changes, manifest{Empty: first.Empty}, false)
	return delta, r.leftOut(was, is), err
}

func (r *Recorder) leftOut(was, is map[string]omitted) (paths []agent.LeftOut) {
	for _, manifest := range []map[string]omitted{is, was} {
		for name, line := range manifest {
			gone := is[name].Why == "" && r.isGone(line)
			paths = append(paths, agent.LeftOut{Path: name, Why: line.Why, Gone: gone, Touched: gone || was[name] != is[name] && !line.isFolder()})
		}
	}
	return Distinct(paths)
}

func (o omitted) isFolder() bool { return o.Modified == 0 }

// isGone tells a path that was deleted or moved from one that is just no longer left out.
func (r *Recorder) isGone(o omitted) bool {
	path := Join(r.root, o.Name)
	if o.Why == agent.Nested {
		path = filepath.Join(path, ".git")
	}
	info, err := os.Lstat(path)
	return err != nil || o.Why != agent.Nested && o.isFolder() && !info.IsDir()
}

// Distinct gives each path once, the touched ones first.
func Distinct(paths []agent.LeftOut) []agent.LeftOut {
	rank := func(p agent.LeftOut) string {
		if p.Touched {
			return "0" + p.Path
		}
		return "1" + p.Path
	}
	slices.SortStableFunc(paths, func(a, b agent.LeftOut) int { return strings.Compare(rank(a), rank(b)) })
	seen := map[string]bool{}
	return slices.DeleteFunc(paths, func(p agent.LeftOut) bool {
		again := seen[p.Path]
		seen[p.Path] = true
		return again
	})
}
