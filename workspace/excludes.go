package workspace

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"time"

	"github.com/adrg/xdg"

	"agentdesk/agent"
)

// Excludes finds the top of the checkout that holds a folder, or "", and those of its ignore rules that
// are in no .gitignore, weakest first. It runs nothing from the folder.
func Excludes(folder string) (tree, rules string) {
	tree = workTreeOf(folder)
	if tree == "" {
		return "", ""
	}
	ctx, cancel := context.WithTimeout(context.Background(), 5*time.Second) // the settings may include a pipe
	defer cancel()
	named, _ := inert(tree).line(ctx, "config", "--includes", "--path", "core.excludesFile") // it is seldom set
	if named == "" || agent.OnOtherShare(named, tree) {
		named = usualGlobalIgnore()
	}
	return tree, excludesOf(tree, from(tree, named))
}

func usualGlobalIgnore() string {
	return filepath.Join(cmp.Or(os.Getenv("XDG_CONFIG_HOME"), filepath.Join(cmp.Or(os.Getenv("HOME"), xdg.Home), ".config")), "git", "ignore")
}

// excludesOf joins the rules of a core.excludesFile and of info/exclude, which all worktrees share.
func excludesOf(tree, excludesFile string) string {
	return smallFile(excludesFile) + "\n" + smallFile(filepath.Join(commonDirOf(tree), "info", "exclude"))
}
