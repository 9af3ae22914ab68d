// Package look holds AgentDesk's colours and sizes, as a palette for widgets that
// paint themselves and as a Fyne theme for the stock ones.
package look

import (
	"image/color"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/theme"
)

// Text sizes, in Fyne's units.
const (
	BodySize  = 14
	SmallSize = 12
	TitleSize = 17
)

// A Palette names every colour by its role. Each ink can be read on each surface, fill and mark.
type Palette struct {
	Dark bool

	Page, Sidebar, Raised, Chosen, Line, Scrim color.NRGBA // surfaces; Raised is behind code and prompts
	Edge                                       color.NRGBA // of a field or a check box, and a scroll bar's thumb
	Text, Muted                                color.NRGBA
	Accent, OnAccent                           color.NRGBA
	Good, GoodFill                             color.NRGBA
	Bad, BadFill                               color.NRGBA
	Waiting, WaitingFill                       color.NRGBA
	Purple, Cyan                               color.NRGBA // for code and a program's output, beside the inks above

	// These mark stretches of text. They are opaque, so that the contrast does not depend on what lies below.
	Selection, Match, CurrentMatch color.NRGBA
	AddedWord, RemovedWord         color.NRGBA
}

func rgb(hex uint32) color.NRGBA { return rgba(hex, 0xff) }

func rgba(hex uint32, alpha uint8) color.NRGBA {
	return color.NRGBA{R: uint8(hex >> 16), G: uint8(hex >> 8), B: uint8(hex), A: alpha}
}

var light = Palette{
	Page: rgb(0xffffff), Sidebar: rgb(0xf4f4f2), Raised: rgb(0xf1f1ee), Chosen: rgb(0xe5e5e1),
	Line: rgb(0xe0e0dc), Edge: rgb(0x85867f), Scrim: rgba(0x000000, 0x60),
	Text: rgb(0x1c1d21), Muted: rgb(0x5c606a),
	Accent: rgb(0x2a58c6), OnAccent: rgb(0xffffff),
	Good: rgb(0x136d34), GoodFill: rgb(0xdff3e4),
	Bad: rgb(0xb52525), BadFill: rgb(0xfde8e6),
	Waiting: rgb(0x8a5100), WaitingFill: rgb(0xfff5e2),
	Purple: rgb(0x7a3eb1), Cyan: rgb(0x0f6875),
	Selection: rgb(0xd0e1ff), Match: rgb(0xfff2b8), CurrentMatch: rgb(0xffdb8a),
	AddedWord: rgb(0xb7ebc5), RemovedWord: rgb(0xffd4cf),
}

var dark = Palette{
	Dark: true,
	Page: rgb(0x18191c), Sidebar: rgb(0x111214), Raised: rgb(0x232428), Chosen: rgb(0x27282d),
	Line: rgb(0x2e3035), Edge: rgb(0x70747e), Scrim: rgba(0x000000, 0x99),
	Text: rgb(0xececee), Muted: rgb(0xa2a6af),
	Accent: rgb(0x7ea2ff), OnAccent: rgb(0x111214),
	Good: rgb(0x5fcf8a), GoodFill: rgb(0x16301f),
	Bad: rgb(0xff8a80), BadFill: rgb(0x3a1c1a),
	Waiting: rgb(0xf0b354), WaitingFill: rgb(0x2c2414),
	Purple: rgb(0xcba6f7), Cyan: rgb(0x66c6d4),
	Selection: rgb(0x253963), Match: rgb(0x3b3418), CurrentMatch: rgb(0x533209),
	AddedWord: rgb(0x154426), RemovedWord: rgb(0x642522),
}

// Current returns the palette that the running app shows.
func Current() Palette {
	if theme.Color(theme.ColorNameBackground) == dark.Page {
		return dark
	}
	return light
}

// Theme applies the palette to Fyne's own widgets.
type Theme struct {
	// Variant is "light" or "dark"; anything else follows the system.
	Variant string
}

func (t Theme) palette(system fyne.ThemeVariant) (Palette, fyne.ThemeVariant) {
	if t.Variant == "dark" || t.Variant != "light" && system == theme.VariantDark {
		return dark, theme.VariantDark
	}
	return light, theme.VariantLight
}

// Color implements fyne.Theme.
func (t Theme) Color(name fyne.ThemeColorName, system fyne.ThemeVariant) color.Color {
	p, variant := t.palette(system)
	switch name {
	case theme.ColorNameBackground, theme.ColorNameInputBackground, theme.ColorNameOverlayBackground, theme.ColorNameMenuBackground:
		return p.Page
	case theme.ColorNameButton, theme.ColorNameDisabledButton, theme.ColorNameHeaderBackground:
		return p.Raised
	case theme.ColorNameForeground:
		return p.Text
	case theme.ColorNamePlaceHolder, theme.ColorNameDisabled:
		return p.Muted
	case theme.ColorNameInputBorder:
		return p.Edge
	case theme.ColorNameSeparator:
		return p.Line
	case theme.ColorNamePrimary, theme.ColorNameHyperlink:
		return p.Accent
	case theme.ColorNameForegroundOnPrimary:
		return p.OnAccent
	case theme.ColorNameSelection, theme.ColorNameFocus:
		return p.Selection
	case theme.ColorNameShadow:
		return rgba(0x000000, 0x18)
	case theme.ColorNameScrollBar:
		return p.Edge
	case theme.ColorNameSuccess:
		return p.Good
	case theme.ColorNameError:
		return p.Bad
	case theme.ColorNameWarning:
		return p.Waiting
	}
	return theme.DefaultTheme().Color(name, variant)
}

// Size implements fyne.Theme.
func (Theme) Size(name fyne.ThemeSizeName) float32 {
	switch name {
	case theme.SizeNameText:
		return BodySize
	case theme.SizeNameCaptionText:
		return SmallSize
	case theme.SizeNameInputRadius, theme.SizeNameSelectionRadius:
		return 8
	}
	return theme.DefaultTheme().Size(name)
}

// Font implements fyne.Theme.
func (Theme) Font(style fyne.TextStyle) fyne.Resource { return theme.DefaultTheme().Font(style) }

// Icon implements fyne.Theme.
func (Theme) Icon(name fyne.ThemeIconName) fyne.Resource { return theme.DefaultTheme().Icon(name) }
