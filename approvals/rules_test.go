package approvals

import "testing"

func shell(command string) Request { return Request{Kind: Approval, Tool: "bash", Command: command} }

func call(tool, args string) Request { return Request{Kind: Approval, Tool: tool, Args: []byte(args)} }

func rule(t *testing.T, r Request, allow bool, scope Scope) Rule {
	t.Helper()
	made, err := NewRule("agent", Ticket{Conversation: "here", Request: r}, Decision{Approved: allow}, scope)
	if err != nil {
		t.Fatal(err)
	}
	return made
}

func TestRules(t *testing.T) {
	everywhere, anyArgs := Scope{AllConversations: true}, Scope{AnyArguments: true}
	write := call("write", `{}`)
	write.Edits = []Edit{{Path: "a", New: "one"}}
	otherWrite := write
	otherWrite.Edits = []Edit{{Path: "a", New: "two"}}
	readWithCommand := call("read", `{}`)
	readWithCommand.Command = "rm x"
	rules := []Rule{
		rule(t, shell("git status"), true, everywhere),
		rule(t, call("read", `{}`), true, anyArgs),
		rule(t, call("read", `{"path":"key"}`), false, everywhere),
		rule(t, call("pay", `{"cents":9007199254740992}`), true, everywhere),
		rule(t, write, true, everywhere),
	}
	for _, c := range []struct {
		name, agent, conversation string
		request                   Request
		want                      string
	}{
		{"the same command", "agent", "there", shell("git status"), "allow"},
		{"a second command", "agent", "here", shell("git status; rm -r x"), "ask"},
		{"a substitution", "agent", "here", shell("git status $(rm x)"), "ask"},
		{"another agent", "other", "here", shell("git status"), "ask"},
		{"any arguments", "agent", "here", call("read", `{"path":"x"}`), "allow"},
		{"another conversation", "agent", "there", call("read", `{"path":"x"}`), "ask"},
		{"a tool that now has a command", "agent", "here", readWithCommand, "ask"},
		{"deny beside allow", "agent", "here", call("read", `{ "path": "key" }`), "deny"},
		{"a number that rounds the same", "agent", "here", call("pay", `{"cents":9007199254740993}`), "ask"},
		{"a repeated key", "agent", "here", call("pay", `{"cents":1,"cents":9007199254740992}`), "ask"},
		{"another edit", "agent", "here", otherWrite, "ask"},
		{"the clipboard", "agent", "here", Request{Kind: Clipboard, Tool: "read"}, "ask"},
	} {
		got := "ask"
		if d, ok := Decide(rules, c.agent, c.conversation, c.request); ok {
			got = map[bool]string{true: "allow", false: "deny"}[d.Approved]
		}
		if got != c.want {
			t.Errorf("%s: %s, want %s", c.name, got, c.want)
		}
	}
}

func TestNoRuleIsWiderThanWhatWasSeen(t *testing.T) {
	for name, r := range map[string]Request{
		"a shell":          shell("ls"),
		"a generic method": {Kind: Approval, Tool: "approve_tool", Broad: true},
		"a file pick":      {Kind: File, Tool: "pick_file"},
		"a nameless tool":  {Kind: Approval},
	} {
		if _, err := NewRule("agent", Ticket{Request: r}, yes, Scope{AnyArguments: true}); err == nil {
			t.Errorf("%s was allowed for any arguments", name)
		}
	}
	if _, err := NewRule("agent", Ticket{Request: call("read", `{}`)}, Decision{Approved: true, Args: []byte(`{"a":1}`)}, Scope{}); err == nil {
		t.Error("the arguments that the person corrected were allowed")
	}
}

func TestVisible(t *testing.T) {
	const text, want = "a\u202eb\u200b\x1b[2J\r\x7f\u00a0 é\t中\n", "a⟦U+202E⟧b⟦U+200B⟧⟦U+001B⟧[2J⟦U+000D⟧⟦U+007F⟧⟦U+00A0⟧ é\t中\n"
	if got := Visible(text); got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestARuleOnAnEditHoldsWhenTheLinesAroundItChange(t *testing.T) {
	asked := func(neighbour string) Request {
		return Request{Kind: Approval, Tool: "edit", Fragments: []Edit{{Path: "a", Old: "x", New: "y"}},
			Edits: []Edit{{Path: "a", Line: 1, Old: neighbour + "\nx\n", New: neighbour + "\ny\n"}}}
	}
	if d, ruled := Decide([]Rule{rule(t, asked("before"), false, Scope{})}, "agent", "here", asked("after")); !ruled || d.Approved {
		t.Errorf("got %+v, %v", d, ruled)
	}
}
