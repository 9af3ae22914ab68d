//go:build linux

package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"agentdesk/agent/backends/socket/sockettest"
	"agentdesk/gui/access"
	"agentdesk/interop/peers"
)

// callThroughTheDialog opens the window on an agent that makes one call of a real MCP server's
// tool. reply is nil until the agent has had one.
func (u *user) callThroughTheDialog(server, argument, tool string, params map[string]string) (w *window, reply func() *sockettest.Reply) {
	peers.NeedNode(u.t, 20)
	program := peers.Program(u.t, "mcp", "mcp-server-"+server)
	var heard atomic.Pointer[sockettest.Reply]
	caller := sockettest.Start(u.t, sockettest.Options{Agent: func(run *sockettest.Run) {
		heard.Store(new(run.Call(server+"__"+tool, params).Wait()))
	}})
	u.write(".config/agentdesk/settings.toml", fmt.Sprintf(`
agents = [{name = "Caller", address = %q, servers = [%[2]q]}]
mcp_servers = [{name = %[2]q, command = %q, args = [%q]}]
`, caller.Address(), server, program, argument))
	w = u.launch()
	w.send("Go ahead")
	return w, heard.Load
}

func TestMCPWriteShowsItsDiffBeforeItHappens(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	path := u.write("notes/list.txt", "apples\n")
	w, reply := u.callThroughTheDialog("filesystem", filepath.Dir(path), "write_file", map[string]string{"path": path, "content": "marmalade\n"})
	w.see("apples")
	w.see("marmalade")
	if before, _ := os.ReadFile(path); string(before) != "apples\n" {
		t.Fatalf("before the approval, the file holds %q", before)
	}
	w.approve("marmalade")
	await(t, "the reply", func() bool { return reply() != nil })
	if after, _ := os.ReadFile(path); string(after) != "marmalade\n" {
		t.Errorf("the file holds %q, and the agent heard %+v", after, reply())
	}
}

func TestMCPFormOfThirteenFields(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	w, reply := u.callThroughTheDialog("everything", "stdio", "trigger-elicitation-request", map[string]string{})
	w.approve("trigger-elicitation-request")
	w.see("Decline")
	w.clickOn(access.Button, "Send")
	w.see("is required")
	if reply() != nil {
		t.Fatalf("a form that lacks a required field was sent: %+v", reply())
	}
	w.fill("*", "Sample Name")
	w.clickOn(access.Button, "Send")
	await(t, "the reply", func() bool { return reply() != nil })
	if result := string(reply().Result); !strings.Contains(result, "Sample Name") {
		t.Errorf("the agent heard %s %s", result, reply().Error)
	}
}
