package workspace_test

import (
	"cmp"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"agentdesk/agent"
	"agentdesk/workspace"
)

func TestFoldersFallIntoTheProjectsThatGitMakes(t *testing.T) {
	if _, err := exec.LookPath("git"); err != nil {
		t.Skip("git is not installed")
	}
	root, err := filepath.EvalSymlinks(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	in := func(path string) string { return filepath.Join(root, path) }
	for _, args := range [][]string{
		{"init", "-b", "main", "shop"},
		{"-C", "shop", "-c", "user.name=a", "-c", "user.email=a@example.com", "commit", "--allow-empty", "-m", "first"},
		{"-C", "shop", "worktree", "add", "-b", "fix/tax", "../tax"},
		{"clone", "--bare", "shop", "bare.git"},
		{"-C", "bare.git", "worktree", "add", "../checkout", "main"},
		{"init", "-b", "inner", "--separate-git-dir", "elsewhere", "shop/module"},
	} {
		git := exec.Command("git", args...)
		git.Dir, git.Env = root, []string{"HOME=" + root, "GIT_CONFIG_NOSYSTEM=1"}
		if out, err := git.CombinedOutput(); err != nil {
			t.Fatalf("git %v: %v\n%s", args, err, out)
		}
	}
	for path, content := range map[string]string{
		"shop/cart/cart.go":  "",
		"plain/notes":        "",
		"claims/.git":        "gitdir: " + in("shop/.git/worktrees/tax"),
		"broken/.git":        "nonsense",
		"detached/.git/HEAD": "0123456789abcdef0123456789abcdef01234567\n",
	} {
		if err := os.MkdirAll(filepath.Dir(in(path)), 0o700); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(in(path), []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	for folder, want := range map[string]agent.Checkout{
		"shop":         {Project: in("shop"), Branch: "main"},
		"shop/cart":    {Project: in("shop"), Branch: "main"},
		"shop/deleted": {Project: in("shop"), Branch: "main", Gone: true},
		"shop/module":  {Project: in("shop/module"), Branch: "inner"},
		"tax":          {Project: in("shop"), Tree: in("tax"), Branch: "fix/tax"},
		"checkout":     {Project: in("bare.git"), Tree: in("checkout"), Branch: "main"},
		"claims":       {Project: in("claims"), Branch: "fix/tax"},
		"detached":     {Project: in("detached"), Branch: "0123456"},
		"broken":       {Project: in("broken")},
		"plain":        {Project: in("plain")},
		"moved":        {Project: in("moved"), Gone: true},
	} {
		want.Tree = cmp.Or(want.Tree, want.Project)
		if got := workspace.Locate(in(folder)); got != want {
			t.Errorf("%s is at %+v, not %+v", folder, got, want)
		}
	}
	if got := workspace.Locate(""); got != (agent.Checkout{}) {
		t.Errorf("no folder is at %+v", got)
	}
}
