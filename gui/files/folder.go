package files

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"agentdesk/storage/settings"
)

const parentName = ".."

// An entry is a file or a folder in a listing.
type entry struct {
	name, path string
	isFolder   bool
}

func (e entry) isHidden() bool { return strings.HasPrefix(e.name, ".") && e.name != parentName }

// readFolder lists the way up, then the folders, and then the files.
func readFolder(typed string) ([]entry, error) {
	folder, err := settings.Absolute(typed)
	if err != nil {
		return nil, err
	}
	found, err := os.ReadDir(folder)
	slices.SortStableFunc(found, func(a, b fs.DirEntry) int {
		return strings.Compare(strings.ToLower(a.Name()), strings.ToLower(b.Name()))
	})
	var folders, files []entry
	if parent := filepath.Dir(folder); parent != folder {
		folders = []entry{{parentName, parent, true}}
	}
	for _, f := range found {
		e := entry{f.Name(), filepath.Join(folder, f.Name()), f.IsDir()}
		if f.Type()&fs.ModeSymlink != 0 {
			info, err := os.Stat(e.path)
			e.isFolder = err == nil && info.IsDir()
		}
		if e.isFolder {
			folders = append(folders, e)
		} else {
			files = append(files, e)
		}
	}
	return append(folders, files...), err
}
