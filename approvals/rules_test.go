package approvals

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// project makes a home folder with a project, and a link that leads out of that.
func project(t testing.TB) Origin {
	home, err := filepath.EvalSymlinks(t.TempDir())
	must(t, err)
	shop := filepath.Join(home, "shop")
	for _, folder := range []string{"shop/cart/deep", "shop/.git", "shop/config", "notes/old", "data"} {
		must(t, os.MkdirAll(filepath.Join(home, folder), 0o700))
	}
	for link, target := range map[string]string{"out": "../notes/old", "dangling": "../new", "loop": "loop", "inner": "cart/deep", "hooks": ".git", ".claude": "config"} {
		must(t, os.Symlink(target, filepath.Join(shop, link)))
	}
	return Origin{Agent: "agent", AgentName: "Agent", Conversation: "here", Folder: shop, Tree: shop, Project: shop,
		Home: home, Own: []string{filepath.Join(home, "data")}}
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// command is a request to run a line here, with more arguments as JSON members.
func command(line string, more ...string) Request {
	quoted, _ := json.Marshal(line)
	args := "{" + strings.Join(append([]string{`"command":` + string(quoted)}, more...), ",") + "}"
	return Request{Kind: Approval, Tool: "Bash", Title: line, Command: line, Args: []byte(args), Effect: Effect{Local: true}}
}

func tool(name, args string) Request { return Request{Kind: Approval, Tool: name, Args: []byte(args)} }

func local(e Effect) Request {
	e.Local = true
	return Request{Kind: Approval, Tool: "tool", Effect: e}
}

func prefix(allow bool, words string) Rule {
	return Rule{Allow: allow, Kind: CommandRule, Words: strings.Fields(words)}
}

func verdict(rules []Rule, from Origin, r Request) string {
	d, ruled := Examine(r, from).Decide(rules)
	switch {
	case !ruled:
		return "ask"
	case d.Approved:
		return "allow"
	}
	return "deny"
}

func expect(t *testing.T, want string, rules []Rule, from Origin, requests ...Request) {
	t.Helper()
	for _, r := range requests {
		if got := verdict(rules, from, r); got != want {
			t.Errorf("%s, want %s: %.100s %+v", got, want, r.Args, r.Effect)
		}
	}
}

func ticket(from Origin, r Request) Ticket {
	return Ticket{Request: r, Origin: from, Advice: new(Examine(r, from).Advise(nil))}
}

// offered makes an allowing rule of a request's offer, counted from the narrowest.
func offered(t *testing.T, from Origin, r Request, offer int, reach Reach) Rule {
	t.Helper()
	rule, err := NewRule(ticket(from, r), yes, Scope{Examine(r, from).Advise(nil).Parts[0].Offers[offer].Match, reach})
	must(t, err)
	return rule
}

func TestRulesOnCommands(t *testing.T) {
	from := project(t)
	rules := []Rule{prefix(true, "go test"), prefix(true, "git"), prefix(false, "git push"), prefix(true, "tail"), prefix(true, "find"),
		prefix(true, "printf"), prefix(true, "test"), prefix(true, "timeout 60 go test"), prefix(true, "env"), prefix(true, "sh"), prefix(false, "rm -r"),
		prefix(true, "timeout -s KILL"), prefix(false, "git clean -fd")}
	for want, lines := range map[string][]string{
		"allow": {"go test", "go test ./x -run A", `'go' "te"st`, "go test 2>&1 | tail -5", "go test >/dev/null 2>/dev/null", "go test &>/dev/null",
			"(go test; git status) && { git log || tail x; }", "go test \\\n  ./x # why", "! go test", "tail < x", `go test -run 'A$|B*' "x$"`,
			"cd cart && go test", "cd " + from.Tree + "/cart; cd deep; go test", "cd inner && go test", "git stash push", "git clean -nd", "git commit -m push",
			"git show HEAD~1 HEAD@{1}", "timeout 60 go test ./x", "find . -name '*.go'", `git commit -m "then git push"`},
		"ask": {"go", "go testing", "go vet", "go test && go vet", "go test | sh", "go test $(git log)", "go test `rm x`", "go test <(git log)", "go test $X", `go test "$X"`,
			"go test *", "go test {a,b}", "go test ~/x", "go test $'x'", "go test > out.txt", "go test >> x", "go test 2>x", "go test >&x", "go test <>x", "go test &>x",
			"go test &>/dev/null rm x", "{ go test; } > x", "go test {fd}>/dev/null", "tail </dev/tcp/x/1", "A=b go test", "A=b; go test", "export A=b; go test",
			"printf -v PATH x; go test", "test -v 'a[$(rm x)]'", "go() { git log; }; go test", "./go test", "/usr/bin/go test", "go test &", "for x in a; do go test; done",
			"cd .. && go test", "cd / && go test", "cd; go test", "cd - && go test", "cd out && go test", "cd out/.. && go test", "cd missing; go test", "cd loop; go test",
			"cd cart; cd ../..; go test", "pushd /; go test", "cd cart", "go test '", "go test\r#; rm x", "go test \"$\\\n(rm x)\"", "go test # \\\nrm x",
			"env rm x", "env", "sh -c 'rm x'", "timeout 60 rm x", "timeout -s KILL 5 rm x", "find . -delete", "find . -exec rm {} +", "tail <<E\nx\nE", "git pus?", "# only words",
			"go test " + strings.Repeat("x", 32<<10), strings.Repeat("( ", 20) + "go test" + strings.Repeat(" )", 20), strings.Repeat("go test;", 101)},
		"deny": {"git push", "true; git push", "go test && git push origin", "go test | git push", "echo $(git push)", "echo `git push`", "A=$(git push)", "cat <(git push)",
			"/usr/bin/git push", `"g"it pu\sh`, "git -C . push", "git --no-pager push", "sudo -u x git push", "env A=b git push", "A=b git push", "sh -c 'true; git push'",
			`bash -lc "sudo sh -c 'git push'"`, "eval git push", "xargs git push", "command git push", "time git push", "nohup git push &", "f() { git push; }",
			"if true; then git push; fi", "git push $X > out", "find . -exec git push ';'", "sh <<E\ngit push\nE", "cat <<E\n$(git push)\nE", "rm x -r", "rm -fr x", "git clean -d -xf", "gtimeout 5 git push", "env -S 'git push'"},
	} {
		for _, line := range lines {
			expect(t, want, rules, from, command(line))
		}
	}
}

func TestTheOtherArgumentsOfACommandCount(t *testing.T) {
	from, rules := project(t), []Rule{prefix(true, "go test")}
	with := func(members ...string) Request { return command("go test", members...) }
	foreign, elsewhere := with(), with()
	foreign.Tool, elsewhere.Effect.Folder = "PowerShell", ".."
	expect(t, "allow", rules, from, with(`"description":"x"`, `"timeout":5`), with(`"workdir":"cart"`), with(fmt.Sprintf(`"cwd":%q`, from.Tree)),
		with(`"dangerouslyDisableSandbox":false`, `"env":{}`))
	expect(t, "ask", rules, from, with(`"workdir":".."`), with(`"cwd":"out"`), with(`"cwd":"~"`), with(`"cwd":["/"]`), with(`"env":{"PATH":"x"}`),
		with(`"dangerouslyDisableSandbox":true`), with(`"command":"rm x"`), with(`"cmd":"rm x"`), with(`"args":["x"]`), with(`"shell":"fish"`), foreign, elsewhere)
	expect(t, "allow", []Rule{offered(t, from, foreign, 0, InProject)}, from, foreign)
}

func TestWhereAndForWhomARuleHolds(t *testing.T) {
	from := project(t)
	another, elsewhere := from, from
	another.Agent, another.Conversation = "another", "there"
	elsewhere.Conversation, elsewhere.Project = "there", from.Home
	here, remote, server := command("go test"), command("go test"), command("go test")
	remote.Effect, server.Effect = Effect{}, Effect{Server: "ci\n1"}
	rule := func(r Request, reach Reach) []Rule { return []Rule{offered(t, from, r, 1, reach)} }

	expect(t, "allow", rule(here, InProject), another, here)
	expect(t, "ask", rule(here, InProject), elsewhere, here)
	expect(t, "ask", rule(here, InConversation), another, here)
	expect(t, "allow", rule(here, Everywhere), elsewhere, here)
	expect(t, "ask", rule(here, Everywhere), from, remote, server)
	expect(t, "allow", rule(remote, Everywhere), from, remote)
	expect(t, "ask", rule(remote, Everywhere), another, remote)
	expect(t, "ask", rule(remote, Everywhere), from, server)
	expect(t, "allow", rule(server, Everywhere), another, server)
	expect(t, "ask", rule(server, Everywhere), from, here, remote)
	moved := server
	moved.Effect.Server = "ci\n2"
	expect(t, "ask", append(rule(server, Everywhere), offered(t, from, server, 0, Everywhere)), from, moved)
	expect(t, "deny", []Rule{prefix(false, "go")}, from, here, remote, server)
	expect(t, "ask", []Rule{{Allow: true, Off: true, Kind: CommandRule, Words: []string{"go"}}}, from, here)
}

func TestAnExactRuleIgnoresOnlyWhatDescribes(t *testing.T) {
	from := project(t)
	seen, issue := command("node test.js > log", `"description":"Run it"`), tool("create_issue", `{"description":"one","cents":9007199254740992}`)
	rules := []Rule{offered(t, from, seen, 0, InProject), offered(t, from, issue, 0, Everywhere)}
	again := command(seen.Command, `"description":"Once more"`, fmt.Sprintf(`"cwd":%q`, from.Folder))
	again.Title, again.Tool = "Another title", "shell"
	expect(t, "allow", rules, from, again, issue)
	expect(t, "ask", rules, from, command("node test.js > other"), command(seen.Command, `"cwd":"/"`), command(seen.Command, `"dangerouslyDisableSandbox":true`),
		tool("create_issue", `{"description":"two","cents":9007199254740992}`), tool("create_issue", `{"description":"one","cents":9007199254740993}`))
	expect(t, "deny", append(rules, prefix(false, "node")), from, again)
}

func TestRulesOfFormat1KeepTheirReach(t *testing.T) {
	from := project(t)
	var rules []Rule
	must(t, json.Unmarshal([]byte(`[{"id":1,"allow":true,"agent":"agent","tool":"Bash","exact":"ba2cffb812e22e5c8a4fc4e8dcef5e4c86b5e8bd2395d025587aadfe8567af61"},
		{"id":2,"allow":true,"agent":"agent","conversation":"here","tool":"read"}]`), &rules))
	readWithCommand := tool("read", `{}`)
	readWithCommand.Command = "rm x"
	expect(t, "allow", rules, from, command("git status", `"description":"Look"`), tool("read", `{"path":"x"}`))
	expect(t, "ask", rules, from, command("git status", `"description":"Look again"`), command("git status -s"), readWithCommand, Request{Kind: Clipboard, Tool: "read"})
	from.Agent = "another"
	expect(t, "ask", rules, from, command("git status", `"description":"Look"`), tool("read", `{}`))
}

func TestRulesOnEdits(t *testing.T) {
	from, rules := project(t), []Rule{{Allow: true, Conversation: "here", Kind: EditRule}}
	write := func(paths ...string) Request { return local(Effect{Writes: paths}) }
	expect(t, "allow", rules, from, write("a.go", from.Tree+"/cart/new/b.go"), write("inner/x"), write(".gitignore"))
	for _, path := range []string{"../x", from.Tree + "2/x", "out/x", "out/../x", "dangling", "loop", "~/x", ".git/config", ".GIT/config", "cart/.git", "hooks/config",
		".claude/settings.json", "config/settings.json", "cart/.mcp.json", "opencode.json", ".g\u200cit/config", "file:///etc/x"} {
		expect(t, "ask", rules, from, write("a.go", path))
	}
	expect(t, "ask", rules, from, Request{Kind: Approval, Tool: "edit", Effect: Effect{Writes: []string{"a.go"}}})

	worktree := from
	worktree.Tree = filepath.Join(from.Own[0], "worktrees", "one")
	worktree.Folder = worktree.Tree
	expect(t, "allow", rules, worktree, write("a.go"))
	expect(t, "ask", rules, worktree, write("../two/a.go"), write(from.Tree+"/a.go"))

	holdsOurs, home := from, from
	holdsOurs.Own = []string{filepath.Join(from.Tree, "cart")}
	expect(t, "ask", rules, holdsOurs, write("cart/settings.toml"))
	home.Folder, home.Tree, home.Project = from.Home, from.Home, from.Home
	expect(t, "ask", rules, home, write("notes/x"))
	if proposed := Examine(write("notes/x"), home).Advise(nil).Parts[0].Proposal(); proposed.Kind != ExactRule {
		t.Errorf("in the home folder, the proposal is %s", proposed)
	}
}

func TestRulesOnReadingAndFetching(t *testing.T) {
	from := project(t)
	read := func(path string) Request { return local(Effect{Reads: []string{path}}) }
	fetch := func(address string) Request { return local(Effect{Fetches: address}) }
	rules := []Rule{offered(t, from, read("../notes/old/a"), 1, InProject), offered(t, from, fetch("https://go.dev/doc"), 1, InProject)}
	expect(t, "allow", rules, from, read(from.Home+"/notes/old/deep/b"), read("out/b"), fetch("http://GO.dev/x?y"))
	expect(t, "ask", rules, from, read("../notes/a"), read("../notes/old/../a"), read("../notes/older"), local(Effect{Writes: []string{"out/b"}}),
		fetch("https://go.dev.example/"), fetch("https://go.dev@example/"), fetch("https://x.go.dev/"), fetch("https://go.dev:8080/"), fetch("file://go.dev/x"))
	expect(t, "deny", []Rule{{Kind: ReadRule, Folder: from.Home + "/notes/old"}}, from, read("out/b"), read("../notes"), read("~/notes/old/a"),
		local(Effect{Reads: []string{"out"}, Unsure: true}))
	expect(t, "ask", rules, from, local(Effect{Reads: []string{"out"}, Unsure: true}))
	expect(t, "deny", []Rule{{Kind: FetchRule, Host: "go.dev"}}, from, fetch("https://GO.dev.:443/"), fetch("https://u@go.dev/"))
	if offers := fmt.Sprint(Examine(read("../notes/old/a"), from).Advise(nil).Parts[0].Offers[1:]); offers != fmt.Sprintf("[reading in %s/notes/old reading in %[1]s/notes any use of tool]", from.Home) {
		t.Errorf("the offers are %s", offers)
	}
}

func TestWhatIsProposed(t *testing.T) {
	from, rules := project(t), []Rule{prefix(true, "go test")}
	for line, want := range map[string]string{
		"go test ./... && go vet ./... && go vet x": "[go vet …]", "npm run build -- -w": "[npm run build …]", "grep -rn x . | head": "[grep … head …]",
		"pytest -x tests": "[pytest …]", "timeout 60 cargo check": "[timeout 60 cargo check …]", "cd cart && make lint": "[make lint …]",
	} {
		var matches []Match
		for _, scope := range Examine(command(line), from).Advise(rules).Proposal(true) {
			matches = append(matches, scope.Match)
		}
		if got := fmt.Sprint(matches); got != want {
			t.Errorf("for %s: %s, want %s", line, got, want)
		}
	}
	for _, line := range []string{"bash x.sh", "sh -c ls", "python3.12 x.py", "node x.js", "uv run python", "rm x", "git clean -f", "git branch -D x", "docker image rm x",
		"sudo ls", "timeout -s KILL 60 go vet", "env -i rm x", "git -C x status", "./run", "ls > x", "ls && rm x", "ls '"} {
		if proposal := Examine(command(line), from).Advise(rules).Proposal(true); len(proposal) != 1 || proposal[0].Match.Kind != ExactRule {
			t.Errorf("for %s: %v", line, proposal)
		}
	}
	if parts := Examine(command("go test && go vet"), from).Advise(rules).Parts; parts[0].AllowedBy != "everywhere" || parts[1].AllowedBy != "" {
		t.Errorf("the parts are %+v", parts)
	}
}

func TestNoRuleIsWiderThanWhatWasOffered(t *testing.T) {
	from := project(t)
	for name, c := range map[string]struct {
		Request Request
		Match   Match
	}{
		"a shell":          {command("ls"), Match{Tool: "Bash"}},
		"another command":  {command("ls"), Match{Kind: CommandRule, Words: []string{"rm"}}},
		"an interpreter":   {command("node x"), Match{Kind: CommandRule, Words: []string{"node"}}},
		"a generic method": {Request{Kind: Approval, Tool: "approve_tool", Broad: true}, Match{Tool: "approve_tool"}},
		"a file pick":      {Request{Kind: File, Tool: "pick_file"}, Match{Tool: "pick_file"}},
		"a nameless tool":  {Request{Kind: Approval}, Match{}},
	} {
		if _, err := NewRule(ticket(from, c.Request), yes, Scope{c.Match, InConversation}); err == nil {
			t.Errorf("%s was allowed", name)
		}
	}
	if _, err := NewRule(ticket(from, tool("read", `{}`)), Decision{Approved: true, Args: []byte(`{"a":1}`)}, Scope{Match{Tool: "read"}, Everywhere}); err == nil {
		t.Error("the arguments that the person corrected were allowed")
	}
}

func TestATypedRuleThatCouldNotWorkIsRefused(t *testing.T) {
	from := project(t)
	check := func(kind RuleKind, typed string) error {
		m, err := ParseMatch(kind, typed)
		if err != nil {
			return err
		}
		return Rule{Allow: true, Match: m}.Check(from.Machine)
	}
	for typed, cause := range map[string]string{"": "name a command", "go test *": "wildcards", "a | b": "one command", "a; b": "one command", "a > b": "one command", "A=b c": "one command",
		"a &": "one command", "'a": "one command", "sudo": "any command", "./run": "by its path", "cd": "needs no rule"} {
		if err := check(CommandRule, typed); err == nil || !strings.Contains(err.Error(), cause) {
			t.Errorf("%q: %v", typed, err)
		}
	}
	if check(ReadRule, from.Home) == nil || check(ReadRule, "/") == nil || check(ReadRule, "notes") == nil || check(FetchRule, "*.go.dev") == nil || check(EditRule, "") == nil {
		t.Error("a rule that is too wide was taken")
	}
	must(t, check(CommandRule, ` git commit -m 'a b' `))
	must(t, check(FetchRule, "localhost:8080"))
}

func TestVisible(t *testing.T) {
	const text, want = "a\u202eb\u200b\x1b[2J\r\x7f\u00a0 é\t中\n", "a⟦U+202E⟧b⟦U+200B⟧⟦U+001B⟧[2J⟦U+000D⟧⟦U+007F⟧⟦U+00A0⟧ é\t中\n"
	if got := Visible(text); got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestARuleOnAnEditHoldsWhenTheLinesAroundItChange(t *testing.T) {
	from := project(t)
	asked := func(neighbour, replacement string) Request {
		return Request{Kind: Approval, Tool: "edit", Fragments: []Edit{{Path: "a", Old: "x", New: replacement}},
			Edits: []Edit{{Path: "a", Line: 1, Old: neighbour + "\nx\n", New: neighbour + "\n" + replacement + "\n"}}}
	}
	rules := []Rule{offered(t, from, asked("before", "y"), 0, InConversation)}
	expect(t, "allow", rules, from, asked("after", "y"))
	expect(t, "ask", rules, from, asked("before", "z"))
}

func BenchmarkDecideAmong1000Rules(b *testing.B) {
	from := project(b)
	var rules []Rule
	for i := range 997 {
		rules = append(rules, prefix(i%2 == 0, fmt.Sprint("git step", i)))
	}
	rules = append(rules, prefix(true, "git status"), prefix(true, "tail"), Rule{Allow: true, Project: from.Project, Kind: EditRule})
	for name, r := range map[string]Request{"command": command("cd cart && git status -s 2>&1 | tail -5 && git status"), "edit": local(Effect{Writes: []string{"cart/a.go"}})} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				if d, _ := Examine(r, from).Decide(rules); !d.Approved {
					b.Fatal("it was not allowed")
				}
			}
		})
	}
}
