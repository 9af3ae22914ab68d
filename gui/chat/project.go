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

// listFiles lists them anew. The old list serves meanwhile.
func (p *Pane) listFiles() {
	f, c, id := p.assist.files, p.options.Controller, p.id
	f.asked, f.due = true, !p.showsItsOwn()
	if f.cancel != nil || f.due || p.view.Conversation.Folder == "" {
		return
	}
	var index *fuzzy.Index
	f.cancel = p.options.Pump.Go(func(ctx context.Context) error {
		var paths []string
		err := c.Stream(ctx, controller.ListFiles{Conversation: id}, func(page []string) error {
			paths = append(paths, page...)
			return nil
		})
		index = fuzzy.New(paths)
		return err
	}, func(error) { // a folder that has gone has its notice, and a host in trouble its banner
		f.index, f.cancel = index, nil
		if f == p.assist.files {
			p.composer.UpdateChips()
		}
	})
}

// forgetFiles also frees their memory.
func (p *Pane) forgetFiles() {
	if cancel := p.assist.files.cancel; cancel != nil {
		cancel()
	}
	p.assist.files = &projectFiles{}
}
