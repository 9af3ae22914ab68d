package workspace_test

import (
	"fmt"
	"path/filepath"
	"testing"
)

func TestCrowdedFoldersAreRecordedWhole(t *testing.T) {
	project := files{"photos/below/note": "kept", "photos.txt": "beside", "photos/\"odd\tname": "#!/bin/sh", "photos/a link": "-> 0"}
	for i := range 1001 {
		project[fmt.Sprint(i)], project[fmt.Sprint("photos/", i)] = "", fmt.Sprint(i%3)
	}
	f := newFolder(t, project)
	before, err := f.Snapshot()
	f.must(err)
	delta, _ := f.turn(func() { f.remove("photos") })
	f.close()
	f.open()
	if loose, _ := filepath.Glob(filepath.Join(f.data, "*", "objects", "??", "*")); len(loose) > 0 {
		t.Errorf("a purge would miss %v", loose)
	}
	f.rewind(delta)
	f.holds(project)
	after, err := f.Snapshot()
	f.must(err)
	if after != before {
		t.Errorf("the same files gave the snapshots %s and %s", before, after)
	}
}

func TestATurnThatCrowdsAFolderIsRecordedWhole(t *testing.T) {
	start := files{".gitignore": "*.log\n", "data/old": "1", "data/below/kept": "2", "data/a.log": "3", "gone": "4"}
	f := newFolder(t, start)
	made := files{"data/old": "changed"}
	for i := range 1001 {
		made[fmt.Sprint("data/", i)] = fmt.Sprint(i % 3)
	}
	delta, _ := f.turn(func() {
		f.remove("gone")
		f.write(made)
	})
	crowded := f.read()
	written, _ := f.rewind(delta)
	f.holds(start)
	f.rewind(written)
	f.holds(crowded)
}
