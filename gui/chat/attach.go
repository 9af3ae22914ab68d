package chat

import (
	"context"
	"fmt"
	"image"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/dustin/go-humanize"

	"agentdesk/agent"
	"agentdesk/agent/controller"
	"agentdesk/agent/document"
	"agentdesk/gui/clipboard"
	"agentdesk/gui/composer"
	"agentdesk/gui/kit"
	"agentdesk/gui/pump"
	"agentdesk/gui/turns"
	"agentdesk/storage/folders"
)

// An attachment that cannot be sent stays in the tray with the reason, so that no prompt leaves without
// it unnoticed.
type attachment struct {
	name        string
	cancel      func() // nil once it has been read
	done, total int    // pages, while it is read
	document    document.Document
	thumbnail   image.Image
	failure     error
}

// problem is why it cannot be sent to an agent with these abilities.
func (a *attachment) problem(can agent.Abilities) error {
	if a.failure != nil || a.cancel != nil {
		return a.failure
	}
	return a.document.Check(can)
}

// takes is what the conversation's agent can be sent, with the model that is chosen.
func (p *Pane) takes() agent.Abilities { return p.view.Abilities.In(p.view.Conversation) }

func (p *Pane) chooseAttachment() {
	p.options.Files.Open("Attach a file", p.withPath(func(path string) { p.Attach(path) }))
}

// Attach adds files to the next prompt.
func (p *Pane) Attach(paths ...string) {
	if !p.hasRoomFor(len(paths)) {
		return
	}
	for _, path := range paths {
		p.attach(filepath.Base(path), func(ctx context.Context, progress document.Progress) (document.Document, error) {
			return document.Open(ctx, path, progress)
		})
	}
}

func (p *Pane) hasRoomFor(files int) bool {
	err := agent.CheckAttachments(files + len(p.attached[p.id]))
	if err == nil {
		return true
	}
	p.sendOnceRead = false
	p.options.Report(err)
	return false
}

// pasteFiles attaches the files or the picture on the clipboard.
func (p *Pane) pasteFiles(found func()) {
	var content clipboard.Content
	id := p.id
	p.pasting++
	p.options.Pump.Go(func(ctx context.Context) (err error) {
		content, err = clipboard.Read(ctx)
		return err
	}, func(err error) {
		p.pasting--
		sending := p.sendOnceRead
		switch {
		case p.failed(err):
			p.sendOnceRead = false
		case id != p.id:
		case content.Paths != nil:
			found()
			p.sendOnceRead = sending // which that change of the text has cleared
			p.Attach(content.Paths...)
		case len(content.Picture) > 0 && p.hasRoomFor(1):
			name := time.Now().Format("Pasted 15.04.05.png")
			p.attach(name, func(ctx context.Context, _ document.Progress) (document.Document, error) {
				return document.Read(ctx, name, content.Picture, nil)
			})
		}
		p.sendIfRead()
	})
}

// attach shows a chip at once, and reads the file in the background.
func (p *Pane) attach(name string, read func(context.Context, document.Progress) (document.Document, error)) {
	const thumbnailSide = 96
	var (
		a         = &attachment{name: name}
		d         document.Document
		thumbnail image.Image
		shown     time.Time
	)
	progress := func(done, total int) {
		if time.Since(shown) < pump.Glancing {
			return
		}
		shown = time.Now()
		p.options.Pump.Post(func() {
			a.done, a.total = done, total
			p.showAttachments()
		})
	}
	a.cancel = p.options.Pump.Go(func(ctx context.Context) (err error) {
		d, err = read(ctx, progress)
		if d.File.IsImage() {
			thumbnail = shrunk(d.File.Data, thumbnailSide)
		}
		return err
	}, func(err error) {
		a.cancel, a.document, a.thumbnail, a.failure = nil, d, thumbnail, err
		if slices.Contains(p.attached[p.id], a) {
			p.showAttachments()
			if problem := a.problem(p.takes()); problem != nil {
				p.options.Report(fmt.Errorf("cannot be sent: %w", problem))
			}
			p.sendIfRead()
		}
	})
	p.attached[p.id] = append(p.attached[p.id], a)
	p.showAttachments()
}

// reading reports whether the next prompt must wait for a file.
func (p *Pane) reading() bool {
	return p.pasting > 0 || slices.ContainsFunc(p.attached[p.id], func(a *attachment) bool { return a.cancel != nil })
}

func (p *Pane) sendIfRead() {
	if p.sendOnceRead && !p.reading() {
		p.sendOnceRead = false
		p.composer.Send(p.sendsNow)
	}
}

// checkAttachments gives the first reason why one of them cannot be sent.
func (p *Pane) checkAttachments() error {
	for _, a := range p.attached[p.id] {
		if err := a.problem(p.takes()); err != nil {
			return fmt.Errorf("not sent: %w", err)
		}
	}
	return nil
}

func (p *Pane) showAttachments() {
	var shown []composer.Attachment
	for _, a := range p.attached[p.id] {
		chip := a.chip(p.takes())
		chip.Open = func() { p.openAttachment(a) }
		chip.Remove = func() { p.detach(a) }
		shown = append(shown, chip)
	}
	p.composer.SetAttachments(shown)
}

func (a *attachment) chip(can agent.Abilities) composer.Attachment {
	chip := composer.Attachment{Name: turns.Gist(a.name), Tip: turns.Gist(a.name), Tone: kit.Muted, Thumbnail: a.thumbnail}
	switch problem := a.problem(can); {
	case problem != nil:
		chip.Status, chip.Tone, chip.Tip = "Cannot be sent", kit.Bad, turns.Gist(problem.Error())
	case a.cancel == nil:
		chip.Status = sizeOf(a.document)
		if caveat := a.document.Caveat(can); caveat != "" {
			chip.Tone, chip.Tip = kit.Waiting, turns.Gist(caveat)
		}
	case a.total > 0:
		chip.Status, chip.Progress = fmt.Sprintf("Reading %d of %d…", a.done, a.total), float64(a.done)/float64(a.total)
	default:
		chip.Status = "Reading…"
	}
	return chip
}

// sizeOf is in tokens, to two figures, where those can be told.
func sizeOf(d document.Document) string {
	if d.Tokens == 0 {
		return humanize.IBytes(uint64(d.File.Size))
	}
	unit := 1
	for d.Tokens/unit >= 100 {
		unit *= 10
	}
	return "about " + agent.Count((d.Tokens+unit/2)/unit*unit, "token")
}

func (p *Pane) detach(a *attachment) {
	if a.cancel != nil {
		a.cancel()
	}
	p.sendOnceRead = false
	p.attached[p.id] = slices.DeleteFunc(p.attached[p.id], func(other *attachment) bool { return other == a })
	p.showAttachments()
	p.Focus()
}

// takeAttachments empties the tray. putBack is for a prompt that could not be sent.
func (p *Pane) takeAttachments() (files []agent.File, putBack func()) {
	id, taken := p.id, p.attached[p.id]
	delete(p.attached, id)
	p.showAttachments()
	for _, a := range taken {
		files = append(files, a.document.File)
	}
	return files, func() {
		p.attached[id] = append(taken, p.attached[id]...)
		p.showAttachments()
	}
}

// save writes a message's file where the user says. One that is only an address is fetched now.
func (p *Pane) save(f agent.File) {
	id := p.id
	name := strings.TrimLeft(filepath.Base(strings.ReplaceAll(f.Name, `\`, "/")), "./")
	p.options.Files.Save("Save the file", turns.Gist(name), p.withPath(func(path string) {
		p.options.Pump.Go(func(ctx context.Context) (err error) {
			switch {
			case f.Data != nil:
			case f.Blob != "":
				f, err = p.options.Controller.Get(ctx, controller.ReadFile{Conversation: id, File: f})
			default:
				f.Data, err = fetch(ctx, f.URL)
			}
			if err != nil {
				return err
			}
			return folders.WriteFile(path, f.Data)
		}, p.options.ReportOr("Saved to "+path))
	}))
}
