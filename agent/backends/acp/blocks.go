package acp

import (
	"cmp"
	"encoding/base64"
	"net/url"
	"slices"
	"strings"

	sdk "github.com/coder/acp-go-sdk"

	"agentdesk/agent"
)

// blocksOf words a prompt and its files. Every agent takes text, and links to files.
func blocksOf(turn agent.Turn, takes sdk.PromptCapabilities) (blocks []sdk.ContentBlock, err error) {
	if turn.Prompt != "" {
		blocks = append(blocks, sdk.TextBlock(turn.Prompt))
	}
	for _, f := range turn.Files {
		switch data := base64.StdEncoding.EncodeToString; {
		case f.Link != "" && f.Data == nil:
			blocks = append(blocks, sdk.ResourceLinkBlock(f.Name, f.Link))
		case f.Data == nil:
			blocks = append(blocks, sdk.TextBlock(f.Mention()))
		case f.IsText():
			blocks = append(blocks, sdk.TextBlock(f.Quoted()))
		case f.IsImage() && takes.Image:
			blocks = append(blocks, sdk.ImageBlock(data(f.Data), f.BareType()))
		case !f.IsImage() && takes.EmbeddedContext:
			blocks = append(blocks, sdk.ResourceBlock(sdk.EmbeddedResourceResource{
				BlobResourceContents: &sdk.BlobResourceContents{Uri: "attachment:///" + url.PathEscape(f.Name), Blob: data(f.Data), MimeType: new(f.BareType())}}))
		default:
			return nil, agent.Failf(agent.Own, "This agent takes no files of the kind of %s, so the prompt was not sent.", f.Name)
		}
	}
	return blocks, nil
}

// A block is content that the agent sends.
type block struct {
	Type                string `json:"type"`
	Text                string `json:"text"`
	URI, Data, MimeType string
	Resource            struct{ Text, URI string }
}

// text is the block as text. Nothing that it points to is fetched.
func (b block) text() string {
	if b.Type == "image" || b.Type == "audio" {
		return "[" + b.Type + "]"
	}
	return cmp.Or(b.Text, b.Resource.Text, b.Resource.URI, b.URI)
}

// picture returns the image that the block holds, if it is one that can be shown.
func (b block) picture() (agent.File, bool) {
	f := agent.File{MediaType: b.MimeType}
	if b.Type != "image" || !f.IsImage() || base64.StdEncoding.DecodedLen(len(b.Data)) > agent.MaxFile {
		return f, false
	}
	data, err := base64.StdEncoding.DecodeString(b.Data)
	f.Data, f.Size, f.Name = data, int64(len(data)), "picture"
	if format := strings.TrimPrefix(f.BareType(), "image/"); slices.Contains([]string{"png", "jpeg", "gif", "webp"}, format) {
		f.Name += "." + format
	}
	return f, err == nil && len(data) > 0
}
