package workspace

import (
	"cmp"
	"context"
	"errors"
	"io"
	"maps"
	"slices"
	"strconv"
	"strings"

	"agentdesk/agent"
)

// A Delta is some changes, stored as two commits that hold only the changed files. The zero value is none.
type Delta struct{ From, To string }

// Reversed is the delta that undoes this one.
func (d Delta) Reversed() Delta { return Delta{d.To, d.From} }

// storeDelta stores changes, with the content of any version that the repository may lack.
func (r *Recorder) storeDelta(changes []change, before manifest, durable bool) (Delta, error) {
	if len(changes) == 0 {
		return Delta{}, nil
	}
	w, err := r.newWriter(durable)
	if err != nil {
		return Delta{}, err
	}
	var sides [2][]treeEdit
	for _, c := range changes {
		for i, v := range [2]version{c.from, c.to} {
			if v.Exists() {
				sides[i] = append(sides[i], treeEdit{c.path, v.Blob})
			}
			if v.load != nil && err == nil {
				var content []byte
				content, err = v.load()
				w.blob(content)
			}
		}
	}
	if err == nil {
		w.commit(before.encode(), "", sides[0])
		w.commit(manifest{}.encode(), "", sides[1])
	}
	commits, unstored := w.finish()
	if err = cmp.Or(err, unstored); err != nil {
		return Delta{}, err
	}
	return Delta{commits[0].id, commits[1].id}, nil
}

// cutRaw reads the first of git's records of the form ":MODE MODE ID ID STATUS", PATH and perhaps a second PATH.
func cutRaw(fields []string) (file agent.FileChange, rest []string) {
	words := strings.Fields(fields[0][1:])
	blob := func(mode, id string) agent.Blob {
		if mode == "000000" {
			return agent.Blob{}
		}
		return agent.Blob{Mode: agent.FileMode(mode), ID: id}
	}
	file = agent.FileChange{Path: nameOf(fields[1]), Old: blob(words[0], words[2]), New: blob(words[1], words[3])}
	if words[4][0] != 'R' {
		return file, fields[2:]
	}
	file.OldPath, file.Path = file.Path, nameOf(fields[2])
	return file, fields[3:]
}

// changes reads a delta. A rename is two changes.
func (r *Recorder) changes(d Delta) (changes []change, err error) {
	if d == (Delta{}) {
		return nil, nil
	}
	fields, err := r.git().fields(r.ctx, "diff-tree", "-r", "-z", d.From, d.To)
	for err == nil && len(fields) > 0 {
		var file agent.FileChange
		file, fields = cutRaw(fields)
		changes = append(changes, change{pathOf(file.Path), version{Blob: file.Old}, version{Blob: file.New}})
	}
	return changes, err
}

// Without returns a delta less the named files.
func (r *Recorder) Without(d Delta, names []string) (Delta, error) {
	changes, err := r.changes(d)
	if err != nil {
		return Delta{}, err
	}
	names = slices.Sorted(slices.Values(names))
	changes = slices.DeleteFunc(changes, func(c change) bool {
		_, named := slices.BinarySearch(names, nameOf(c.path))
		return named
	})
	return r.storeDelta(changes, manifest{}, true)
}

// Describe lists a delta's files, with renames found and lines counted.
func (r *Recorder) Describe(d Delta) (files []agent.FileChange, tally agent.Tally, err error) {
	if d == (Delta{}) {
		return nil, tally, nil
	}
	fields, err := r.git().fields(r.ctx, "diff-tree", "-r", "-z", "-M", "--raw", "--numstat", d.From, d.To)
	if err != nil {
		return nil, tally, err
	}
	for len(fields) > 0 && strings.HasPrefix(fields[0], ":") {
		var file agent.FileChange
		file, fields = cutRaw(fields)
		files = append(files, file)
	}
	// The counts follow in the same order, as "ADDED\tREMOVED\tPATH". A rename's paths are two more fields.
	for i := range files {
		f, counts := &files[i], strings.SplitN(fields[0], "\t", 3)
		f.Added, _ = strconv.Atoi(counts[0]) // a binary file has dashes
		f.Removed, _ = strconv.Atoi(counts[1])
		f.Binary = counts[0] == "-"
		tally = agent.Tally{Files: i + 1, Added: tally.Added + f.Added, Removed: tally.Removed + f.Removed}
		fields = fields[1:]
		if f.OldPath != "" {
			fields = fields[2:]
		}
	}
	return files, tally, nil
}

// WritePatch writes a delta as a patch that `git apply` takes. It needs no Recorder, so that a pager
// holds up no turn.
func (s *Store) WritePatch(ctx context.Context, w io.Writer, root string, d Delta) error {
	p := s.repositoryOf(root).git().command(ctx, "diff-tree", "-r", "-p", "-M", "--binary", d.From, d.To)
	p.Stdout, p.WaitDelay = w, 0 // the reader may be slow
	return p.explain(p.Run())
}

// Combine returns what two deltas have changed together. What someone else did to a file between them
// counts as if it had been there from the start, unless it collides with the first.
func (r *Recorder) Combine(first, second Delta) (Delta, error) {
	if first == (Delta{}) || second == (Delta{}) {
		return cmp.Or(first, second), nil
	}
	earlier, unread := r.changes(first)
	later, err := r.changes(second)
	if err = cmp.Or(unread, err); err != nil {
		return Delta{}, err
	}
	byPath := map[string]change{}
	for _, c := range earlier {
		byPath[c.path] = c
	}
	for _, c := range later {
		if before, again := byPath[c.path]; again {
			c.from, err = r.merge(c.from, change{from: before.to, to: before.from})
			if errors.Is(err, errCollision) {
				c.from = before.from
			} else if err != nil {
				return Delta{}, err
			}
		}
		byPath[c.path] = c
	}
	maps.DeleteFunc(byPath, func(_ string, c change) bool { return c.from.Blob == c.to.Blob })
	return r.storeDelta(slices.Collect(maps.Values(byPath)), manifest{}, false)
}
