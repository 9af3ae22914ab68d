// Package trust finds the files by which a project gives a coding agent hooks, plugins, MCP servers
// or allow rules, so that a person can read them first. It runs nothing.
package trust

import (
	"crypto/sha256"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf8"
)

const (
	maxEntries = 50_000   // that are looked at
	maxFiles   = 1_000    // that are listed
	maxRead    = 64 << 20 // bytes of all files
	maxShown   = 1 << 20  // bytes of all files; the rest are listed by their checksums
)

// ErrTooMuch is returned for more than a person could be shown.
var ErrTooMuch = fmt.Errorf("they pass the limit of %d files, %d folder entries or %d MiB", maxFiles, maxEntries, maxRead>>20)

// Places are the paths, below a folder and with slashes, from which an agent takes its settings.
type Places struct {
	Files []string
	// Folders hold files that all count.
	Folders []string
	// Prompts are folders of skills, commands and subagents. Those that are only words do not count.
	Prompts []string
}

// A File is one that the agent would obey.
type File struct {
	Path string // with slashes: from the project, or whole for a file outside it
	// Text is what a person is shown. It changes whenever the file does.
	Text string
	// Unshown says that Text only describes the file.
	Unshown bool
}

type survey struct {
	project string
	folder  string // the one whose places are being read
	seen    map[string]bool
	files   []File

	entries     int
	read, shown int64
}

// Survey reads the places in each of folders, and the scripts that they name. project is absolute.
func Survey(project string, folders []string, places Places) ([]File, error) {
	s := survey{project: resolved(project), seen: map[string]bool{}}
	for _, folder := range folders {
		s.folder = resolved(folder)
		for _, name := range places.Files {
			s.addSettings(filepath.Join(s.folder, name))
		}
		for _, name := range places.Folders {
			s.walk(filepath.Join(s.folder, name), nil, s.addSettings)
		}
		for _, name := range places.Prompts {
			s.walk(filepath.Join(s.folder, name), nil, s.addPrompt)
		}
	}
	if s.isFull() {
		return nil, ErrTooMuch
	}
	slices.SortStableFunc(s.files, func(a, b File) int { return strings.Compare(a.Path, b.Path) })
	return s.files, nil
}

func (s *survey) isFull() bool {
	return s.entries > maxEntries || len(s.files) > maxFiles || s.read > maxRead
}

// walk follows links, as the agents do. above holds the folders that it is in, to end a loop.
func (s *survey) walk(path string, above []os.FileInfo, visit func(path string)) {
	info, err := os.Stat(path)
	if err != nil || slices.ContainsFunc(above, func(folder os.FileInfo) bool { return os.SameFile(folder, info) }) {
		return
	}
	if !info.IsDir() {
		visit(path)
		return
	}
	entries, _ := os.ReadDir(path) // what we cannot read, the agent cannot
	s.entries += len(entries)
	for _, entry := range entries {
		if s.isFull() {
			return
		}
		s.walk(filepath.Join(path, entry.Name()), append(above, info), visit)
	}
}

func (s *survey) addSettings(path string) {
	text, ok := s.load(path)
	text = withoutAgentsOwn(filepath.Base(path), text)
	if ok && strings.TrimSpace(text) != "" {
		s.addScripts(path, s.list(path, text))
	}
}

func (s *survey) addPrompt(path string) {
	switch name := strings.ToLower(filepath.Base(path)); {
	case slices.Contains(pluginManifests, name):
		s.addSettings(path)
	case filepath.Ext(name) == ".md" || filepath.Ext(name) == ".toml":
		text, ok := s.load(path)
		if ok && hasPowers(text) {
			s.addScripts(path, commandLines(s.list(path, text)))
		}
	}
}

// addScripts adds the project's scripts that text, from the file at path, names.
func (s *survey) addScripts(path, text string) {
	for _, word := range pathsIn(text) {
		for _, base := range []string{"", s.folder, s.project, filepath.Dir(path)} {
			script := filepath.Join(base, word)
			if !isInside(script, s.folder) || !isScript(script) {
				continue
			}
			source, ok := s.load(script)
			if !ok {
				continue
			}
			shown := s.list(script, source)
			// Only in an agent's own folder, such as .claude: elsewhere this would reach all of the project's code.
			if strings.HasPrefix(strings.TrimPrefix(script, s.folder), string(filepath.Separator)+".") {
				s.addScripts(script, shown)
			}
		}
	}
}

// load reads a file that has not been read before.
func (s *survey) load(path string) (text string, ok bool) {
	if s.seen[path] || s.isFull() {
		return "", false
	}
	s.seen[path] = true
	text = readStart(path, maxRead-s.read+1)
	s.read += int64(len(text))
	return text, text != ""
}

// list adds a file, and returns what is shown of it.
func (s *survey) list(path, text string) string {
	name, err := filepath.Rel(s.project, path)
	if err != nil || !filepath.IsLocal(name) {
		name = path
	}
	file := File{Path: filepath.ToSlash(name), Text: text}
	checksum := fmt.Sprintf("SHA-256 %x", sha256.Sum256([]byte(text)))
	switch target := resolved(path); {
	case !isInside(target, s.folder) || holdsVariables(target) && !holdsVariables(path): // it may be private
		file.Text, file.Unshown = fmt.Sprintf("Not shown: a link to %s.\n%s\n", target, checksum), true
	case !utf8.ValidString(text) || strings.Contains(text, "\x00"):
		file.Text, file.Unshown = "Not shown: it is not plain text.\n"+checksum+"\n", true
	case s.shown+int64(len(text)) > maxShown:
		file.Text, file.Unshown = "Not shown: there is too much to show.\n"+checksum+"\n", true
	case holdsVariables(path):
		file.Text = withoutSecrets(text) + "# " + checksum + "\n"
	}
	s.shown += int64(len(file.Text))
	s.files = append(s.files, file)
	return file.Text
}

// readStart is empty for all but a regular file, and stops at its stated size: a link may lead to a
// pipe or a device, which would never end.
func readStart(path string, limit int64) string {
	info, err := os.Stat(path)
	if err != nil || !info.Mode().IsRegular() {
		return ""
	}
	file, err := os.Open(path)
	if err != nil {
		return ""
	}
	defer file.Close()
	data, _ := io.ReadAll(io.LimitReader(file, min(info.Size(), limit))) // what could be read will do
	return string(data)
}
