//go:build cgo && unix && !darwin

package glfwhook

import (
	"unicode/utf8"

	"github.com/go-gl/glfw/v3.4/glfw"

	"agentdesk/gui/access"
)

// namedSymbols are X's keysyms for the keys that have no character of their own.
var namedSymbols = [...]uint16{
	glfw.KeySpace: ' ', glfw.KeyEscape: 0xff1b, glfw.KeyEnter: 0xff0d, glfw.KeyTab: 0xff09, glfw.KeyBackspace: 0xff08,
	glfw.KeyInsert: 0xff63, glfw.KeyDelete: 0xffff, glfw.KeyMenu: 0xff67, glfw.KeyPause: 0xff13, glfw.KeyPrintScreen: 0xff61,
	glfw.KeyHome: 0xff50, glfw.KeyLeft: 0xff51, glfw.KeyUp: 0xff52, glfw.KeyRight: 0xff53, glfw.KeyDown: 0xff54,
	glfw.KeyPageUp: 0xff55, glfw.KeyPageDown: 0xff56, glfw.KeyEnd: 0xff57,
	glfw.KeyCapsLock: 0xffe5, glfw.KeyScrollLock: 0xff14, glfw.KeyNumLock: 0xff7f,
	glfw.KeyLeftShift: 0xffe1, glfw.KeyRightShift: 0xffe2, glfw.KeyLeftControl: 0xffe3, glfw.KeyRightControl: 0xffe4,
	glfw.KeyLeftAlt: 0xffe9, glfw.KeyRightAlt: 0xffea, glfw.KeyLeftSuper: 0xffeb, glfw.KeyRightSuper: 0xffec,
	// The keypad without Num Lock, which is how Orca's commands use it.
	glfw.KeyKP0: 0xff9e, glfw.KeyKP1: 0xff9c, glfw.KeyKP2: 0xff99, glfw.KeyKP3: 0xff9b, glfw.KeyKP4: 0xff96,
	glfw.KeyKP5: 0xff9d, glfw.KeyKP6: 0xff98, glfw.KeyKP7: 0xff95, glfw.KeyKP8: 0xff97, glfw.KeyKP9: 0xff9a,
	glfw.KeyKPDecimal: 0xff9f, glfw.KeyKPDivide: 0xffaf, glfw.KeyKPMultiply: 0xffaa, glfw.KeyKPSubtract: 0xffad,
	glfw.KeyKPAdd: 0xffab, glfw.KeyKPEnter: 0xff8d, glfw.KeyKPEqual: 0xffbd,
}

// modifiers are GLFW's, in the order of their bits in X's mask. X's sixth is not used.
var modifiers = [...]glfw.ModifierKey{glfw.ModShift, glfw.ModCapsLock, glfw.ModControl, glfw.ModAlt, glfw.ModNumLock, 0, glfw.ModSuper}

func describe(s *stroke) access.Key {
	const waylandOffset = 8 // from the kernel's codes to X's
	k := access.Key{Down: s.action != glfw.Release, Symbol: symbolOf(s), Code: s.scancode, Text: string(s.typed)}
	if glfw.GetPlatform() == glfw.PlatformWayland {
		k.Code += waylandOffset
	}
	for bit, modifier := range modifiers {
		if s.mods&modifier != 0 {
			k.Modifiers |= 1 << bit
		}
	}
	return k
}

func symbolOf(s *stroke) int {
	const f1, keypad0, none, latin1, unicodeBase = 0xffbe, 0xffb0, 0xffffff, 0x100, 0x1000000
	r := utf8.RuneError
	switch {
	case s.key >= glfw.KeyF1 && s.key <= glfw.KeyF25:
		return f1 + int(s.key-glfw.KeyF1)
	case s.key >= glfw.KeyKP0 && s.key <= glfw.KeyKP9 && s.mods&glfw.ModNumLock != 0:
		return keypad0 + int(s.key-glfw.KeyKP0)
	case s.key > 0 && int(s.key) < len(namedSymbols) && namedSymbols[s.key] != 0:
		return int(namedSymbols[s.key])
	case len(s.typed) > 0:
		r = s.typed[0]
	case s.key > 0:
		r, _ = utf8.DecodeRuneInString(glfw.GetKeyName(s.key, s.scancode))
	}
	switch {
	case r == utf8.RuneError:
		return none
	case r < latin1:
		return int(r)
	}
	return unicodeBase + int(r)
}
