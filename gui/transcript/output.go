package transcript

import (
	"cmp"
	"image/color"

	"agentdesk/agent/termtext"
	"agentdesk/gui/typeset"
)

// outputLine draws a line of what a program wrote. Its escape sequences are read only here, on screen.
func (b *blockPen) outputLine() {
	before := b.part.doc.Listing(b.block).Text[:b.block.Start]
	plain, runs := termtext.Line(b.part.doc.Source(b.block), termtext.StyleAfter(before))
	text := passage{text: plain, leading: codeLeading, wrap: typeset.Exact}
	for _, run := range runs {
		text.spans = append(text.spans, typeset.Span{End: run.End, Style: b.terminalFont(run.Style)})
	}
	b.sheet.text = plain
	inner := b.between(b.left+b.px(boxPadding), b.right-b.px(boxPadding))
	b.markWrapped(inner.setLinked(text))
	b.y = inner.y
}

// terminalFont shows a coloured background as ink, so that the text is legible in either theme.
func (s *style) terminalFont(asked termtext.Style) typeset.Style {
	look := s.font(typeset.Mono, codeSize, s.Text)
	if asked.Bold {
		look.Font |= typeset.Bold
	}
	if hue := cmp.Or(asked.Ink, asked.Paper); hue != termtext.None {
		look.Color = s.hue(hue)
	} else if asked.Faint {
		look.Color = s.Muted
	}
	return look
}

func (s *style) hue(hue termtext.Hue) color.NRGBA {
	return [...]color.NRGBA{
		termtext.Red: s.Bad, termtext.Green: s.Good, termtext.Yellow: s.Waiting,
		termtext.Blue: s.Accent, termtext.Magenta: s.Purple, termtext.Cyan: s.Cyan,
	}[hue]
}
