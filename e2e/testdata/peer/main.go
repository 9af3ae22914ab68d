// Peer is the scripted ACP agent, for a system that cannot run a test's own program: Wine, or a
// bare Debian root. Given "mcp", it is an MCP server whose instructions are its other arguments.
package main

import (
	"context"
	"fmt"
	"log"
	"os"
	"slices"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"agentdesk/agent/backends/acp/acptest"
)

func main() {
	if i := slices.Index(os.Args, "mcp"); i >= 0 {
		server := mcp.NewServer(&mcp.Implementation{Name: "peer"}, &mcp.ServerOptions{Instructions: fmt.Sprintf("%q", os.Args[i+1:])})
		log.Fatal(server.Run(context.Background(), new(mcp.StdioTransport)))
	}
	acptest.Serve(acptest.Options{Folder: os.TempDir()})
}
