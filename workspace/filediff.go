package workspace

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"agentdesk/agent"
)

// The largest versions of a file that a review shows.
const (
	maxDiffSize    = 2 << 20
	maxPictureSize = 8 << 20
)

// Diff gives the content of a change, and says what has become of it on disk.
func (r *Recorder) Diff(file agent.FileChange) (agent.FileDiff, error) {
	diff, err := r.contentDiff(file)
	if err != nil {
		return diff, err
	}
	d, err := openDisk(r.root)
	if err != nil {
		return diff, nil // the changes in a removed worktree can still be read
	}
	defer d.close()
	current, unreadable := d.read(pathOf(file.Path))
	if current.Blob == file.New && unreadable == nil {
		return diff, nil
	}
	diff.Drift, err = r.drift(d, file, current)
	if diff.Drift == agent.Edited {
		content, _ := r.content(current) // if it has just changed again, no hunk is marked
		diff.RevertedHunks = revertedHunks(diff.Lines(), content)
	}
	return diff, err
}

func (r *Recorder) contentDiff(file agent.FileChange) (diff agent.FileDiff, err error) {
	old, unread := r.content(version{Blob: file.Old})
	current, err := r.content(version{Blob: file.New})
	diff.OldSize, diff.NewSize = len(old), len(current)
	switch err = cmp.Or(unread, err); {
	case err != nil, file.Old.ID == file.New.ID:
	case file.Binary:
		diff.OldPicture, diff.NewPicture = asPicture(old), asPicture(current)
	case max(len(old), len(current)) > maxDiffSize:
		diff.TooLarge = true
	case !file.Old.Exists() || !file.New.Exists():
		diff.Text = signed('-', old) + signed('+', current)
	default:
		var patch string
		patch, err = r.git().pipe(r.ctx, "", "diff", "--text", fmt.Sprint("-U", maxDiffSize), file.Old.ID, file.New.ID)
		_, hunk, _ := strings.Cut(patch, "\n@@ ")
		_, diff.Text, _ = strings.Cut(hunk, "\n")
	}
	return diff, err
}

func asPicture(content []byte) []byte {
	if len(content) > maxPictureSize || !strings.HasPrefix(http.DetectContentType(content), "image/") {
		return nil
	}
	return content
}

// signed puts a sign before each line.
func signed(sign byte, content []byte) string {
	var b strings.Builder
	for line := range bytes.Lines(content) {
		b.WriteByte(sign)
		b.Write(line)
	}
	return b.String()
}

// drift is for a file that is no longer as its change left it.
func (r *Recorder) drift(d *disk, file agent.FileChange, current version) (agent.Drift, error) {
	if file.OldPath != "" && !current.Exists() {
		current, _ = d.read(pathOf(file.OldPath)) // one that cannot be read collides
	}
	undone, err := r.merge(current, change{from: version{Blob: file.New}, to: version{Blob: file.Old}})
	switch {
	case errors.Is(err, errCollision):
		return agent.Collides, nil
	case undone.Blob == current.Blob:
		return agent.Reverted, err
	}
	return agent.Edited, err
}

// side joins the lines of one version: the new one without '-', or the old one without '+'.
func side(lines []agent.DiffLine, without byte) (text []byte) {
	for _, line := range lines {
		if line.Sign != without {
			text = append(text, line.Text...)
		}
	}
	return text
}

func revertedHunks(lines []agent.DiffLine, content []byte) (reverted []int) {
	for i, h := range agent.Hunks(lines) {
		old, changed := side(lines[h.Start:h.End], '+'), side(lines[h.Start:h.End], '-')
		// At the edge of a file one text can hold the other, and then the longer one tells.
		if bytes.Contains(content, old) && (!bytes.Contains(content, changed) || bytes.Contains(old, changed)) {
			reverted = append(reverted, i+1)
		}
	}
	return reverted
}

// AddRevert undoes the change to a file or, if hunk is not 0, that hunk of it.
func (p *Plan) AddRevert(file agent.FileChange, hunk int) error {
	path, old, changed := pathOf(file.Path), version{Blob: file.Old}, version{Blob: file.New}
	for dir := range parents(path) { // it is not known here whether the agent has made them
		p.keep[dir] = true
	}
	if hunk == 0 && file.OldPath != "" {
		return errors.Join(p.add(change{path: path, from: changed}), p.add(change{path: pathOf(file.OldPath), to: old}))
	}
	if hunk == 0 || !old.Exists() || !changed.Exists() {
		return p.add(change{path, changed, old})
	}
	diff, err := p.recorder.contentDiff(file)
	if err != nil {
		return err
	}
	lines := diff.Lines()
	hunks := agent.Hunks(lines)
	if hunk < 0 || hunk > len(hunks) {
		return fmt.Errorf("%s has no hunk %d", file.Path, hunk)
	}
	h := hunks[hunk-1]
	content := slices.Concat(side(lines[:h.Start], '-'), side(lines[h.Start:h.End], '+'), side(lines[h.End:], '-'))
	return p.add(change{path, changed, versionOf(changed.Mode, content)})
}
