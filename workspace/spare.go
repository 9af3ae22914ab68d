package workspace

import (
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"agentdesk/agent"
)

// This file finds the changes of a turn that a rewind should spare. It goes by the files' times, so it
// is for just after the turn's last snapshot.

// clockStep is how far the time that a file gets may lag behind the real one.
const clockStep = 20 * time.Millisecond

// MovedIn lists the files of a turn that may be the only copy of something that its first snapshot,
// before, has left out. Those have the name of a path that is gone, or are older than the turn.
func (r *Recorder) MovedIn(d Delta, before string, began time.Time, leftOut []agent.LeftOut) (moved []agent.LeftOut, err error) {
	if len(leftOut) == 0 {
		return nil, nil
	}
	gone := map[string]bool{}
	for _, p := range leftOut {
		if p.Gone {
			gone[path.Base(pathOf(p.Path))] = true
		}
	}
	changes, err := r.changes(d)
	var old []change
	for _, c := range changes {
		if !c.to.Exists() || c.from.Exists() && len(gone) == 0 {
			continue
		}
		if !c.from.Exists() && hasNameOf(c.path, gone) {
			moved = append(moved, agent.LeftOut{Path: nameOf(c.path), Why: agent.MovedIn})
		} else if info, err := os.Lstat(filepath.Join(r.root, c.path)); err == nil && info.ModTime().Before(began.Add(-clockStep)) {
			old = append(old, c)
		}
	}
	if len(old) == 0 {
		return moved, err
	}
	recorded, err := r.blobsOf(before)
	for _, c := range old {
		if !recorded[c.to.ID] {
			moved = append(moved, agent.LeftOut{Path: nameOf(c.path), Why: agent.MovedIn})
		}
	}
	return moved, err
}

// hasNameOf reports whether a file or a folder above it has one of some names, perhaps with an ending such as .gz.
func hasNameOf(file string, names map[string]bool) bool {
	return slices.ContainsFunc(strings.Split(file, "/"), func(name string) bool {
		return names[name] || names[strings.TrimSuffix(name, path.Ext(name))]
	})
}

// blobsOf has the id of each file's content in a snapshot.
func (r *Recorder) blobsOf(commit string) (map[string]bool, error) {
	lines, err := r.git().fields(r.ctx, "ls-tree", "-r", "-z", commit)
	ids := make(map[string]bool, len(lines))
	for _, line := range lines { // "MODE blob ID\tPATH"
		ids[strings.Fields(line)[2]] = true
	}
	return ids, err
}

// ChangedAfter lists the files of a delta that may have changed after a time.
func (r *Recorder) ChangedAfter(d Delta, t time.Time) (late []agent.LeftOut, err error) {
	changes, err := r.changes(d)
	// The files in a renamed folder keep their times, so they are known by their content.
	removed := map[agent.Blob]bool{}
	for _, c := range changes {
		if !c.to.Exists() && r.lastChange(c.path).After(t) {
			removed[c.from.Blob] = true
		}
	}
	for _, c := range changes {
		if r.lastChange(c.path).After(t) || !c.from.Exists() && removed[c.to.Blob] {
			late = append(late, agent.LeftOut{Path: nameOf(c.path), Why: agent.ChangedLate})
		}
	}
	return late, err
}

// lastChange is that of a file or, if it is gone, of the nearest folder above it.
func (r *Recorder) lastChange(file string) time.Time {
	for _, name := range slices.Concat([]string{file}, slices.Collect(parents(file)), []string{"."}) {
		if info, err := os.Lstat(filepath.Join(r.root, name)); err == nil {
			return time.Unix(0, changeTime(info))
		}
	}
	return time.Now()
}
