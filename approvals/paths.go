package approvals

import (
	"os"
	"path/filepath"
	"strings"
)

func join(folder, path string) string {
	if filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	return filepath.Join(folder, path)
}

// places lists where a path may lead. Some programs drop ".." before they follow links, and some after.
func places(folder, path string) []string {
	return []string{resolve(folder, path), resolve("", join(folder, path))}
}

// resolve follows the links in a path as the system would. Unlike filepath.EvalSymlinks it takes a file
// that does not exist yet, and a link to one. It gives "" for a loop of links.
func resolve(folder, path string) string {
	const mostLinks = 40
	if !filepath.IsAbs(path) {
		path = folder + string(filepath.Separator) + path
	}
	place, rest := splitRoot(path)
	for links := 0; len(rest) > 0; {
		next := filepath.Join(place, rest[0])
		rest = rest[1:]
		target, err := os.Readlink(next)
		if err != nil {
			place = next
			continue
		}
		links++
		if links > mostLinks || len(filepath.VolumeName(target)) > len("C:") { // nor is a share contacted
			return ""
		}
		root, names := splitRoot(target)
		if filepath.IsAbs(target) {
			place = root
		}
		rest = append(names, rest...)
	}
	return place
}

func splitRoot(path string) (root string, names []string) {
	volume := filepath.VolumeName(path)
	return volume + string(filepath.Separator), strings.FieldsFunc(path[len(volume):], isSeparator)
}

// holds reports whether a path is a folder, or lies in it. Both are clean.
func holds(folder, path string) bool {
	rest, ok := strings.CutPrefix(path, strings.TrimSuffix(folder, string(filepath.Separator)))
	return ok && folder != "" && path != "" && (rest == "" || rest[0] == filepath.Separator)
}

// mayHold is holds on a disk that ignores case.
func mayHold(folder, path string) bool { return holds(strings.ToLower(folder), strings.ToLower(path)) }

func isFolder(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}
