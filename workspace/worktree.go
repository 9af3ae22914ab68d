package workspace

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"agentdesk/agent"
	"agentdesk/agent/pattern"
	"agentdesk/storage/folders"
)

// Worktrees is the folder that holds the worktrees that AgentDesk has made. Beside each are files about it.
type Worktrees string

// A Worktree is a second checkout of a repository, on a branch of its own.
type Worktree struct {
	Folder string `json:"-"`
	Origin string // the top of the checkout that it was made from
	Chosen string // the folder in it that the user chose, spelled as then
	Branch string
	Start  string // the commit that it began at
	// PreparedFolders has the listingHash of each ignored folder that its set-up has left. While that
	// stays the same, the folder holds nobody's work.
	PreparedFolders map[string]string
}

// Find returns the worktree that holds a folder, or nil. It runs nothing.
func (dir Worktrees) Find(folder string) *Worktree {
	top := dir.top(folder)
	if top == "" {
		return nil
	}
	w := &Worktree{Folder: top}
	content, err := os.ReadFile(w.recordPath())
	if err != nil || json.Unmarshal(content, w) != nil {
		return nil
	}
	return w
}

// top is the folder in dir that holds another, or "".
func (dir Worktrees) top(folder string) string {
	rest, err := filepath.Rel(string(dir), folder)
	if err != nil || !filepath.IsLocal(rest) || rest == "." {
		return ""
	}
	name, _, _ := strings.Cut(rest, string(filepath.Separator))
	return filepath.Join(string(dir), name)
}

func (w *Worktree) recordPath() string { return w.Folder + ".json" }

func (w *Worktree) save() error {
	content, err := json.Marshal(w)
	if err != nil {
		return err
	}
	return folders.WriteFile(w.recordPath(), content)
}

// InOrigin gives the place in Origin of a folder of the worktree, or Origin itself if it has no such folder.
func (w *Worktree) InOrigin(folder string) string { return samePlace(folder, w.Folder, w.Origin) }

// Inside is the reverse of InOrigin.
func (w *Worktree) Inside(folder string) string {
	return samePlace(Resolved(folder), w.Origin, w.Folder)
}

func samePlace(folder, from, to string) string {
	rest, err := filepath.Rel(from, folder)
	if err != nil || Locate(filepath.Join(to, rest)).Gone {
		return to
	}
	return filepath.Join(to, rest)
}

// Branches lists the branches of a folder's repository, the last used first.
func Branches(ctx context.Context, folder string) ([]string, error) {
	if workTreeOf(Resolved(folder)) == "" {
		return nil, needRepository(folder)
	}
	output, err := inCheckout(folder).pipe(ctx, "", "for-each-ref", "--sort=-committerdate", "--format=%(refname:lstrip=2)", "refs/heads")
	return strings.Fields(output), err
}

// StartOf returns the commit at the tip of a branch, or for "" the one that is checked out in a folder.
func StartOf(ctx context.Context, folder, branch string) (string, error) {
	if workTreeOf(Resolved(folder)) == "" {
		return "", fmt.Errorf("a worktree needs a git repository, and %s is in none", folder)
	}
	args, missing := []string{"rev-parse", "--verify", "--quiet", "HEAD"}, errors.New("a worktree needs a commit to start from, and the repository has none")
	if branch != "" {
		args, missing = []string{"show-ref", "--verify", "--hash", "refs/heads/" + branch}, fmt.Errorf("the repository has no branch %q", branch)
	}
	commit, err := inCheckout(folder).line(ctx, args...)
	if exitStatus(err) == 1 || err != nil && strings.Contains(err.Error(), "refs/heads/") {
		return "", missing
	}
	return commit, err
}

var plainWord = pattern.Lazy(`[a-z0-9]+`)

// branchName is the first words of a title, and a tag that makes it unique.
func branchName(title, tag string) string {
	const longest = 32
	name := ""
	for _, word := range plainWord().FindAllString(strings.ToLower(title), -1) {
		if len(name)+len(word) > longest {
			break
		}
		name += word + "-"
	}
	if name == "" {
		name = "agent-"
	}
	return name + tag
}

// Add makes a worktree of a folder's repository for a conversation, on a new branch. It runs no hook and
// no filter. Called again after a failure or a kill, it goes on where it was.
func (dir Worktrees) Add(ctx context.Context, folder string, conversation agent.Summary, order agent.WorktreeOrder) (*Worktree, error) {
	start, err := StartOf(ctx, folder, order.From)
	if err != nil {
		return nil, err
	}
	origin, tag := workTreeOf(Resolved(folder)), blobID([]byte(conversation.ID))[:6]
	w := &Worktree{Folder: filepath.Join(string(dir), filepath.Base(origin)+"-"+tag), Origin: origin, Chosen: folder, Branch: branchName(conversation.Title, tag)}
	if made := dir.Find(w.Folder); made != nil {
		return made, nil
	}
	if err := folders.MakePrivate(string(dir)); err != nil {
		return nil, err
	}
	if !isWorkTree(w.Folder) {
		if err := inCheckout(origin).run(ctx, "worktree", "add", "--quiet", "--no-checkout", "-b", w.Branch, w.Folder, start); err != nil {
			return nil, err
		}
	}
	g, err := withoutFilters(ctx, w.Folder) // a setting can apply to one branch or one worktree alone
	if err == nil {
		err = g.run(ctx, "reset", "--hard", "--quiet")
	}
	if err == nil {
		w.Start, err = g.line(ctx, "rev-parse", "HEAD") // an earlier try may have made the branch
	}
	if err == nil {
		err = w.copyFromOrigin(order.Copy)
	}
	if err != nil {
		return nil, err
	}
	return w, w.save()
}

// CheckPatterns refuses patterns of files to copy that are malformed, or lead out of the project.
func CheckPatterns(patterns []string) error {
	for _, pattern := range patterns {
		if _, err := filepath.Match(pattern, ""); err != nil || !filepath.IsLocal(pattern) {
			return fmt.Errorf("%q is not a pattern of files inside the project", pattern)
		}
	}
	return nil
}

// copyFromOrigin copies the files and folders that match, unless the worktree has them.
func (w *Worktree) copyFromOrigin(patterns []string) error {
	source, err := os.OpenRoot(w.Origin)
	if err != nil {
		return err
	}
	defer source.Close()
	target, err := os.OpenRoot(w.Folder)
	if err != nil {
		return err
	}
	defer target.Close()
	for _, pattern := range patterns {
		matches, _ := fs.Glob(source.FS(), filepath.ToSlash(filepath.Clean(pattern))) // CheckPatterns has passed it
		for _, match := range matches {
			if err := copyTree(source, target, match); err != nil {
				return fmt.Errorf("copy %s into the worktree: %w", nameOf(match), err)
			}
		}
	}
	return nil
}

func copyTree(source, target *os.Root, name string) error {
	info, err := source.Lstat(name)
	if err != nil || info.Name() == ".git" {
		return err
	}
	if info.IsDir() {
		entries, err := fs.ReadDir(source.FS(), name)
		for _, entry := range entries {
			err = errors.Join(err, copyTree(source, target, name+"/"+entry.Name()))
		}
		return err
	}
	if _, err := target.Lstat(name); err == nil || modeOf(info) == "" {
		return nil
	}
	if err := target.MkdirAll(filepath.Dir(name), 0o777); err != nil {
		return err
	}
	return copyFile(source, target, name, info)
}

func copyFile(source, target *os.Root, name string, info fs.FileInfo) error {
	if modeOf(info) == agent.SymbolicLink {
		link, err := source.Readlink(name)
		if err != nil {
			return err
		}
		return target.Symlink(link, name)
	}
	in, err := source.Open(name)
	if err != nil {
		return err
	}
	defer in.Close()
	out, err := target.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, info.Mode().Perm())
	if err != nil {
		return err
	}
	_, err = out.ReadFrom(in)
	return errors.Join(err, out.Close())
}

// NotePrepared is for the end of the set-up.
func (w *Worktree) NotePrepared(ctx context.Context) error {
	codes, err := status(ctx, w.Folder)
	if err != nil {
		return err
	}
	w.PreparedFolders = map[string]string{}
	for path, code := range codes {
		if code == ignored && strings.HasSuffix(path, "/") {
			w.PreparedFolders[path] = w.listingHash(path)
		}
	}
	return w.save()
}

// isAsPrepared reports whether a path is a folder that the set-up has left, and that nobody has changed since.
func (w *Worktree) isAsPrepared(path string) bool {
	hash := w.PreparedFolders[path]
	return hash != "" && hash == w.listingHash(path)
}

// listingHash changes with the name, size, time or mode of any file below a folder. It is empty if
// some cannot be listed.
func (w *Worktree) listingHash(path string) string {
	hash := sha256.New()
	err := filepath.WalkDir(filepath.Join(w.Folder, path), func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		info, err := entry.Info()
		if err == nil {
			fmt.Fprintf(hash, "%q %d %d %v\n", name, info.Size(), info.ModTime().UnixNano(), info.Mode())
		}
		return err
	})
	if err != nil {
		return ""
	}
	return hex.EncodeToString(hash.Sum(nil))
}
