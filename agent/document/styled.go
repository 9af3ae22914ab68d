package document

import (
	"strconv"
	"strings"

	"agentdesk/agent/document/script"
)

// A textStyle is that part of how text looks which changes what it says.
type textStyle struct {
	script script.Position
	struck bool
	hidden bool // a reader does not see it, so neither does the model
	symbol bool // it is in the Symbol font, where m is µ
}

// A styledText is a line that is put together from runs. Neighbours in one style are marked as one.
type styledText struct {
	done, run strings.Builder
	style     textStyle
}

func (s *styledText) add(text string, style textStyle) {
	if text == "" || style.hidden {
		return
	}
	if style != s.style {
		s.endRun(text)
		s.style = style
	}
	s.run.WriteString(text)
}

func (s *styledText) endRun(next string) {
	s.done.WriteString(s.style.mark(s.run.String(), next))
	s.run.Reset()
}

func (s *styledText) String() string {
	s.endRun("")
	return s.done.String()
}

// mark writes text so that its style shows. next is the text that follows.
func (s textStyle) mark(text, next string) string {
	core := strings.TrimSpace(text)
	if core == "" {
		return text
	}
	before, after, _ := strings.Cut(text, core)
	core = withSymbols(core, s.symbol)
	opening, closing := s.script.Marks(core, after+next)
	core = opening + core + closing
	if s.struck {
		core = "~~" + core + "~~"
	}
	return before + core + after
}

// The characters of the Symbol font, from the codes 0x20 and 0xA0 on.
const (
	lowSymbols  = " !∀#∃%&∋()∗+,−./0123456789:;<=>?≅ΑΒΧΔΕΦΓΗΙϑΚΛΜΝΟΠΘΡΣΤΥςΩΞΨΖ[∴]⊥_‾αβχδεφγηιϕκλµνοπθρστυϖωξψζ{|}∼"
	highSymbols = "€ϒ′≤⁄∞ƒ♣♦♥♠↔←↑→↓°±″≥×∝∂•÷≠≡≈…⏐⎯↵ℵℑℜ℘⊗⊕∅∩∪⊃⊇⊄⊂⊆∈∉∠∇®©™∏√⋅¬∧∨⇔⇐⇑⇒⇓◊〈®©™∑"
)

// symbolArea is where Office puts the characters of fonts such as Symbol and Wingdings.
const symbolArea = 0xF000

func isPrivate(r rune) bool { return r&^0xFF == symbolArea }

// withSymbols gives the Symbol font's characters their meaning, and leaves a placeholder for those of
// any other such font.
func withSymbols(text string, inSymbolFont bool) string {
	if !inSymbolFont && !strings.ContainsFunc(text, isPrivate) {
		return text
	}
	low, high := []rune(lowSymbols), []rune(highSymbols)
	var b strings.Builder
	for _, r := range text {
		code := int(r)
		if isPrivate(r) {
			code -= symbolArea
		}
		switch {
		case inSymbolFont && code >= 0x20 && code-0x20 < len(low):
			b.WriteRune(low[code-0x20])
		case inSymbolFont && isPrivate(r) && code >= 0xA0 && code-0xA0 < len(high):
			b.WriteRune(high[code-0xA0])
		case isPrivate(r):
			b.WriteString("[symbol]")
		default:
			b.WriteRune(r)
		}
	}
	return b.String()
}

// officeStyle reads the properties of a run in Word, or of a run or a font in Excel.
func officeStyle(property func(name string) *node) (s textStyle) {
	isOn := func(n *node) bool {
		value := n.attr("val")
		return n != nil && value != "0" && value != "false" && value != "off"
	}
	switch property("vertAlign").attr("val") {
	case "superscript":
		s.script = script.Raised
	case "subscript":
		s.script = script.Lowered
	default:
		s.script = script.Of(percentage(property("position").attr("val")))
	}
	s.hidden = isOn(property("vanish"))
	s.struck = isOn(property("strike")) || isOn(property("dstrike"))
	s.symbol = property("rFonts").attr("ascii") == "Symbol" || property("rFont").attr("val") == "Symbol"
	return s
}

// withPrivateSymbols is for text of which only the characters in symbolArea are in the Symbol font.
func withPrivateSymbols(text string) string {
	var b strings.Builder
	for _, r := range text {
		b.WriteString(withSymbols(string(r), isPrivate(r)))
	}
	return b.String()
}

// percentage reads a number that may end in a percent sign, and is 0 for anything else.
func percentage(text string) float64 {
	number, _ := strconv.ParseFloat(strings.TrimSuffix(text, "%"), 64)
	return number
}
