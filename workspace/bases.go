package workspace

import (
	"context"
	"crypto/rand"
	"fmt"
	"strings"

	"agentdesk/agent"
)

// bases gives the fork's blobs at some paths as a checkout has them, with their line ends converted.
// One git process converts nearly all of them.
func (f fork) bases(ctx context.Context, blobs map[string]agent.Blob) (map[string]version, error) {
	bases := map[string]version{}
	var batch []string
	var lines strings.Builder
	for path, blob := range blobs {
		switch {
		case !blob.Exists():
		case blob.Mode != agent.SymbolicLink && fitsInALine(path): // a batch would convert a link's target, too
			batch = append(batch, path)
			fmt.Fprintln(&lines, blob.ID, path)
		default:
			content, err := f.git.pipe(ctx, "", "cat-file", "--filters", f.commit+":"+path)
			if err != nil {
				return nil, err
			}
			bases[path] = versionOf(blob.Mode, []byte(content))
		}
	}
	// Git's own header has the size from before the conversion, so a random one tells the files apart.
	header := rand.Text()
	output, err := f.git.pipe(ctx, lines.String(), "cat-file", "--filters", "--batch="+header)
	if err != nil {
		return nil, err
	}
	contents := strings.Split(output, header+"\n")[1:]
	if len(contents) != len(batch) {
		return nil, fmt.Errorf("the repository lacks some files of commit %s", f.commit)
	}
	for i, path := range batch {
		bases[path] = versionOf(blobs[path].Mode, []byte(strings.TrimSuffix(contents[i], "\n")))
	}
	return bases, nil
}

// fitsInALine reports whether git reads a path back from the end of a line.
func fitsInALine(path string) bool {
	return path == strings.TrimSpace(path) && !strings.Contains(path, "\n")
}
