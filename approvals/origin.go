package approvals

import (
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
)

// An Origin is who asks, and where they work.
type Origin struct {
	Agent, AgentName string // its identity, and its name
	Conversation     string
	// Folder is where the agent works. Tree is the main folder or the worktree that holds it, and
	// Project the main folder; both have their links resolved.
	Folder, Tree, Project string
	Machine
}

// A Machine names the folders that rules keep clear of.
type Machine struct {
	Home string
	Own  []string // AgentDesk's
}

func (o Origin) within(rule *Rule) bool {
	return !rule.Off && (rule.Conversation == "" || rule.Conversation == o.Conversation) && (rule.Project == "" || rule.Project == o.Project)
}

// holdsHome reports whether a folder is the home folder, or one above it.
func (m Machine) holdsHome(folder string) bool {
	return folder != "" && (folder == filepath.Dir(folder) || m.Home != "" && mayHold(resolve("", folder), resolve("", m.Home)))
}

// Editable reports whether a rule can allow edits in the project.
func (o Origin) Editable() bool {
	return o.Tree != "" && !o.holdsHome(o.Tree) && !o.holdsHome(o.Project)
}

// settingsNames are the files and folders from which git or an agent takes something to run, or leave to run it.
func settingsNames() []string {
	return []string{".git", ".claude", ".codex", ".gemini", ".qwen", ".opencode", ".agents",
		".mcp.json", ".lsp.json", "opencode.json", "opencode.jsonc", ".env", ".npmrc"}
}

// isSettingsPath reports whether a path within a project is git's or an agent's own.
func isSettingsPath(path string) bool {
	return slices.ContainsFunc(strings.FieldsFunc(path, isSeparator), func(name string) bool {
		// Windows drops dots and spaces at the end of a name, and has short names and streams.
		name = strings.TrimRight(strings.ToLower(Visible(name)), ". ")
		return slices.Contains(settingsNames(), name) || strings.Contains(name, "⟦") || runtime.GOOS == "windows" && strings.ContainsAny(name, "~:")
	})
}

func isSeparator(r rune) bool { return r == '/' || r == filepath.Separator }

// mayEdit reports whether a rule on the project's edits covers a file.
func (o Origin) mayEdit(path string) bool {
	if !o.Editable() || !o.isPlain(path) {
		return false
	}
	if written, err := filepath.Rel(o.Folder, join(o.Folder, path)); err != nil || isSettingsPath(written) {
		return false
	}
	return !slices.ContainsFunc(places(o.Folder, path), func(place string) bool {
		return !holds(o.Tree, place) || isSettingsPath(place[len(o.Tree):]) || o.isOwn(place) || o.isLinkedSettings(place)
	})
}

// isLinkedSettings finds a file that is a setting by way of a link, such as one from .claude to config.
func (o Origin) isLinkedSettings(place string) bool {
	for _, folder := range slices.Compact([]string{o.Tree, o.Folder}) {
		for _, name := range settingsNames() {
			settings := filepath.Join(folder, name)
			entries, _ := os.ReadDir(settings) // most are missing
			linked := []string{settings}
			for _, entry := range entries {
				if entry.Type()&os.ModeSymlink != 0 {
					linked = append(linked, filepath.Join(settings, entry.Name()))
				}
			}
			if slices.ContainsFunc(linked, func(link string) bool { return mayHold(resolve("", link), place) }) {
				return true
			}
		}
	}
	return false
}

// isOwn spares the conversation's worktree, which lies in our data folder.
func (o Origin) isOwn(place string) bool {
	return slices.ContainsFunc(o.Own, func(own string) bool {
		own = resolve("", own)
		inWorktree := o.Tree != o.Project && holds(own, o.Tree) && holds(o.Tree, place)
		return mayHold(own, place) && !inWorktree
	})
}

// isPlain refuses a path that an agent may expand or trim, and one on another machine's share.
func (o Origin) isPlain(path string) bool {
	onShare := len(filepath.VolumeName(path)) > len("C:") && filepath.VolumeName(path) != filepath.VolumeName(o.Folder)
	return path != "" && !onShare && path == strings.TrimSpace(path) && !strings.ContainsAny(path[:1], "~$%@") && !strings.Contains(path, "://")
}

// readsIn reports whether a path is surely inside a folder.
func (o Origin) readsIn(folder, path string) bool {
	folder = resolve("", folder)
	return o.isPlain(path) && !slices.ContainsFunc(places(o.Folder, path), func(place string) bool { return !holds(folder, place) || o.isOwn(place) })
}

// mayRead reports whether to read or search a path may reach into a folder.
func (o Origin) mayRead(folder, path string) bool {
	folder = resolve("", folder)
	path = strings.TrimPrefix(strings.TrimSpace(path), "file://")
	if below, ok := strings.CutPrefix(path, "~"); ok {
		path = o.Home + below
	}
	return o.isPlain(path) && slices.ContainsFunc(places(o.Folder, path), func(place string) bool { return mayHold(folder, place) || mayHold(place, folder) })
}

// staysInside reports whether a shell that makes these moves stays in the project. Any move may fail or
// be skipped, so each is tried from every folder that the shell may be in by then.
func (o Origin) staysInside(moves []string) bool {
	const mostFolders = 256
	folders := []string{o.Folder}
	for _, move := range moves {
		if !o.isPlain(move) || o.Tree == "" || len(folders) > mostFolders {
			return false
		}
		var reached []string
		for _, folder := range folders {
			reached = append(reached, join(folder, move), resolve(folder, move))
		}
		// A folder that does not exist yet could be a link by the time of the move.
		if !slices.ContainsFunc(reached, isFolder) || slices.ContainsFunc(reached, func(f string) bool { return !holds(o.Tree, resolve("", f)) }) {
			return false
		}
		folders = slices.Compact(slices.Sorted(slices.Values(append(folders, reached...))))
	}
	return true
}
