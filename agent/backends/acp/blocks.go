package acp

import (
	"cmp"
	"encoding/base64"
	"net/url"

	sdk "github.com/coder/acp-go-sdk"

	"agentdesk/agent"
)

// blocksOf words a prompt and its files. Text files go as text, which every agent takes.
func blocksOf(turn agent.Turn, takes sdk.PromptCapabilities) (blocks []sdk.ContentBlock, err error) {
	if turn.Prompt != "" {
		blocks = append(blocks, sdk.TextBlock(turn.Prompt))
	}
	for _, f := range turn.Files {
		switch data := base64.StdEncoding.EncodeToString; {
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
	Type, Text, URI string
	Resource        struct{ Text, URI string }
}

// text is the block as text. Nothing that it points to is fetched.
func (b block) text() string {
	if b.Type == "image" || b.Type == "audio" {
		return "[" + b.Type + "]"
	}
	return cmp.Or(b.Text, b.Resource.Text, b.Resource.URI, b.URI)
}
