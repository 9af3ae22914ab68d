package chat

import (
	"context"

	"agentdesk/agent/controller"
	"agentdesk/gui/composer"
	"agentdesk/gui/fuzzy"
)

// projectFiles are those that the prompt on screen can mention. They are listed when an @ first shows,
// and dropped once the prompt has left or another conversation opens.
type projectFiles struct {
	index  *fuzzy.Index
	asked  bool
	due    bool   // they are to be listed once the conversation has loaded
	cancel func() // nil unless they are being listed
}

func (p *Pane) project() composer.Project {
	f := p.assist.files
	if !f.asked {
		p.listFiles()
	}
	return composer.Project{Files: f.index, Listing: f.index == nil && (f.due || f.cancel != nil)}
}

// listFiles lists them anew, and then the resources of the conversation's MCP servers, which may be slow
// to start. The old list serves meanwhile.
func (p *Pane) listFiles() {
	f, c, id := p.assist.files, p.options.Controller, p.id
	f.asked, f.due = true, !p.showsItsOwn()
	hasServers := len(p.serversOn()) > 0
	if f.cancel != nil || f.due || p.view.Conversation.Folder == "" && !hasServers {
		return
	}
	show := func(index *fuzzy.Index) {
		f.index = index
		if f == p.assist.files {
			p.composer.UpdateChips()
			p.composer.UpdateList()
		}
	}
	var index *fuzzy.Index
	first := f.index == nil
	f.cancel = p.options.Pump.Go(func(ctx context.Context) error {
		var paths []string
		err := c.Stream(ctx, controller.ListFiles{Conversation: id}, func(page []string) error {
			paths = append(paths, page...)
			return nil
		})
		if hasServers && first {
			files := fuzzy.New(paths)
			p.options.Pump.Post(func() { show(files) })
		}
		if hasServers {
			resources, _ := c.Get(ctx, controller.ListResources{Conversation: id}) // a prompt meets any failure again
			paths = append(paths, resources...)
		}
		index = fuzzy.New(paths)
		return err
	}, func(error) { // a folder that has gone has its notice, and a host in trouble its banner
		f.cancel = nil
		show(index)
	})
}

// forgetFiles also frees their memory.
func (p *Pane) forgetFiles() {
	if cancel := p.assist.files.cancel; cancel != nil {
		cancel()
	}
	p.assist.files = &projectFiles{}
}
