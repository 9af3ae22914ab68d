package transcript

import "strings"

// ShowMatch scrolls to a message, and selects the place in it where match stands among the most
// of before and after. Those come from the message's source, so they need not all be on screen.
func (v *View) ShowMatch(messageKey, before, match, after string) {
	index, ok := v.content.find(messageKey)
	if !ok {
		return
	}
	best, bestFit := position{message: index}, -1
	parts := v.content.message(index).parts
	for i, p := range parts {
		if p.hidden || match == "" {
			continue
		}
		p.readAll()
		for block := range p.len() {
			text := p.text(block)
			for at := 0; ; at += len(match) {
				next := strings.Index(text[at:], match)
				if next < 0 {
					break
				}
				at += next
				if fit := agreement(text[:at], before, text[at+len(match):], after); fit > bestFit {
					best, bestFit = position{index, i, block, at}, fit
				}
			}
		}
	}
	v.content.invalidate()
	v.selection = selection{bestFit >= 0, v.content.mark(best), v.content.mark(best.at(best.offset + len(match))), byCharacter}
	v.expose(best)
	v.jumpTo(best, v.extent.Y/3)
}

// agreement counts the bytes by which two pairs of texts agree, going outwards from between them.
func agreement(before, wantBefore, after, wantAfter string) int {
	back, on := 0, 0
	for back < min(len(before), len(wantBefore)) && before[len(before)-1-back] == wantBefore[len(wantBefore)-1-back] {
		back++
	}
	for on < min(len(after), len(wantAfter)) && after[on] == wantAfter[on] {
		on++
	}
	return back + on
}

// Hold keeps the reader's place while messages are replaced by other versions: the top line
// stays where it is or, if its message goes, the one that replaces it starts there.
func (v *View) Hold() { v.place.following, v.place.held = false, true }

// Following reports whether the view keeps to the latest text.
func (v *View) Following() bool { return v.place.following }
