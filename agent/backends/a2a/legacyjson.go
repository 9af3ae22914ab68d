package a2a

import (
	"encoding/base64"
	"encoding/json"
	jsonv2 "encoding/json/v2"
	"strings"

	"github.com/a2aproject/a2a-go/v2/a2a"
)

// In JSON-RPC, the events of 0.3 differ from those of 1.0 only in their states, roles and parts.

type legacyPart struct {
	Kind string `json:"kind"`
	Text string `json:"text,omitempty"`
	File struct {
		Name     string `json:"name,omitempty"`
		MimeType string `json:"mimeType,omitempty"`
		URI      string `json:"uri,omitempty"`
		Bytes    string `json:"bytes"`
	} `json:"file,omitzero"`
	Data     any            `json:"data,omitempty"`
	Metadata map[string]any `json:"metadata,omitempty"`
}

// encodeRPC writes a call as a JSON-RPC request.
func encodeRPC(call legacyCall) ([]byte, error) {
	type object = map[string]any
	params := object{"id": call.task}
	if call.message != nil {
		message := struct {
			*a2a.Message
			Kind  string       `json:"kind"`
			Role  string       `json:"role"`
			Parts []legacyPart `json:"parts"`
		}{call.message.Message, "message", "user", toLegacyParts(call.message.Message.Parts)}
		params = object{"message": message, "configuration": object{"blocking": !call.message.Config.ReturnImmediately}}
	}
	return json.Marshal(object{"jsonrpc": "2.0", "id": a2a.NewMessageID(), "method": call.rpcMethod, "params": params})
}

func toLegacyParts(parts a2a.ContentParts) []legacyPart {
	old := make([]legacyPart, len(parts))
	for i, p := range parts {
		switch content := p.Content.(type) {
		case a2a.Text:
			old[i] = legacyPart{Kind: "text", Text: string(content)}
		case a2a.Data:
			old[i] = legacyPart{Kind: "data", Data: content.Value}
		case a2a.Raw:
			old[i].Kind = "file"
			old[i].File.Name, old[i].File.MimeType, old[i].File.Bytes = p.Filename, p.MediaType, base64.StdEncoding.EncodeToString(content)
		}
	}
	return old
}

// decodeResult reads the result of a JSON-RPC reply into a type of 1.0.
func decodeResult[E any](data []byte) (*E, error) {
	var reply struct{ Result E }
	err := jsonv2.Unmarshal(data, &reply, json.DefaultOptionsV1(), jsonv2.WithUnmarshalers(jsonv2.JoinUnmarshalers(
		jsonv2.UnmarshalFunc(decodeParts),
		jsonv2.UnmarshalFunc(func(name []byte, state *a2a.TaskState) error {
			*state = a2a.TaskStateFromString("TASK_STATE_" + constantName(name))
			return nil
		}),
		jsonv2.UnmarshalFunc(func(name []byte, role *a2a.MessageRole) error {
			*role = a2a.MessageRole("ROLE_" + constantName(name))
			return nil
		}))))
	return &reply.Result, err
}

// constantName turns the JSON string "input-required" into INPUT_REQUIRED.
func constantName(quoted []byte) string {
	return strings.ToUpper(strings.ReplaceAll(strings.Trim(string(quoted), `"`), "-", "_"))
}

func decodeParts(data []byte, parts *a2a.ContentParts) error {
	var old []legacyPart
	err := json.Unmarshal(data, &old)
	for _, p := range old {
		part := &a2a.Part{Content: a2a.Text(p.Text), Filename: p.File.Name, MediaType: p.File.MimeType, Metadata: p.Metadata}
		switch {
		case p.Kind == "data":
			part.Content = a2a.Data{Value: p.Data}
		case p.File.URI != "":
			part.Content = a2a.URL(p.File.URI)
		case p.Kind == "file":
			content, err := base64.StdEncoding.DecodeString(p.File.Bytes)
			if err != nil { // a text file may come as it is
				content = []byte(p.File.Bytes)
			}
			part.Content = a2a.Raw(content)
		}
		*parts = append(*parts, part)
	}
	return err
}
