package tools

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf8"

	"agentdesk/agent"
	"agentdesk/agent/document"
	"agentdesk/approvals"
)

// contextLines is how many unchanged lines an edit keeps on each side.
const contextLines = 3

// A Stage says whether edits have been made when their files are read.
type Stage int

// The stages.
const (
	Proposed Stage = iota
	Underway       // either may be true
	Made
)

// A Placement finds edits in the files on this machine.
type Placement struct {
	Folder string // the agent's, if it has one; without it, relative paths stay as they are
	Stage  Stage
	All    bool // a fragment stands for each place where it occurs
}

// Place turns fragments into whole lines with their number and the lines around them, as one edit
// for each file. Edits that it cannot find, or finds twice, stay as they are, and placed is false.
func (p Placement) Place(edits []approvals.Edit) (result []approvals.Edit, placed bool) {
	placed = true
	for len(edits) > 0 {
		n := 1
		for n < len(edits) && edits[n].Path == edits[0].Path {
			n++
		}
		if edit, ok := p.placeInFile(edits[:n]); ok {
			result = append(result, edit)
		} else {
			result, placed = append(result, edits[:n]...), false
		}
		edits = edits[n:]
	}
	return result, placed
}

func (p Placement) placeInFile(edits []approvals.Edit) (approvals.Edit, bool) {
	first, path := edits[0], edits[0].Path
	if !filepath.IsAbs(path) {
		path = filepath.Join(p.Folder, path)
	}
	if len(edits) == 1 && first.Deleted {
		return first, true
	}
	if !p.mayRead(path) {
		return first, false
	}
	if len(edits) == 1 && first.Old == "" {
		return p.placeWrite(first, path)
	}
	data, err := document.Load(path)
	if err != nil || !utf8.Valid(data) {
		return first, false
	}
	// Agents give the fragments of a file that has CRLF with either kind of line end.
	for _, text := range []string{string(data), strings.ReplaceAll(string(data), "\r\n", "\n")} {
		if before, after, ok := p.versions(text, edits); ok && before != after {
			return changedLines(first.Path, before, after), true
		}
	}
	return first, false
}

// mayRead says whether a file's lines may go on record just because an agent has named it. Those
// outside its folder may not, nor those of a file of secrets.
func (p Placement) mayRead(path string) bool {
	if !filepath.IsAbs(path) || strings.HasPrefix(filepath.Base(path), ".env") {
		return false
	}
	if p.Folder == "" {
		return !agent.OnOtherShare(path, "")
	}
	within, err := filepath.Rel(p.Folder, path)
	return err == nil && filepath.IsLocal(within)
}

// placeWrite finds out what a write of a whole file replaces.
func (p Placement) placeWrite(edit approvals.Edit, path string) (approvals.Edit, bool) {
	if _, err := os.Stat(path); errors.Is(err, fs.ErrNotExist) {
		edit.Created = true
		return edit, true
	}
	data, err := document.Load(path)
	written := p.Stage == Made || p.Stage == Underway && string(data) == edit.New
	switch {
	case written:
		return edit, false
	case err != nil || !utf8.Valid(data):
		edit.Created = false
		return edit, true
	}
	return approvals.Edit{Path: edit.Path, Old: string(data), New: edit.New}, true
}

// versions gives a file before and after the edits. text is one of the two.
func (p Placement) versions(text string, edits []approvals.Edit) (before, after string, ok bool) {
	// The old text of an insertion is still there afterwards, so the new text tells more.
	inserts := slices.ContainsFunc(edits, func(e approvals.Edit) bool { return strings.Contains(e.New, e.Old) })
	before, undone := p.undo(text, edits)
	if undone && (p.Stage == Made || p.Stage == Underway && inserts) {
		return before, text, true
	}
	if after, ok := p.apply(text, edits); ok && p.Stage != Made {
		return text, after, true
	}
	return before, text, undone && p.Stage != Proposed
}

func (p Placement) apply(text string, edits []approvals.Edit) (string, bool) {
	for _, e := range edits {
		if n := strings.Count(text, e.Old); e.Old == "" || n == 0 || n > 1 && !p.All {
			return "", false
		}
		text = strings.ReplaceAll(text, e.Old, e.New)
	}
	return text, true
}

// undo takes each new text to occur once: where it occurs more often, some may have been there before.
func (Placement) undo(text string, edits []approvals.Edit) (string, bool) {
	var reversed []approvals.Edit
	for _, e := range slices.Backward(edits) {
		reversed = append(reversed, approvals.Edit{Old: e.New, New: e.Old})
	}
	return Placement{}.apply(text, reversed)
}

// changedLines cuts two versions of a file down to the lines that differ, and their context.
func changedLines(path, before, after string) approvals.Edit {
	old, fresh := slices.Collect(strings.Lines(before)), slices.Collect(strings.Lines(after))
	shorter := min(len(old), len(fresh))
	head, tail := 0, 0
	for head < shorter && old[head] == fresh[head] {
		head++
	}
	for head+tail < shorter && old[len(old)-1-tail] == fresh[len(fresh)-1-tail] {
		tail++
	}
	head, tail = max(head-contextLines, 0), max(tail-contextLines, 0)
	return approvals.Edit{Path: path, Line: head + 1,
		Old: strings.Join(old[head:len(old)-tail], ""), New: strings.Join(fresh[head:len(fresh)-tail], "")}
}
