package editor

import (
	"iter"
	"os"
	"path/filepath"
	"strings"

	"agentdesk/agent"
)

// Find returns the absolute path of the regular file that some text names. A relative name is looked
// for in folder, and then among the ends of the known paths, since test runners print bare names.
func Find(name, folder string, known iter.Seq[string]) (path string, found bool) {
	name = filepath.FromSlash(name)
	path, found = regularFile(name, folder)
	if found || filepath.IsAbs(name) {
		return path, found
	}
	ending := string(filepath.Separator) + filepath.Clean(name)
	for candidate := range known {
		if !strings.HasSuffix(filepath.FromSlash(candidate), ending) {
			continue
		}
		path, found = regularFile(candidate, folder)
		if found {
			return path, true
		}
	}
	return "", false
}

func regularFile(path, folder string) (string, bool) {
	if !filepath.IsAbs(path) {
		path = filepath.Join(folder, path)
	}
	if !filepath.IsAbs(path) || agent.OnOtherShare(path, folder) {
		return "", false
	}
	info, err := os.Stat(path)
	return filepath.Clean(path), err == nil && info.Mode().IsRegular()
}
