package chat

import (
	"context"
	"fmt"
	"image"
	"path/filepath"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"
	"golang.org/x/image/draw"

	"agentdesk/agent"
	"agentdesk/agent/controller"
	"agentdesk/agent/tools"
	"agentdesk/gui/composer"
	"agentdesk/gui/turns"
	"agentdesk/storage/folders"
)

const mostAttachments = 8 // with one prompt

type attachment struct {
	*agent.File
	thumbnail image.Image
}

func (p *Pane) chooseAttachment() {
	p.options.Files.Open("Attach a file", func(path string, err error) {
		p.options.Report(err)
		if path != "" {
			p.Attach(path)
		}
		p.Focus()
	})
}

// Attach adds files to the next prompt.
func (p *Pane) Attach(paths ...string) {
	id, can := p.id, p.view.Abilities
	if len(paths)+len(p.attached[id])+p.reading[id] > mostAttachments {
		p.options.Report(fmt.Errorf("a prompt can have at most %d attachments", mostAttachments))
		return
	}
	for _, path := range paths {
		a := attachment{File: new(agent.File)}
		p.reading[id]++
		p.options.Pump.Do(func() (err error) {
			if *a.File, err = tools.ReadAttachment(path); err != nil {
				return err
			}
			a.thumbnail = shrunk(a.Data, 96)
			return can.Takes(*a.File)
		}, func(err error) {
			if !p.failed(err) {
				p.attached[id] = append(p.attached[id], a)
				p.showAttachments()
			}
			if p.reading[id]--; id != p.id {
				return
			}
			if p.sendOnceRead = p.sendOnceRead && err == nil; p.sendOnceRead {
				p.composer.Submit()
			}
		})
	}
}

func (p *Pane) showAttachments() {
	var shown []composer.Attachment
	for _, a := range p.attached[p.id] {
		shown = append(shown, composer.Attachment{Name: turns.Gist(a.Name), Size: humanize.IBytes(uint64(a.Size)), Thumbnail: a.thumbnail, Remove: func() {
			p.attached[p.id] = slices.DeleteFunc(p.attached[p.id], func(other attachment) bool { return other.File == a.File })
			p.showAttachments()
			p.Focus()
		}})
	}
	p.composer.SetAttachments(shown)
}

// takeAttachments empties the tray. putBack is for a prompt that could not be sent.
func (p *Pane) takeAttachments() (files []agent.File, putBack func()) {
	id, taken := p.id, p.attached[p.id]
	delete(p.attached, id)
	p.showAttachments()
	for _, a := range taken {
		files = append(files, *a.File)
	}
	return files, func() {
		p.attached[id] = append(taken, p.attached[id]...)
		p.showAttachments()
	}
}

// shrunk is a picture within a square of that many pixels, or nil for what is none.
func shrunk(file []byte, side int) image.Image {
	picture, err := decodeImage(file)
	if err != nil {
		return nil
	}
	size := picture.Bounds().Size()
	if longest := max(size.X, size.Y); longest > side {
		size = image.Pt(max(size.X*side/longest, 1), max(size.Y*side/longest, 1))
	}
	// A smooth scaler reads every pixel, so a large photo is first thinned out by a quick one.
	const samples = 4
	if picture.Bounds().Dx() > 2*samples*size.X {
		picture = scaled(picture, size.Mul(samples), draw.ApproxBiLinear)
	}
	return scaled(picture, size, draw.BiLinear)
}

func scaled(picture image.Image, size image.Point, scaler draw.Scaler) image.Image {
	small := image.NewRGBA(image.Rectangle{Max: size})
	scaler.Scale(small, small.Rect, picture, picture.Bounds(), draw.Src, nil)
	return small
}

func (p *Pane) thumbnail(f agent.File) image.Image {
	const side, kept = 260, 200
	picture, asked := p.thumbnails[f.Blob]
	if asked {
		return picture
	}
	if len(p.thumbnails) > kept {
		clear(p.thumbnails)
	}
	c, id := p.options.Controller, p.view.Conversation.ID
	p.thumbnails[f.Blob] = nil
	var made image.Image
	p.options.Pump.Go(func(ctx context.Context) error {
		whole, err := c.Get(ctx, controller.ReadFile{Conversation: id, File: f})
		made = shrunk(whole.Data, side)
		return err
	}, func(error) { // without a picture, the file shows by its name
		p.thumbnails[f.Blob] = made
		p.Update(c.Overview())
	})
	return nil
}

// save writes a message's file where the user says. One that is only an address is fetched now.
func (p *Pane) save(f agent.File) {
	id := p.id
	name := strings.TrimLeft(filepath.Base(strings.ReplaceAll(f.Name, `\`, "/")), "./")
	p.options.Files.Save("Save the file", turns.Gist(name), func(path string, err error) {
		p.Focus()
		p.options.Report(err)
		if path == "" {
			return
		}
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
	})
}
