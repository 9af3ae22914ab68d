package workspace

import (
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"agentdesk/agent"
)

// For each path, git fast-import reads through all that its folder holds so far. That takes minutes for
// 200,000 files in one folder, so git mktree makes the tree of such a folder in one step.

const (
	crowded                   = 1000 // files in one folder
	folderMode agent.FileMode = "040000"
)

// isCrowded reports whether many edits are in one folder.
func isCrowded(edits []treeEdit) bool {
	counts := map[string]int{}
	return slices.ContainsFunc(edits, func(e treeEdit) bool {
		folder, _ := path.Split(e.path)
		counts[folder]++
		return counts[folder] > crowded
	})
}

// addFiles appends the edits that fill an empty tree with all files below a node.
func (n *node) addFiles(edits []treeEdit, at string) []treeEdit {
	if n.Blob.Exists() {
		return append(edits, treeEdit{at, n.Blob})
	}
	for _, name := range slices.Sorted(maps.Keys(n.Children)) {
		edits = n.Children[name].addFiles(edits, path.Join(at, name))
	}
	return edits
}

// groupCrowded rewrites the edits that fill an empty tree, so that one edit adds most files of a crowded folder.
// The last file keeps an edit of its own. That makes fast-import store the folder in its pack, and the loose
// object that mktree wrote is then a leftover.
func (r *Recorder) groupCrowded(edits []treeEdit) []treeEdit {
	byFolder := map[string][]treeEdit{}
	for _, e := range edits {
		folder, _ := path.Split(e.path)
		byFolder[folder] = append(byFolder[folder], e)
	}
	var grouped []treeEdit
	// A folder's edit replaces all that is below it, so the folders above have to come first.
	for _, folder := range slices.Sorted(maps.Keys(byFolder)) {
		files := byFolder[folder]
		if last := len(files) - 1; last >= crowded {
			if tree, err := r.makeTree(files[:last]); err == nil { // otherwise it is only slower
				files = []treeEdit{{strings.TrimSuffix(folder, "/"), agent.Blob{Mode: folderMode, ID: tree}}, files[last]}
			}
		}
		grouped = append(grouped, files...)
	}
	return grouped
}

// makeTree stores a folder of these files, whose blobs may not be stored yet, and returns its id.
func (r *Recorder) makeTree(files []treeEdit) (string, error) {
	var listing strings.Builder
	for _, f := range files {
		fmt.Fprintf(&listing, "%s blob %s\t%s\x00", f.Mode, f.ID, path.Base(f.path))
	}
	id, err := r.git().pipe(r.ctx, listing.String(), "mktree", "-z", "--missing")
	return strings.TrimSpace(id), err
}
