package transcript

import "image"

// file draws a picture, or else a card with the file's name.
func (b *blockPen) file() {
	item := b.part.item
	if item.Image != nil && !item.Image.Bounds().Empty() {
		b.y -= min(b.y-b.hairline(), b.px(6)) // a plate brings its own gap
		b.plate(item.Image)
		plate := &b.sheet.plates[0]
		if item.Right {
			plate.at.X = b.right - plate.Rect.Dx()
		}
		b.y += b.hairline()
		b.fill(plate.box().Inset(-b.hairline()), 0, b.Line) // a screenshot may have the colour of the page
		if part := b.part; item.Enlarge != nil {
			b.sheet.zones = append(b.sheet.zones, zone{Rectangle: plate.box(), hint: "Open the picture", do: func() { part.item.Enlarge() }})
		}
		return
	}
	text, top, padding := passage{leading: asideLeading}, b.y, b.px(boxPadding)
	text.add(clip(item.Title), b.font(0, asideSize, b.Text))
	if item.Note != "" {
		text.add(" · "+clip(item.Note), b.font(0, asideSize, b.Muted))
	}
	text.base = unselectable
	left, width := b.left, b.measure(text, b.right-b.left-2*padding)+2*padding
	if item.Right {
		left = b.right - width
	}
	inner := b.between(left+padding, left+width-padding)
	inner.y += b.px(5)
	inner.set(text)
	b.y = inner.y + b.px(5)
	b.outlined(image.Rect(left, top, left+width, b.y), cornerRadius, b.Page)
}
