package tools

import (
	"context"
	"encoding/json"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// An orderKeeper copies each form's schema into the request's metadata as a string,
// because the SDK decodes schemas into maps and so loses the order of the fields. It cannot
// wrap the SDK's HTTP transport, which relies on unexported methods.
type orderKeeper struct{ mcp.Transport }

const schemaAsWritten = "agentdesk/schema"

func (t orderKeeper) Connect(ctx context.Context) (mcp.Connection, error) {
	conn, err := t.Transport.Connect(ctx)
	return orderedConn{conn}, err
}

type orderedConn struct{ mcp.Connection }

func (c orderedConn) Read(ctx context.Context) (jsonrpc.Message, error) {
	message, err := c.Connection.Read(ctx)
	switch m := message.(type) {
	case *jsonrpc.Request:
		m.Params = keepOrder(m.Method, m.Params)
	case *jsonrpc.Response: // newer servers ask in a call's result
		if result := ParseArguments(m.Result); result["inputRequests"] != nil {
			var questions map[string]struct {
				Method string          `json:"method"`
				Params json.RawMessage `json:"params,omitempty"`
			}
			_ = json.Unmarshal(result["inputRequests"], &questions)
			for id, q := range questions {
				q.Params = keepOrder(q.Method, q.Params)
				questions[id] = q
			}
			result["inputRequests"], _ = json.Marshal(questions)
			m.Result, _ = json.Marshal(result)
		}
	}
	return message, err
}

func keepOrder(method string, params json.RawMessage) json.RawMessage {
	if fields := ParseArguments(params); method == "elicitation/create" && fields != nil {
		fields["_meta"], _ = json.Marshal(map[string]string{schemaAsWritten: string(fields["requestedSchema"])})
		params, _ = json.Marshal(fields)
	}
	return params
}
