package tools_test

import (
	"os"
	"path/filepath"
	"slices"
	"testing"

	"agentdesk/agent"
	"agentdesk/agent/tools"
	"agentdesk/approvals"
)

func TestPlace(t *testing.T) {
	type edits = []approvals.Edit
	const file = "1\n2\n3\n4\nfive\n6\nx\nx\n"
	for name, test := range map[string]struct {
		placement   tools.Placement
		given, want edits // a nil want is one that stays as given
	}{
		"before it is made": {given: edits{{Old: "ive", New: "our"}},
			want: edits{{Line: 2, Old: "2\n3\n4\nfive\n6\nx\nx\n", New: "2\n3\n4\nfour\n6\nx\nx\n"}}},
		"after it is made": {tools.Placement{Stage: tools.Made}, edits{{Old: "5", New: "five"}},
			edits{{Line: 2, Old: "2\n3\n4\n5\n6\nx\nx\n", New: "2\n3\n4\nfive\n6\nx\nx\n"}}},
		"an insertion that is in already": {tools.Placement{Stage: tools.Underway}, edits{{Old: "1\n", New: "1\n2\n"}},
			edits{{Line: 1, Old: "1\n3\n4\nfive\n", New: "1\n2\n3\n4\nfive\n"}}},
		"two in one file": {given: edits{{Old: "1\n", New: ""}, {Old: "2", New: "two"}},
			want: edits{{Line: 1, Old: "1\n2\n3\n4\nfive\n", New: "two\n3\n4\nfive\n"}}},
		"everywhere": {tools.Placement{All: true}, edits{{Old: "x", New: "y"}},
			edits{{Line: 4, Old: "4\nfive\n6\nx\nx\n", New: "4\nfive\n6\ny\ny\n"}}},
		"found twice":                     {given: edits{{Old: "x", New: "y"}}},
		"a proposal that only looks made": {given: edits{{Old: "5", New: "five"}}},
		"a write over a file":             {given: edits{{New: "new", Created: true}}, want: edits{{Old: file, New: "new"}}},
		"a new file":                      {given: edits{{Path: "other", New: "new"}}, want: edits{{Path: "other", New: "new", Created: true}}},
	} {
		t.Run(name, func(t *testing.T) {
			test.placement.Folder = t.TempDir()
			if err := os.WriteFile(filepath.Join(test.placement.Folder, "file"), []byte(file), 0o600); err != nil {
				t.Fatal(err)
			}
			for _, list := range []edits{test.given, test.want} {
				for i := range list {
					if list[i].Path == "" {
						list[i].Path = "file"
					}
				}
			}
			got, placed := test.placement.Place(test.given)
			if placed != (test.want != nil) || placed && !slices.Equal(got, test.want) || !placed && !slices.Equal(got, test.given) {
				t.Errorf("Place = %+v, %v", got, placed)
			}
		})
	}
}

func TestPlacingReadsNoSecretsAndNothingOutsideTheFolder(t *testing.T) {
	folder := t.TempDir()
	for _, path := range []string{filepath.Join(folder, ".env.local"), filepath.Join(t.TempDir(), "credentials")} {
		if err := os.WriteFile(path, []byte("key=secret\n"), 0o600); err != nil {
			t.Fatal(err)
		}
		given := []approvals.Edit{{Path: path, New: "x"}}
		if got, _ := (tools.Placement{Folder: folder}).Place(given); !slices.Equal(got, given) {
			t.Errorf("Place = %+v", got)
		}
	}
}

func TestDescribe(t *testing.T) {
	for _, test := range []struct {
		name, args string
		kind       agent.CallKind
		subject    string
	}{
		{"shell", `{"command":"make"}`, agent.CommandCall, "make"},
		{"fs__read_text_file", `{"path":"a"}`, agent.ReadCall, "a"},
		{"searchFiles", `{"path":"src","pattern":"todo"}`, agent.SearchCall, "todo"},
		{"write_file", `{"path":"a","content":"x"}`, agent.EditCall, "a"},
		{"editor", `{"command":"str_replace","path":"a","old_str":"x","new_str":"y"}`, agent.EditCall, "a"},
		{"fetch", `{"url":"https://example.com"}`, agent.FetchCall, "https://example.com"},
		{"delete_thread", `{"path":"a"}`, "", "a"},
	} {
		if got := tools.Describe(agent.ToolCall{Name: test.name, Args: []byte(test.args)}); got.Kind != test.kind || got.Subject != test.subject {
			t.Errorf("%s is described as %q of %q", test.name, got.Kind, got.Subject)
		}
	}
}

func TestAListOfEditsLeadsToItsFirstFile(t *testing.T) {
	call := tools.Describe(agent.ToolCall{Name: "edit", Args: []byte(`{"edits":[{"path":"a","oldText":"x","newText":"y"}]}`)})
	if got := call.Place().Path; got != "a" {
		t.Errorf("its place is %q", got)
	}
}
