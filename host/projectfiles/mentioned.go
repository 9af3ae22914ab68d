package projectfiles

import (
	"context"
	"fmt"
	"net/url"
	"path/filepath"
	"slices"
	"strings"

	"agentdesk/agent"
	"agentdesk/agent/document"
	"agentdesk/agent/mention"
)

// maxFolderListing is how many paths stand for a folder that is mentioned.
const maxFolderListing = 1000

// Mentioned gives the files that a prompt mentions, as an agent with these abilities is sent them: a link
// if it reads files itself, and otherwise their content too.
func Mentioned(ctx context.Context, folder, prompt string, can agent.Abilities) (files []agent.File, err error) {
	tree := Open(folder)
	for _, m := range mention.Find(prompt, tree.Lists) {
		if slices.ContainsFunc(files, func(f agent.File) bool { return f.Name == m.Name() }) {
			continue
		}
		if len(files) == mention.Max {
			return nil, fmt.Errorf("a prompt can mention at most %d files", mention.Max)
		}
		var f agent.File
		if !can.Links {
			if f, err = tree.content(ctx, m, can); err != nil {
				return nil, err
			}
		}
		f.Name, f.Size, f.Link = m.Name(), int64(len(f.Data)), tree.link(m)
		files = append(files, f)
	}
	return files, nil
}

func (t *Tree) link(m mention.Mention) string {
	address := url.URL{Scheme: "file", Path: filepath.ToSlash(filepath.Join(t.folder, m.Path))}
	if !strings.HasPrefix(address.Path, "/") { // it starts with a drive
		address.Path = "/" + address.Path
	}
	if m.To > 0 {
		address.Fragment = fmt.Sprintf("L%d:%d", m.From, m.To)
	}
	return address.String()
}

func textFile(text string) agent.File { return agent.File{MediaType: "text/plain", Data: []byte(text)} }

// content keeps source as it is, HTML too, and reads any other file as an attachment would be.
func (t *Tree) content(ctx context.Context, m mention.Mention, can agent.Abilities) (agent.File, error) {
	if strings.HasSuffix(m.Path, "/") {
		paths := t.List(ctx, m.Path, maxFolderListing+1)
		if len(paths) > maxFolderListing {
			paths[maxFolderListing] = "(and more)"
		}
		return textFile(strings.Join(paths, "\n") + "\n"), nil
	}
	data, err := document.Load(filepath.Join(t.folder, m.Path))
	if err != nil {
		return agent.File{}, err
	}
	text, _, isText := document.Decode(data)
	if !isText || strings.HasPrefix(text, "%PDF-") {
		d, err := document.Read(ctx, m.Path, data, nil)
		if err == nil {
			err = d.Check(can)
		}
		if err != nil || m.To == 0 {
			return d.File, err
		}
		text = d.Text
	}
	if m.To == 0 {
		return textFile(text), nil
	}
	lines := slices.Collect(strings.Lines(text))
	if m.From > len(lines) {
		return agent.File{}, fmt.Errorf("%s has no line %d: it ends at line %d", m.Path, m.From, len(lines))
	}
	return textFile(strings.Join(lines[m.From-1:min(m.To, len(lines))], "")), nil
}
