package tex

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// text reads the argument of \text, in which spaces count and dollars lead back to maths.
func (p *parser) text() node {
	if !p.take("{") {
		p.push(p.rawArgument() + "}")
	}
	return p.textGroup()
}

// textGroup reads up to and including a closing brace.
func (p *parser) textGroup() node {
	p.enter()
	defer func() { p.depth-- }()
	var atoms list
	var pending strings.Builder
	flush := func() {
		if pending.Len() > 0 {
			atoms = append(atoms, atom{body: words(typographic(pending.String()))})
			pending.Reset()
		}
	}
	for {
		p.expand()
		token := firstToken(p.rest)
		if token == "" || token == "}" {
			p.take("}")
			flush()
			return atoms.layout
		}
		if plain, ok := p.plainText(token); ok {
			pending.WriteString(plain)
			continue
		}
		flush()
		atoms = append(atoms, p.insideText(token))
	}
}

// plainText reads token if it stands for characters.
func (p *parser) plainText(token string) (string, bool) {
	if mark, ok := vocabulary().textAccents[token]; ok {
		p.next()
		return p.rawArgument() + mark, true
	}
	switch {
	case strings.TrimFunc(token, unicode.IsSpace) == "":
		p.skipSpace()
		return " ", true
	case token == "~":
		p.next()
		return " ", true
	case token[0] == '\\' || token == "{" || token == "$" && strings.Contains(p.rest[1:], "$"):
		return "", false
	}
	return p.next(), true
}

// insideText reads a group, a formula or a command.
func (p *parser) insideText(token string) atom {
	switch token {
	case "{":
		p.next()
		return atom{body: p.textGroup()}
	case "$", `\(`:
		p.next()
		return atom{body: toAlphabet(variables).of(p.parse(p.rawUntil(strings.Replace(token, "(", ")", 1))))}
	}
	a := p.nucleus()
	if len(token) > 2 && !strings.HasPrefix(token, `\text`) && a.class == spacer {
		p.skipSpace()
	}
	a.class = spacer
	return a
}

func typographic(text string) string {
	return vocabulary().ligatures.Replace(norm.NFC.String(text))
}

// textCommand reads text in an alphabet.
func textCommand(a alphabet) command {
	return func(p *parser) atom { return atom{body: toAlphabet(a).of(p.text())} }
}

// boldText keeps the slant of the text around it.
func boldText(p *parser) atom {
	body := p.text()
	return atom{body: func(s style) box {
		if s.alphabet == variables {
			s.alphabet = upright
		}
		return body(toBold(s))
	}}
}

// verbatim reads the likes of |a_b|, between any two equal characters.
func (p *parser) verbatim() atom {
	_, size := utf8.DecodeRuneInString(p.rest)
	text, rest, _ := strings.Cut(p.rest[size:], p.rest[:size])
	p.rest = rest
	return atom{body: toAlphabet(typewriter).of(words(text))}
}

// tag reads the label of an equation. Within a line of text it simply follows the formula.
func (p *parser) tag() atom {
	bare := p.take("*")
	label := list{{body: p.text()}}
	if !bare {
		label = list{{body: words("(")}, label[0], {body: words(")")}}
	}
	display := p.display
	return atom{class: spacer, body: func(s style) box {
		b := label.layout(style{job: s.job, level: textLevel, scale: 1, alphabet: upright})
		if display {
			return atMargin(b)
		}
		return row(blank(1), b)
	}}
}
