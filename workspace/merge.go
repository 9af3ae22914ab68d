package workspace

import (
	"errors"
	"os"
	"path/filepath"

	"agentdesk/agent"
)

var errCollision = errors.New("other edits collide with this change")

// merge makes a change to a version that may have been edited since the change's own start.
func (r *Recorder) merge(current version, c change) (version, error) {
	switch {
	case current.Blob == c.to.Blob, c.from.Blob == c.to.Blob:
		return current, nil
	case current.Blob == c.from.Blob:
		return c.to, nil
	case !isRegular(current) || !isRegular(c.from) || !isRegular(c.to):
		return version{}, errCollision
	}
	merged := current
	if current.ID == c.from.ID {
		merged = c.to
	} else if c.to.ID != c.from.ID && c.to.ID != current.ID {
		text, err := r.mergeText(current, c.from, c.to)
		if err != nil {
			return version{}, err
		}
		merged = versionOf("", text)
	}
	merged.Mode = current.Mode
	if c.from.Mode != c.to.Mode {
		merged.Mode = c.to.Mode
	}
	return merged, nil
}

func isRegular(v version) bool { return v.Mode == agent.PlainFile || v.Mode == agent.ExecutableFile }

// mergeText is a three-way merge by lines.
func (r *Recorder) mergeText(current, base, other version) ([]byte, error) {
	scratch := filepath.Join(r.dir, "merge")
	if err := os.MkdirAll(scratch, 0o700); err != nil {
		return nil, err
	}
	defer os.RemoveAll(scratch)
	for name, v := range map[string]version{"current": current, "base": base, "other": other} {
		content, err := r.content(v)
		if err != nil {
			return nil, err
		}
		if isBinary(content) {
			return nil, errCollision
		}
		if err := os.WriteFile(filepath.Join(scratch, name), content, 0o600); err != nil {
			return nil, err
		}
	}
	g := r.git()
	g.dir = scratch
	text, err := g.pipe(r.ctx, "", "merge-file", "--stdout", "current", "base", "other")
	if conflicts := exitStatus(err); conflicts > 0 && conflicts < 128 {
		return nil, errCollision
	}
	return []byte(text), err
}
