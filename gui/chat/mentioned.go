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

// readingTime is how long the files of a paste are listed before the prompt can be sent.
const readingTime = 500 * time.Millisecond

// A mentionList says beside Send which files a prompt mentions, since a mention may be scrolled out of sight.
type mentionList struct {
	pane *Pane
	text func() string
	show func(line string)
	warn func(reason string) // says why a prompt was not sent

	timer  *time.Timer
	cancel func()
	// shown is what the line is about. Files are read again only when that changes.
	shown mentionsIn
	place mentionsIn // as follow last saw it
	line  string

	unchecked bool      // a paste may have brought mentions that the line does not have yet
	revealed  time.Time // when the line last changed because of a paste
	retry     func()    // a send that waits for the line
}

type mentionsIn struct{ conversation, folder, agent, words string }

// changed waits for a pause, so that a key costs the same in a long prompt.
func (l *mentionList) changed() {
	const pause = 100 * time.Millisecond
	l.retry = nil
	if l.timer == nil {
		l.timer = time.AfterFunc(pause, func() { l.pane.options.Pump.Post(l.update) })
	}
	l.timer.Reset(pause)
}

// pasted is told of text that the user has not typed, and so may not have read.
func (l *mentionList) pasted(text string) {
	if strings.Contains(text, "@") {
		l.unchecked = true
		l.abandon() // its answer would be about the text before
		l.changed()
	}
}

// holdsBack reports whether the prompt must stay, because the user cannot have seen which files a paste
// mentions. If those are not known yet, it calls retry once they are.
func (l *mentionList) holdsBack(retry func()) bool {
	switch {
	case l.unchecked:
		l.retry = retry
	case l.line != "" && time.Since(l.revealed) < readingTime:
		l.warn("Not sent yet: the pasted text mentions files. Check the list above Send, then send again.")
	default:
		return false
	}
	return true
}

// replaced is for a whole new text.
func (l *mentionList) replaced() {
	l.retry = nil
	l.setLine(mentionsIn{}, "")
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

func (l *mentionList) abandon() {
	if l.cancel != nil {
		l.cancel()
	}
}

func (l *mentionList) update() {
	l.abandon()
	p, text := l.pane, l.text()
	if !p.showsItsOwn() {
		l.setLine(mentionsIn{}, "")
		return
	}
	if !strings.Contains(text, "@") {
		l.checked(mentionsIn{}, "")
		return
	}
	now, shown := l.where(), l.shown
	hasServers, current := len(p.serversOn()) > 0, true
	var previews []mention.Preview
	cancel := p.options.Pump.Go(func(ctx context.Context) (err error) {
		now.words = mention.Words(text)
		if now == shown || now.words == "" {
			return nil
		}
		previews, err = p.options.Controller.Get(ctx, controller.PreviewMentions{Conversation: now.conversation, Prompt: now.words})
		if hasServers {
			for _, r := range mention.Resources(now.words) {
				previews = append(previews, mention.Preview{Name: r.Name()})
			}
		}
		return err
	}, func(err error) {
		switch {
		case !current:
		case err != nil: // a host in trouble has its banner
			l.checked(mentionsIn{}, "The files that this mentions could not be listed.")
		case now == shown:
			l.checked(now, l.line)
		default:
			l.checked(now, mentionLine(previews))
		}
	})
	l.cancel = func() {
		current = false
		cancel()
	}
}

// checked shows the line for the text as it is, and lets a send that has waited for it try again.
func (l *mentionList) checked(about mentionsIn, line string) {
	if l.unchecked && line != l.line {
		l.revealed = time.Now()
	}
	retry := l.retry
	l.unchecked, l.retry = false, nil
	l.setLine(about, line)
	if retry != nil {
		retry()
	}
}

func (l *mentionList) setLine(about mentionsIn, line string) {
	l.shown, l.line = about, line
	l.show(line)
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
