package tools

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"agentdesk/agent"
	"agentdesk/agent/document"
	"agentdesk/agent/mention"
)

// maxResources is how many of a server's resources are listed.
const maxResources = 5000

// Resources lists those of the servers that work, as a prompt mentions them.
func (b *Box) Resources(ctx context.Context) []string {
	return gather(ctx, b, "resources", (*link).resources)
}

func (l *link) resources(ctx context.Context) (names []string, _ error) {
	s, _, err := l.open(ctx)
	if err != nil || s.capabilities().Resources == nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(ctx, startTime)
	defer cancel()
	seen := 0
	for r, err := range s.mcp.Resources(ctx, nil) {
		seen++
		if err != nil || seen > maxResources {
			return names, err
		}
		if r == nil {
			continue
		}
		name := mention.Resource{Server: mention.ServerName(l.server.Name), URI: r.URI}.Name()
		if _, ok := mention.ParseResource(name); ok && mention.Writable(name) && l.record.redact(name) == name {
			names = append(names, name)
		}
	}
	return names, nil
}

// ReadResource gives a resource as files for an agent with these abilities. It gives none if no server here
// has that name, since the mention is then just a word.
func (b *Box) ReadResource(ctx context.Context, r mention.Resource, can agent.Abilities) ([]agent.File, error) {
	i := slices.IndexFunc(b.links, func(l *link) bool { return mention.ServerName(l.server.Name) == r.Server })
	if i < 0 {
		return nil, nil
	}
	s, _, err := b.links[i].open(ctx)
	if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(ctx, startTime)
	defer cancel()
	result, err := s.mcp.ReadResource(ctx, &mcp.ReadResourceParams{URI: r.URI})
	if err != nil {
		return nil, fmt.Errorf("the MCP server %q cannot give %s: %s", s.server.Name, r.URI, s.record.redact(withoutWrapping(err).Error()))
	}
	if len(result.Contents) > mention.Max {
		return nil, fmt.Errorf("%s has more than %d parts", r.Name(), mention.Max)
	}
	var files []agent.File
	for _, content := range result.Contents {
		if content == nil {
			continue
		}
		f, err := s.fileOf(ctx, r.Name(), content, can)
		if err != nil {
			return nil, err
		}
		f.Link = r.Name()
		files = append(files, f)
	}
	if files == nil {
		return nil, fmt.Errorf("%s has no content", r.Name())
	}
	return files, nil
}

// fileOf keeps text as it is, and reads anything else as an attachment would be.
func (s *session) fileOf(ctx context.Context, name string, content *mcp.ResourceContents, can agent.Abilities) (agent.File, error) {
	text := content.Text
	if content.Blob != nil {
		d, err := document.Read(ctx, name, content.Blob, nil)
		if err != nil {
			return d.File, err
		}
		if !d.File.IsText() {
			return d.File, d.Check(can)
		}
		text = d.Text
	}
	data := []byte(strings.ToValidUTF8(s.record.redact(text), "\uFFFD"))
	f := agent.File{Name: name, MediaType: "text/plain", Size: int64(len(data)), Data: data}
	return f, can.Takes(f)
}
