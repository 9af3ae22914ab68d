package editor

import (
	"iter"
	"os"
	"path/filepath"
	"strings"
)

// Find returns the absolute path of the regular file that some text names. A relative name is looked
// for in folder, and then among the ends of the known paths, since test runners print bare names.
func Find(name, folder string, known iter.Seq[string]) (path string, found bool) {
	name = filepath.FromSlash(name)
	if path, found = regularFile(name, folder); found || filepath.IsAbs(name) {
		return path, found
	}
	ending := string(filepath.Separator) + filepath.Clean(name)
	for candidate := range known {
		if !strings.HasSuffix(filepath.FromSlash(candidate), ending) {
			continue
		}
		if path, found = regularFile(candidate, folder); found {
			return path, true
		}
	}
	return "", false
}

func regularFile(path, folder string) (string, bool) {
	if !filepath.IsAbs(path) {
		path = filepath.Join(folder, path)
	}
	// To look at a share that the text names would contact its server.
	volume := filepath.VolumeName(path)
	if !filepath.IsAbs(path) || len(volume) > len("C:") && volume != filepath.VolumeName(folder) {
		return "", false
	}
	info, err := os.Stat(path)
	return filepath.Clean(path), err == nil && info.Mode().IsRegular()
}
