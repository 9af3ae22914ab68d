package workspace

import (
	"cmp"
	"os"
	"path/filepath"
	"strings"
)

// ignoreRules has git say which paths are ignored, as it would in the folder's own repository.
type ignoreRules struct {
	*Recorder
	tracked map[string]bool // files that the repository has in spite of a rule, and their folders
}

// update copies the rules that are in no .gitignore, and reports whether they have changed.
func (r *ignoreRules) update() (changed bool, err error) {
	x := r.index
	if x.GlobalIgnore == "" {
		named, _ := inert(r.dir).line(r.ctx, "config", "--global", "--includes", "--path", "core.excludesFile") // it is seldom set
		x.GlobalIgnore = cmp.Or(named, usualGlobalIgnore())
	}
	excludes := excludesOf(r.root, x.GlobalIgnore)
	if excludes == x.Excludes {
		return false, nil
	}
	x.Excludes = excludes
	return true, os.WriteFile(filepath.Join(r.dir, "info", "exclude"), []byte(excludes), 0o600)
}

// smallFile is empty if there is no such regular file.
func smallFile(path string) string {
	const largest = 1 << 20
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() || info.Size() > largest {
		return ""
	}
	content, _ := os.ReadFile(path) // git also passes over rules that it cannot read
	return string(content)
}

// decide sets Ignored in each entry.
func (r *ignoreRules) decide(entries []entry) error {
	paths := make([]string, len(entries))
	for i, e := range entries {
		paths[i] = "./" + e.path // or a leading colon would have a meaning
	}
	g := r.git()
	g.dir, g.environ = r.root, append(g.environ, "GIT_WORK_TREE="+r.root)
	output, err := g.pipe(r.ctx, joinFields(paths), "check-ignore", "--no-index", "--stdin", "-z")
	if err != nil && exitStatus(err) != 1 { // which says that none is
		return err
	}
	ignored := map[string]bool{}
	for _, path := range splitFields(output) {
		ignored[strings.TrimPrefix(path, "./")] = true
	}
	for _, e := range entries {
		e.Ignored = ignored[e.path] && !r.isTracked(e.path)
	}
	return nil
}

func (r *ignoreRules) isTracked(path string) bool {
	if r.tracked == nil {
		r.tracked = map[string]bool{}
		if isWorkTree(r.root) {
			// If the repository cannot be read, the rules alone decide.
			files, _ := inCheckout(r.root).fields(r.ctx, "ls-files", "-z", "--cached", "--ignored", "--exclude-standard")
			for _, file := range files {
				r.tracked[file] = true
				for dir := range parents(file) {
					r.tracked[dir] = true
				}
			}
		}
	}
	return r.tracked[path]
}
