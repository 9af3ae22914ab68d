package tex

import (
	"regexp"
	"strings"
	"sync"
)

// unitNames are those of siunitx. They are commands only within a unit.
const (
	unitPrefixes = "pico=p nano=n micro=µ milli=m centi=c deci=d kilo=k mega=M giga=G tera=T"
	unitNames    = `meter=m metre=m second=s gram=g kilogram=kg ampere=A kelvin=K mole=mol candela=cd newton=N joule=J watt=W
		pascal=Pa hertz=Hz volt=V coulomb=C farad=F henry=H tesla=T weber=Wb ohm=Ω liter=L litre=L hour=h minute=min day=d
		electronvolt=eV radian=rad decibel=dB bar=bar byte=B bit=bit percent=\% degree=° celsius=°C degreeCelsius=°C`
)

func (c commands) addUnits() {
	c.add("num", func(p *parser) atom { return p.quantity(p.unitArgument(), "") })
	c.add("si unit", func(p *parser) atom { return p.quantity("", p.unitArgument()) })
	c.add("SI qty", func(p *parser) atom { return p.quantity(p.unitArgument(), p.unitArgument()) })
	c.add("pu", func(p *parser) atom {
		written := strings.TrimSpace(p.rawArgument())
		number := numberPattern().FindString(written)
		return p.quantity(number, written[len(number):])
	})
}

// unitArgument takes only a group. The physics package has a \qty too, which a bracket follows.
func (p *parser) unitArgument() string {
	if p.peek() != "{" {
		return ""
	}
	return p.rawArgument()
}

var numberPattern = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^([-+]?[\d.,]+)(?:[eE]\+?(-?\d+))?`) })

// quantity sets a number such as 3e8 with its unit. Either may be empty.
func (p *parser) quantity(number, unit string) atom {
	if parts := numberPattern().FindStringSubmatch(number); parts != nil && parts[2] != "" {
		number = parts[1] + `\times10^{` + parts[2] + "}" + number[len(parts[0]):]
	}
	number = strings.ReplaceAll(number, ",", "{,}")
	if number != "" && unit != "" {
		number += `\,`
	}
	return atom{body: p.parse(number + `\mathrm{` + unitTeX(unit) + "}")}
}

// unitTeX rewrites the likes of \kilo\meter\per\hour, or of kJ mol-1.
func unitTeX(unit string) string {
	var out strings.Builder
	gap := "" // before the next unit
	for in := (input{rest: strings.TrimSpace(unit)}); in.rest != ""; {
		token := firstToken(in.rest)
		if exponent := in.run("-0123456789"); exponent != "" {
			out.WriteString("^{" + exponent + "}")
			continue
		}
		in.rest = in.rest[len(token):]
		prefix, name := vocabulary().unitPrefixes[token], vocabulary().unitNames[token]
		switch {
		case prefix != "":
			out.WriteString(gap + prefix)
			gap = ""
		case name != "":
			out.WriteString(gap + name)
			gap = `\,`
		case token == `\per`, token == "/":
			in.run("/")
			out.WriteString("/")
			gap = ""
		case token == `\squared`:
			out.WriteString("^2")
		case token == `\cubed`:
			out.WriteString("^3")
		case token == "^", token == "_":
			out.WriteString(token + "{" + in.script() + "}")
		case token == " ", token == ".":
			out.WriteString(`\,`)
			gap = ""
		default:
			out.WriteString(token + " ")
		}
	}
	return out.String()
}

func readUnits(table string) map[string]string {
	symbols := map[string]string{}
	for entry := range strings.FieldsSeq(table) {
		name, symbol, _ := strings.Cut(entry, "=")
		symbols[`\`+name] = symbol
	}
	return symbols
}
