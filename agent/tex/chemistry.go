package tex

import (
	"strings"
	"unicode"
)

// chemistry reads the argument of \ce: formulas and reactions, as in 2H2 + O2 -> 2H2O.
func (p *parser) chemistry() atom {
	var out strings.Builder
	in := input{rest: p.rawArgument()}
	for in.peek() != "" {
		if arrow, ok := cutArrow(&in); ok {
			out.WriteString(arrow)
		} else {
			out.WriteString(reactionWord(in.rawUntil(" ")))
		}
	}
	return atom{body: toAlphabet(upright).of(p.parse(out.String()))}
}

// cutArrow reads a reaction's arrow with its labels, and returns it as TeX.
func cutArrow(in *input) (string, bool) {
	for _, arrow := range [...][2]string{
		{"<=>", `\xrightleftharpoons`}, {"<->", `\xleftrightarrow`}, {"->", `\xrightarrow`}, {"<-", `\xleftarrow`},
	} {
		rest, ok := strings.CutPrefix(in.rest, arrow[0])
		if !ok {
			continue
		}
		in.rest = rest
		var labels [2]string
		for i := 0; i < len(labels) && strings.HasPrefix(in.rest, "["); i++ {
			labels[i], _ = in.rawOption()
		}
		return arrow[1] + `[\ce{` + labels[1] + `}]{\;\ce{` + labels[0] + `}\;}`, true
	}
	return "", false
}

// reactionWord returns the TeX for one word of a reaction.
func reactionWord(word string) string {
	switch word {
	case "+", "=":
		return word
	case "^":
		return `{\uparrow}`
	case "v":
		return `{\downarrow}`
	}
	return species(word)
}

// species lowers the counts and raises the charges in the likes of 2SO4^2-.
func species(word string) string {
	var out strings.Builder
	counting := false // a number here counts atoms, not molecules
	for in := (input{rest: strings.ReplaceAll(word, "$", "")}); in.peek() != ""; {
		switch token := in.next(); {
		case unicode.IsDigit(rune(token[0])) && counting:
			out.WriteString("_{" + token + in.run("0123456789") + "}")
		case unicode.IsDigit(rune(token[0])):
			out.WriteString(token + in.run("0123456789./") + `\,`)
		case token == "^" || token == "_":
			out.WriteString(token + "{" + in.script() + "}")
		case (token == "+" || token == "-") && (in.rest == "" || in.rest[0] == '('):
			out.WriteString("^" + token)
		case token == "*" || token == ".":
			out.WriteString(`\cdot `)
			counting = false
		default:
			out.WriteString(bond(token))
			counting = true
		}
	}
	return out.String()
}

func bond(token string) string {
	switch token {
	case "-", "=":
		return "{" + token + "}"
	case "#":
		return `{\equiv}`
	}
	return token + " "
}
