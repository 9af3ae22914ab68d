package workspace

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// This file remembers which files were private, since git's trees cannot say so. A repository has a log
// with a line for each time that a file became private, or stopped being so. The last line on a path counts.

const permissionsFile = "agentdesk-permissions"

func isPrivate(mode fs.FileMode) bool { return mode != 0 && mode&0o004 == 0 }

// logPermissions is for before the changed files get their new stamps.
func (s *scan) logPermissions() error {
	var lines []byte
	for _, e := range s.changed {
		if was, is := e.Stamp.Mode, e.info.Mode(); was != is && (isPrivate(was) || isPrivate(is)) {
			lines = fmt.Appendf(lines, "%o %q\n", is.Perm(), e.path)
		}
	}
	if len(lines) == 0 {
		return nil
	}
	log, err := os.OpenFile(filepath.Join(s.dir, permissionsFile), os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	if err != nil {
		return err
	}
	_, err = log.Write(lines)
	return errors.Join(err, log.Close())
}

// loggedPermissions has the last ones of each path in the log.
func (r *Recorder) loggedPermissions() map[string]fs.FileMode {
	logged := map[string]fs.FileMode{}
	log, _ := os.ReadFile(filepath.Join(r.dir, permissionsFile)) // most folders have no private file
	for line := range strings.Lines(string(log)) {
		var (
			mode fs.FileMode
			path string
		)
		if _, err := fmt.Sscanf(line, "%o %q", &mode, &path); err == nil {
			logged[path] = mode
		}
	}
	return logged
}

// permissionsFor gives those for a file that the plan creates, before the umask and the executable bit.
func (p *Plan) permissionsFor(path string, logged map[string]fs.FileMode) fs.FileMode {
	mode := logged[path]
	if p.source != nil {
		if info, err := p.source.root.Lstat(path); err == nil {
			mode = info.Mode().Perm()
		}
	}
	if isPrivate(mode) {
		return mode
	}
	return 0o666
}
