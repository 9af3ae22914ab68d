package tex

import "strings"

// An alphabet is a look for letters. Unicode has a range of characters for each.
type alphabet uint8

const (
	variables alphabet = iota // italic, but for Greek capitals
	upright
	italic
	boldUpright
	calligraphic
	fraktur
	blackboard
	sansSerif
	typewriter
)

// ranges say where an alphabet's A, Alpha and 0 are. It lacks those that are zero.
type ranges struct{ latin, greek, digits rune }

// alphabets has the ranges of each, plain and then bold.
var alphabets = [...][2]ranges{
	variables:    {{0x1d434, 0x1d6e2, 0}, {0x1d468, 0x1d71c, 0x1d7ce}},
	upright:      {{}, {0x1d400, 0x1d6a8, 0x1d7ce}},
	italic:       {{0x1d434, 0x1d6e2, 0}, {0x1d468, 0x1d71c, 0x1d7ce}},
	boldUpright:  {{0x1d400, 0x1d6a8, 0x1d7ce}, {0x1d400, 0x1d6a8, 0x1d7ce}},
	calligraphic: {{0x1d49c, 0, 0}, {0x1d4d0, 0, 0x1d7ce}},
	fraktur:      {{0x1d504, 0, 0}, {0x1d56c, 0, 0x1d7ce}},
	blackboard:   {{0x1d538, 0, 0x1d7d8}, {0x1d538, 0, 0x1d7d8}},
	sansSerif:    {{0x1d5a0, 0, 0x1d7e2}, {0x1d5d4, 0x1d756, 0x1d7ec}},
	typewriter:   {{0x1d670, 0, 0x1d7f6}, {0x1d670, 0, 0x1d7f6}},
}

// greek is in the order of Unicode's mathematical alphabets.
const (
	greekCapitals = "ΑΒΓΔΕΖΗΘΙΚΛΜΝΞΟΠΡϴΣΤΥΦΧΨΩ∇"
	greek         = greekCapitals + "αβγδεζηθικλμνξοπρςστυφχψω∂ϵϑϰϕϱϖ"
)

// letter returns r in the alphabet, or r itself if that has no such character.
func (a alphabet) letter(r rune, bold bool) rune {
	if a == variables && strings.ContainsRune(greekCapitals, r) {
		a = upright
	}
	starts := alphabets[a][0]
	if bold {
		starts = alphabets[a][1]
	}
	var start, index rune
	switch {
	case isLetter(r):
		start, index = starts.latin, latinIndex(r)
	case '0' <= r && r <= '9':
		start, index = starts.digits, r-'0'
	case r >= 'Α' && strings.ContainsRune(greek, r):
		before, _, _ := strings.Cut(greek, string(r))
		start, index = starts.greek, rune(len([]rune(before)))
	}
	if start == 0 {
		return r
	}
	if older, ok := vocabulary().olderLetters[start+index]; ok {
		return older
	}
	return start + index
}

// olderLetters maps the gaps in the alphabets to the characters that Unicode had already.
func olderLetters() map[rune]rune {
	letters := map[rune]rune{}
	for a, pairs := range map[alphabet]string{
		italic: "hℎ", calligraphic: "BℬEℰFℱHℋIℐLℒMℳRℛeℯgℊoℴ", fraktur: "CℭHℌIℑRℜZℨ", blackboard: "CℂHℍNℕPℙQℚRℝZℤ",
	} {
		runes := []rune(pairs)
		for i := 0; i < len(runes); i += 2 {
			letters[alphabets[a][0].latin+latinIndex(runes[i])] = runes[i+1]
		}
	}
	return letters
}

func latinIndex(r rune) rune {
	if r >= 'a' {
		return r - 'a' + 26
	}
	return r - 'A'
}
