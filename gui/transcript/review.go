package transcript

import (
	"image"
	"slices"
	"strconv"

	"fyne.io/fyne/v2"

	"agentdesk/gui/icons"
	"agentdesk/gui/typeset"
)

// This file has what a review of changes adds: its kinds of item, and a cursor that goes through lines.

// codeIndent is where the text of a diff starts.
const codeIndent = 105

// NewReview returns a pane in which Up and Down move the cursor over lines and buttons.
func NewReview() *View {
	v := newView(true)
	v.review = true
	return v
}

// stepKey reports whether the key has moved the cursor of a review.
func (v *View) stepKey(key fyne.KeyName) bool {
	direction := map[fyne.KeyName]int{fyne.KeyUp: -1, fyne.KeyDown: 1}[key]
	if !v.review || direction == 0 {
		return false
	}
	v.moveCursor(direction)
	return true
}

// ResumeBrowsing takes the keyboard back from a dialog, with the cursor where it was.
func (v *View) ResumeBrowsing() {
	if c := v.canvas(); c != nil {
		c.Focus(v)
	}
	v.cursor.on = true
	v.update()
}

// ShowAtTop scrolls to the start of a message.
func (v *View) ShowAtTop(message int) {
	if message >= v.content.len() {
		return
	}
	at, y := position{message: message}, v.marginTop()
	if v.style.width > 0 {
		y += v.sheet(at).lineTop(0) // or the space above its first line would be out of sight
	}
	v.cursor.on = false
	v.jumpTo(at, y)
}

// Top is the index of the first message in sight.
func (v *View) Top() int {
	if len(v.frame) == 0 {
		return 0
	}
	return v.frame[0].at.message
}

// lineZone has a click on the numbers of a diff's line call the item's OnLine.
func (b *blockPen) lineZone(line diffLine, area image.Rectangle) {
	p, hint := b.part, "Comment on line "+strconv.Itoa(line.current)
	if line.sign == '-' {
		hint = "Comment on the removed line " + strconv.Itoa(line.old)
	}
	if p.item.OnLine != nil && line.old+line.current > 0 {
		b.sheet.zones = append(b.sheet.zones, zone{Rectangle: area, hint: hint, do: func() { p.item.OnLine(line.old, line.current) }})
	}
}

// smallButtons draws the item's actions at the right end of a row, and returns where they start.
func (b *blockPen) smallButtons(row *pen) (left int, zones []zone) {
	const padding, gap = 10, 8
	left = row.right + b.px(gap)
	for i, action := range slices.Backward(b.part.item.Actions) {
		text := label(action.Label, b.font(0, smallSize, b.Text), foldLeading)
		width, iconWidth := b.measure(text, b.style.width), 0
		if action.Icon != "" {
			iconWidth = b.px(icons.Side + 6)
		}
		right := left - b.px(gap)
		left = right - width - iconWidth - 2*b.px(padding)
		box := image.Rect(left, row.y-b.px(1), right, row.y+b.px(foldLeading+1))
		b.outlined(box, cornerRadius, b.Page)
		if action.Icon != "" {
			row.mark(Mark{Icon: action.Icon}, left+b.px(padding))
		}
		row.between(left+b.px(padding)+iconWidth, right).set(text)
		zones = slices.Insert(zones, 0, zone{Rectangle: box, do: b.action(i)})
	}
	return left, zones
}

// card draws an outlined row: a title and marks, buttons on the right, and a note below.
func (b *blockPen) card() {
	const margin = 10
	item, top := b.part.item, b.y
	row := b.between(b.left+b.px(boxPadding), b.right-b.px(margin))
	row.y += b.px(margin)
	buttons, zones := b.smallButtons(row)
	b.sheet.zones = append(b.sheet.zones, zones...)
	words := row.between(row.left, max(row.left+b.px(minColumn), buttons-row.marksWidth(item.Marks)))
	end := words.set(label(clip(item.Title), b.font(typeset.Bold, asideSize, b.Text), foldLeading))[0].box.Max.X
	row.marks(item.Marks, end)
	if item.Note != "" {
		words.right = row.right
		words.set(label(clip(item.Note), b.font(0, smallSize, b.Waiting), smallLeading))
	}
	b.y = words.y + b.px(margin)
	box := image.Rect(b.left, top, b.right, b.y)
	b.backdrop(box.Inset(b.hairline()), cornerRadius-1, b.Page)
	b.backdrop(box, cornerRadius, b.Line)
}

// fileHead draws the top of a Framed fold, which is all of it while it is closed.
func (b *blockPen) fileHead() {
	const margin = 8
	item, top, open := b.part.item, b.y, b.part.headsBox()
	row := b.between(b.left+b.px(boxPadding), b.right-b.px(10))
	row.y += b.px(margin)
	arrow := Mark{Icon: icons.Right, Tone: Muted}
	if open {
		arrow.Icon = icons.Down
	}
	left := row.left + row.mark(arrow, row.left) + b.px(iconGap)
	buttons, zones := b.smallButtons(row)
	words := row.between(left, max(left+b.px(minColumn), buttons-b.px(iconGap)-row.marksWidth(item.Marks)))
	row.marks(item.Marks, words.right)

	text := passage{leading: foldLeading}
	text.add(clip(item.Subject), b.font(typeset.Mono, codeSize, b.Text))
	text.add("  "+clip(item.Note), b.font(0, smallSize, b.Muted))
	text.add("  "+clip(item.Title), b.font(0, smallSize, b.ink(item.Tone)))
	b.sheet.text = item.Subject
	words.set(text)
	b.y = words.y + b.px(margin) + b.hairline()
	b.togglesIn(image.Rect(b.left, top, words.right, b.y))
	b.sheet.zones = append(b.sheet.zones, zones...)

	head := image.Rect(b.left, top, b.right, b.y)
	if open {
		head.Max.Y += b.px(2 * cornerRadius) // its lower corners lie beyond the sheet
	}
	b.backdrop(head.Inset(b.hairline()), cornerRadius-1, blend(b.Page, b.Raised, 0.7))
	b.backdrop(head, cornerRadius, b.Line)
}

// gapRow draws the first action where a diff's text starts, and any second one at the right end.
func (b *blockPen) gapRow() {
	row := b.between(b.left+b.px(codeIndent), b.right-b.px(boxPadding))
	for i, action := range b.part.item.Actions {
		mark, x := b.linkMark(action), row.left
		if i > 0 {
			x = row.right - row.markWidth(mark)
		}
		area := image.Rect(x-b.px(6), row.y, x+row.mark(mark, x)+b.px(6), row.y+b.px(foldLeading))
		if action.Do != nil {
			b.sheet.zones = append(b.sheet.zones, zone{Rectangle: area, do: b.action(i)})
		}
	}
	b.y += b.px(foldLeading)
}

// comment draws a remark under a line of a diff. A click on it runs its action.
func (b *blockPen) comment() {
	const margin, padding = 7, 9
	item := b.part.item
	top := b.y + b.px(margin)
	box := image.Rect(b.left+b.px(codeIndent), top, b.right-b.px(16), top)
	inner := b.between(box.Min.X+b.px(boxPadding), box.Max.X-b.px(boxPadding))
	inner.y = box.Min.Y + b.px(padding)
	inner.set(label(clip(item.Title), b.font(0, smallSize, b.Muted), smallLeading))
	inner.set(label(clip(item.Note), b.font(0, bodySize, b.Text), bodyLeading))
	box.Max.Y = inner.y + b.px(padding)
	b.fill(box, cornerRadius, b.Accent)
	b.fill(box.Inset(b.hairline()), cornerRadius-1, b.Page)
	b.sheet.zones = append(b.sheet.zones, zone{Rectangle: box, hint: item.Actions[0].Label, do: b.action(0)})
	b.y = box.Max.Y + b.px(margin)
}

// boxedFile is file, for a picture among the lines of a diff.
func (b *blockPen) boxedFile() {
	inside := *b
	inside.left, inside.right, inside.y = b.left+b.px(codeIndent), b.right-b.px(boxPadding), b.px(2)
	inside.file()
	b.y = inside.y
}

// drawsActions reports whether an item's head has its actions.
func drawsActions(item Item) bool {
	return item.Framed || item.Kind == Notice || item.Kind == Card || item.Kind == Gap || item.Kind == Comment
}
