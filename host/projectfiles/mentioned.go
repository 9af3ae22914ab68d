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
	mentions := tree.mentions(prompt)
	if len(mentions) > mention.Max {
		return nil, fmt.Errorf("a prompt can mention at most %d files", mention.Max)
	}
	for _, m := range mentions {
		var f agent.File
		if !can.Links {
			if f, _, err = tree.content(ctx, m, can); err != nil {
				return nil, err
			}
		}
		f.Name, f.Size, f.Link = m.Name(), int64(len(f.Data)), tree.link(m)
		files = append(files, f)
	}
	return files, nil
}

// Preview names what Mentioned would give. The caveat of a file that cannot be sent is the cause.
func Preview(ctx context.Context, folder, prompt string, can agent.Abilities) (previews []mention.Preview) {
	tree := Open(folder)
	for _, m := range tree.mentions(prompt) {
		preview := mention.Preview{Name: m.Name()}
		if !can.Links && ctx.Err() == nil {
			var err error
			if _, preview.Caveat, err = tree.content(ctx, m, can); err != nil {
				preview.Caveat, preview.Refused = err.Error(), true
			}
		}
		previews = append(previews, preview)
	}
	return previews
}

// mentions gives each once, and stops at one more than a prompt may have.
func (t *Tree) mentions(prompt string) (found []mention.Mention) {
	for _, m := range mention.Find(prompt, t.Lists) {
		if len(found) <= mention.Max && !slices.ContainsFunc(found, func(f mention.Mention) bool { return f.Name() == m.Name() }) {
			found = append(found, m)
		}
	}
	return found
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
func (t *Tree) content(ctx context.Context, m mention.Mention, can agent.Abilities) (_ agent.File, caveat string, _ error) {
	if strings.HasSuffix(m.Path, "/") {
		paths := t.List(ctx, m.Path, maxFolderListing+1)
		if len(paths) > maxFolderListing {
			paths[maxFolderListing] = "(and more)"
		}
		return textFile(strings.Join(paths, "\n") + "\n"), "", nil
	}
	data, err := document.Load(filepath.Join(t.folder, m.Path))
	if err != nil {
		return agent.File{}, "", err
	}
	text, caveat, isText := document.Decode(data)
	if !isText || strings.HasPrefix(text, "%PDF-") {
		d, err := document.Read(ctx, m.Path, data, nil)
		if err == nil {
			err = d.Check(can)
		}
		if err != nil || m.To == 0 {
			return d.File, d.Caveat(can), err
		}
		text, caveat = d.Text, d.Note
	}
	if m.To == 0 {
		return textFile(text), caveat, nil
	}
	lines := slices.Collect(strings.Lines(text))
	if m.From > len(lines) {
		return agent.File{}, "", fmt.Errorf("%s has no line %d: it ends at line %d", m.Path, m.From, len(lines))
	}
	return textFile(strings.Join(lines[m.From-1:min(m.To, len(lines))], "")), caveat, nil
}
