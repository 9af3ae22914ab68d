package tools

import (
	"errors"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

func httpTransport(Server) (mcp.Transport, error) {
	return nil, errors.New("servers over HTTP are not supported yet")
}
