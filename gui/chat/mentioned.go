package chat

import (
	"context"
	"slices"
	"strings"
	"time"

	"agentdesk/agent/controller"
	"agentdesk/agent/mention"
	"agentdesk/approvals"
)

// A mentionList says beside Send which files a prompt mentions, since a mention may be scrolled out of sight.
type mentionList struct {
	pane *Pane
	text func() string
	show func(line string)

	timer  *time.Timer
	cancel func()
	// shown is what the line is about. Files are read again only when that changes.
	shown mentionsIn
	place mentionsIn // as follow last saw it
}

type mentionsIn struct{ conversation, folder, agent, words string }

// changed waits for a pause, so that a key costs the same in a long prompt.
func (l *mentionList) changed() {
	const pause = 100 * time.Millisecond
	if l.timer == nil {
		l.timer = time.AfterFunc(pause, func() { l.pane.options.Pump.Post(l.update) })
	}
	l.timer.Reset(pause)
}

// replaced is for a whole new text.
func (l *mentionList) replaced() {
	l.shown = mentionsIn{}
	l.show("")
	l.update()
}

// follow lists them again once the conversation has loaded, or has another folder or agent.
func (l *mentionList) follow() {
	if now := l.where(); now != l.place {
		l.place = now
		l.update()
	}
}

func (l *mentionList) where() mentionsIn {
	conv := l.pane.view.Conversation
	if !l.pane.showsItsOwn() {
		return mentionsIn{}
	}
	return mentionsIn{conversation: conv.ID, folder: conv.Folder, agent: conv.Agent}
}

func (l *mentionList) update() {
	if l.cancel != nil {
		l.cancel()
	}
	p, text := l.pane, l.text()
	if !p.showsItsOwn() || !strings.Contains(text, "@") {
		l.shown = mentionsIn{}
		l.show("")
		return
	}
	now, shown := l.where(), l.shown
	hasServers, current := len(p.serversOn()) > 0, true
	var previews []mention.Preview
	cancel := p.options.Pump.Go(func(ctx context.Context) (err error) {
		if now.words = mention.Words(text); now == shown {
			return nil
		}
		previews, err = p.options.Controller.Get(ctx, controller.PreviewMentions{Conversation: now.conversation, Prompt: now.words})
		if hasServers {
			for _, r := range mention.Resources(now.words) {
				previews = append(previews, mention.Preview{Name: r.Name()})
			}
		}
		return err
	}, func(err error) { // a host in trouble has its banner
		if current && err == nil && now != shown {
			l.shown = now
			l.show(mentionLine(previews))
		}
	})
	l.cancel = func() {
		current = false
		cancel()
	}
}

func mentionLine(previews []mention.Preview) string {
	if len(previews) == 0 {
		return ""
	}
	var names, caveats []string
	for _, preview := range previews {
		names = append(names, approvals.Visible(preview.Name))
		if preview.Caveat != "" {
			caveats = append(caveats, approvals.Visible(preview.Name+": "+preview.Caveat))
		}
	}
	return strings.Join(slices.Insert(caveats, 0, "Sends "+strings.Join(names, ", ")), "\n")
}
