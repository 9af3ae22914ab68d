package tools

import (
	"cmp"
	"context"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"hash/crc32"
	"net/http"
	"slices"
	"strings"
	"unicode"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"agentdesk/agent"
	"agentdesk/agent/document"
)

// maxPictures is how many pictures of one result are shown and sent.
const maxPictures = 8

// readResult turns the result of a call into text and pictures. The text names each picture in its place.
func readResult(ctx context.Context, callID string, result json.RawMessage) (text string, pictures []agent.File) {
	if json.Unmarshal(result, &text) == nil {
		return text, nil
	}
	var reply mcp.CallToolResult
	if ParseArguments(result)["content"] == nil || json.Unmarshal(result, &reply) != nil {
		return string(result), nil
	}
	for i, content := range reply.Content {
		data := pictureIn(content)
		if data == nil {
			continue
		}
		picture, err := fitted(ctx, data, len(pictures)+1)
		if err != nil {
			reply.Content[i] = &mcp.TextContent{Text: "[A picture is left out: " + err.Error() + "]"}
			continue
		}
		picture.Call = callID
		pictures = append(pictures, picture)
		reply.Content[i] = &mcp.TextContent{Text: "[" + picture.Name + "]"}
	}
	return resultText(&reply), pictures
}

func pictureIn(content mcp.Content) []byte {
	switch c := content.(type) {
	case *mcp.ImageContent:
		return c.Data
	case *mcp.EmbeddedResource:
		if c.Resource != nil && strings.HasPrefix(c.Resource.MIMEType, "image/") {
			return c.Resource.Blob
		}
	}
	return nil
}

// fitted makes the nth picture of a result into a file that models take. Its type comes from its content,
// since a model service refuses a picture whose type is misstated.
func fitted(ctx context.Context, data []byte, n int) (agent.File, error) {
	f := agent.File{Name: "picture", MediaType: http.DetectContentType(data), Data: data}
	if n > maxPictures {
		return f, fmt.Errorf("the limit for one result is %d", maxPictures)
	}
	if !f.IsImage() {
		return f, fmt.Errorf("its content is %s", f.BareType())
	}
	if f.MediaType == "image/png" {
		f.Data = withoutDamagedNotes(data)
	}
	turn, err := new(document.Converter).Turn(ctx, agent.Turn{Files: []agent.File{f}}, agent.Abilities{Images: true})
	if err != nil {
		return f, errors.New("it is damaged or too large")
	}
	f = turn.Files[0]
	f.Size = int64(len(f.Data))
	if n > 1 {
		f.Name += fmt.Sprint("-", n)
	}
	f.Name += "." + strings.TrimPrefix(f.MediaType, "image/")
	return f, nil
}

// withoutDamagedNotes drops the optional chunks of a PNG whose checksums are wrong. Browsers pass over those,
// so servers send them unnoticed, but Go's decoder then refuses the picture, here and in Ollama.
func withoutDamagedNotes(png []byte) []byte {
	const signature, framing = 8, 12 // a chunk's length, type and checksum take four bytes each
	kept, rest := slices.Clone(png[:signature]), png[signature:]
	for len(rest) >= framing {
		size := int64(binary.BigEndian.Uint32(rest)) + framing
		if size > int64(len(rest)) {
			break
		}
		chunk := rest[:size]
		optional := unicode.IsLower(rune(chunk[4]))
		if !optional || crc32.ChecksumIEEE(chunk[4:size-4]) == binary.BigEndian.Uint32(chunk[size-4:]) {
			kept = append(kept, chunk...)
		}
		rest = rest[size:]
	}
	return append(kept, rest...)
}

func resultText(r *mcp.CallToolResult) string {
	var lines []string
	for _, content := range r.Content {
		switch c := content.(type) {
		case *mcp.TextContent:
			lines = append(lines, c.Text)
		case *mcp.ImageContent:
			lines = append(lines, "["+c.MIMEType+"]")
		case *mcp.AudioContent:
			lines = append(lines, "["+c.MIMEType+"]")
		case *mcp.ResourceLink:
			lines = append(lines, c.URI)
		case *mcp.EmbeddedResource:
			if c.Resource != nil {
				lines = append(lines, cmp.Or(c.Resource.Text, c.Resource.URI))
			}
		}
	}
	if len(lines) == 0 && r.StructuredContent != nil {
		structured, _ := json.Marshal(r.StructuredContent) // it came from JSON
		return string(structured)
	}
	return strings.Join(lines, "\n")
}
