package interop

import (
	"context"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"agentdesk/agent"
	"agentdesk/agent/agenttest"
	"agentdesk/agent/mention"
	"agentdesk/agent/tools"
	"agentdesk/approvals"
	"agentdesk/interop/peers"
)

// A bench is a toolbox with one real server.
type bench struct {
	*agenttest.Client
	box *tools.Box

	mu      sync.Mutex
	outputs []string
}

func newBench(t *testing.T, name string, args ...string) *bench {
	peers.NeedNode(t, 26)
	environ, _ := peers.Environ(t)
	b := &bench{Client: agenttest.NewClient()}
	server := agent.ServerAccess{Name: name, Command: peers.Program(t, "mcp", "mcp-server-"+name), Args: args,
		Access: agent.Access{Env: []string{"GIVEN=to-this-server"}}}
	b.box = tools.New(tools.Options{Servers: []agent.ServerAccess{server}, Environ: append(environ, "OTHER_API_KEY=not-for-servers"), Client: b,
		Progress: func(c agent.ToolCall) {
			b.mu.Lock()
			defer b.mu.Unlock()
			b.outputs = append(b.outputs, c.Output)
		}})
	t.Cleanup(func() { b.box.Close() })
	return b
}

func (b *bench) reported(text string) bool {
	b.mu.Lock()
	defer b.mu.Unlock()
	return slices.Contains(b.outputs, text)
}

func (b *bench) start(ctx context.Context, name, args string) (wait func() (string, error)) {
	var result json.RawMessage
	done := make(chan error, 1)
	go func() {
		var err error
		result, err = b.box.Call(ctx, agent.ToolCall{ID: "call", Name: name, Args: []byte(args)})
		done <- err
	}()
	return func() (string, error) {
		err := <-done
		return string(result), err
	}
}

func (b *bench) answer(t *testing.T, d approvals.Decision) approvals.Request {
	t.Helper()
	ticket := b.Waiting(t, 1)[0]
	if err := b.Queue.Answer(ticket.Key, d); err != nil {
		t.Fatal(err)
	}
	return ticket.Request
}

func TestMCPEverything(t *testing.T) {
	b := newBench(t, "everything", "stdio")

	wait := b.start(t.Context(), "everything__get-sum", `{"a":1,"b":2}`)
	edited := approve()
	edited.Args = []byte(`{"a":40,"b":2}`)
	asked := b.answer(t, edited)
	if result, err := wait(); err != nil || !strings.Contains(result, "42") || asked.Tool != "mcp:everything/get-sum" {
		t.Errorf("the edited sum is %s, %v, after %s", result, err, show(asked))
	}
	if _, err := b.start(t.Context(), "everything__get-sum", `{"a":"one","b":2}`)(); err == nil || !strings.Contains(err.Error(), "do not fit") {
		t.Errorf("bad arguments gave %v", err)
	}

	wait = b.start(t.Context(), "everything__get-env", `{}`)
	b.answer(t, approve())
	if result, err := wait(); err != nil || !strings.Contains(result, "to-this-server") || strings.Contains(result, "not-for-servers") {
		t.Errorf("the server's environment is %s, %v", result, err)
	}

	ctx, stop := context.WithCancel(t.Context())
	defer stop()
	wait = b.start(ctx, "everything__trigger-long-running-operation", `{"duration":600,"steps":6000}`)
	b.answer(t, approve())
	agenttest.Eventually(t, "progress", func() bool { return b.reported("2 of 6000") })
	stop()
	if _, err := wait(); !errors.Is(err, context.Canceled) {
		t.Errorf("a stopped call gave %v", err)
	}
}

func TestMCPEverythingForm(t *testing.T) {
	b := newBench(t, "everything", "stdio")
	wait := b.start(t.Context(), "everything__trigger-elicitation-request", `{}`)
	b.answer(t, approve())
	fields, err := approvals.Fields(b.Waiting(t, 1)[0].Request.Schema)
	if err != nil || len(fields) != 13 || fields[0].Name != "name" || !fields[0].Required {
		t.Fatalf("the form is %s, %v", show(fields), err)
	}
	typed := map[string][]string{"name": {"Sample Name"}, "check": {"yes"}, "email": {"a@example.com"}, "homepage": {"https://example.com"}, "birthdate": {"2000-02-29"}}
	var inputs [][]string
	for _, f := range fields {
		input := slices.Concat(typed[f.Name], f.Default)
		if len(input) == 0 {
			t.Errorf("nothing fills the field %s", f.Name)
		}
		inputs = append(inputs, input)
	}
	d := approve()
	if d.Args, err = approvals.Fill(fields, inputs); err != nil {
		t.Fatal(err)
	}
	b.answer(t, d)
	if result, err := wait(); err != nil || !strings.Contains(result, "Sample Name") || !strings.Contains(result, "2000-02-29") {
		t.Errorf("the result is %s, %v", result, err)
	}
}

func TestMCPFilesystem(t *testing.T) {
	folder := t.TempDir()
	b, path := newBench(t, "filesystem", folder), filepath.Join(folder, "note")
	for _, step := range []struct {
		tool, args string
		d          approvals.Decision
		edit       approvals.Edit
		after      string
	}{
		{"write_file", `"content":"one\n"`, deny(), approvals.Edit{New: "one\n", Created: true}, ""},
		{"write_file", `"content":"one\n"`, approve(), approvals.Edit{New: "one\n", Created: true}, "one\n"},
		{"write_file", `"content":"two\n"`, deny(), approvals.Edit{Old: "one\n", New: "two\n"}, "one\n"},
		{"edit_file", `"edits":[{"oldText":"one","newText":"three"}]`, approve(), approvals.Edit{Old: "one\n", New: "three\n", Line: 1}, "three\n"},
	} {
		wait := b.start(t.Context(), "filesystem__"+step.tool, `{"path":`+show(path)+`,`+step.args+`}`)
		asked := b.answer(t, step.d)
		_, err := wait()
		now, _ := os.ReadFile(path)
		if step.edit.Path = path; (err == nil) != step.d.Approved || string(now) != step.after || !slices.Equal(asked.Edits, []approvals.Edit{step.edit}) {
			t.Errorf("%s %s, %s: the error is %v, the file holds %q and the request was %s", step.tool, step.args, step.d.Summary(), err, now, show(asked))
		}
	}
	wait := b.start(t.Context(), "filesystem__list_directory", `{"path":`+show(t.TempDir())+`}`)
	b.answer(t, approve())
	if _, err := wait(); err == nil || !strings.Contains(err.Error(), "Access denied") {
		t.Errorf("a folder that the server was not given: %v", err)
	}
}

func TestMCPEverythingAddresses(t *testing.T) {
	b := newBench(t, "everything", "stdio")
	wait := b.start(t.Context(), "everything__trigger-url-elicitation", `{"url":"https://example.com/pay","errorPath":true}`)
	var kinds []approvals.Kind
	for range 4 {
		kinds = append(kinds, b.answer(t, approve()).Kind)
	}
	want := []approvals.Kind{approvals.Approval, approvals.Address, approvals.Form, approvals.Address}
	if result, err := wait(); err != nil || !strings.Contains(result, "User completed") || !slices.Equal(kinds, want) {
		t.Errorf("after %v, the result is %s, %v", kinds, result, err)
	}
}

func TestMCPEverythingResourcesAndInstructions(t *testing.T) {
	b := newBench(t, "everything", "stdio")
	specs, err := b.box.List(t.Context())
	if system := tools.System("", specs); err != nil || !strings.Contains(system, "Everything Server") {
		t.Errorf("the instructions are %q, %v", system, err)
	}
	names := b.box.Resources(t.Context())
	if len(names) == 0 {
		t.Fatal("no resource is listed")
	}
	for _, name := range append(names, "everything:demo://resource/dynamic/blob/1") {
		files, err := b.box.ReadResource(t.Context(), mention.Resources("See @" + name + ".")[0], agent.Abilities{})
		if err != nil || len(files) != 1 || !files[0].IsText() || len(files[0].Data) == 0 {
			t.Errorf("%s gave %d files, %v", name, len(files), err)
		}
	}
}
