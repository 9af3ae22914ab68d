package chat

import (
	"context"
	"image"
	"strings"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/canvas"
	"golang.org/x/image/draw"

	"agentdesk/agent"
	"agentdesk/agent/controller"
	"agentdesk/gui/kit"
	"agentdesk/gui/transcript"
	"agentdesk/gui/turns"
)

// This file shows files: small in the transcript and the composer, and large in a dialog.

// openAttachment shows what will be sent, or why nothing can be.
func (p *Pane) openAttachment(a *attachment) {
	d, problem := a.document, a.problem(p.takes())
	switch {
	case a.cancel != nil:
	case problem != nil:
		p.showText(a.name, "", transcript.Item{Kind: transcript.Plain, Tone: transcript.Bad, Text: problem.Error()})
	case d.File.IsImage():
		p.openPicture(d.File)
	case d.Text == "":
		p.showText(a.name, sizeOf(d), transcript.Item{Kind: transcript.Plain, Text: "It has no text, and is sent as it is."})
	default:
		p.showText(a.name, strings.TrimSpace("This text is sent: "+sizeOf(d)+". "+d.Caveat(p.takes())), transcript.Item{Kind: transcript.Code, Text: d.Text})
	}
}

func (p *Pane) showText(name, note string, item transcript.Item) {
	const width, tallest = 820, 620
	pane := transcript.NewPane()
	pane.Display(name, transcript.Items{item})
	body := pane.Fitted(tallest)
	modal := p.showPreview(width, name, note, body)
	modal.OnKey = func(key *fyne.KeyEvent) { pane.ScrollKey(key.Name) }
}

func (p *Pane) showPreview(width float32, name, note string, body fyne.CanvasObject, buttons ...fyne.CanvasObject) *kit.Modal {
	var modal *kit.Modal
	done := kit.NewButton("Close", kit.Outlined, func() { modal.Close() })
	head := kit.Buttons(kit.NewShrinkingLabel(turns.Gist(name), kit.Heading()), append(buttons, done)...)
	modal = kit.NewModal(p.options.Canvas, width, kit.FlexColumn(12, body, head, kit.NewText(note, kit.Small()), body))
	modal.Passing, modal.OnClosed = true, p.Focus
	modal.Open()
	p.options.Canvas.Focus(done)
	return modal
}

// openPicture shows a picture at its own size, or as large as the window allows.
func (p *Pane) openPicture(f agent.File) {
	const longestSide, narrowest, padding = 2560, 420, 44
	id := p.id
	var picture image.Image
	p.options.Pump.Go(func(ctx context.Context) (err error) {
		if f.Data == nil {
			if f, err = p.options.Controller.Get(ctx, controller.ReadFile{Conversation: id, File: f}); err != nil {
				return err
			}
		}
		picture, err = DecodeImage(f.Data)
		if err == nil {
			picture = within(picture, longestSide)
		}
		return err
	}, func(err error) {
		if p.failed(err) || id != p.id || kit.Covered(p.options.Canvas) {
			return
		}
		pixels := picture.Bounds().Size()
		size := fyne.NewSize(float32(pixels.X), float32(pixels.Y))
		body := kit.Sized(&canvas.Image{Image: picture, FillMode: canvas.ImageFillContain},
			func(width float32) float32 { return size.Height * min(1, width/size.Width) })
		save := kit.NewButton("Save as…", kit.Outlined, func() { p.save(f) })
		p.showPreview(max(narrowest, size.Width+padding), f.Name, "", body, save)
	})
}

// shrunk is a picture within a square of that many pixels, or nil for what is none.
func shrunk(file []byte, side int) image.Image {
	picture, err := DecodeImage(file)
	if err != nil {
		return nil
	}
	return within(picture, side)
}

func within(picture image.Image, side int) image.Image {
	size := picture.Bounds().Size()
	longest := max(size.X, size.Y)
	if longest <= side {
		return picture
	}
	size = image.Pt(max(size.X*side/longest, 1), max(size.Y*side/longest, 1))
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
		p.redraw()
	})
	return nil
}
