package tex

import "strings"

// diagram reads the body of a CD environment: objects, with arrows such as @>f>> and @VgVV between them.
func (p *parser) diagram() atom {
	in := input{rest: p.rawUntil(`\end`)}
	p.rawArgument()
	var rows []string
	for in.peek() != "" {
		rows = append(rows, diagramRow(in.rawUntil(`\\`)))
	}
	return atom{body: p.parse(`\quad\begin{matrix}` + strings.Join(rows, `\\[0.4em]`) + `\end{matrix}\quad`)}
}

// diagramRow returns a row of a matrix. An upright arrow takes an object's column, and any other the column between two.
func diagramRow(row string) string {
	var out strings.Builder
	in := input{rest: row}
	for in.rest != "" {
		out.WriteString(in.rawUntil("@"))
		kind, first, second := in.next(), "", ""
		if len(kind) == 1 && strings.ContainsAny(kind, "><VA") {
			first, second = in.rawUntil(kind), in.rawUntil(kind)
		}
		across := `[{` + second + `}]{\quad{` + first + `}\quad}&`
		left, right := `\mathllap{\scriptstyle `+first+`}`, `\mathrlap{\scriptstyle `+second+`}&&`
		switch kind {
		case ">":
			out.WriteString(`&\xrightarrow` + across)
		case "<":
			out.WriteString(`&\xleftarrow` + across)
		case "=":
			out.WriteString(`&\xlongequal` + across)
		case "V":
			out.WriteString(left + `\Big\downarrow` + right)
		case "A":
			out.WriteString(left + `\Big\uparrow` + right)
		case "|":
			out.WriteString(`\Big\|&&`)
		case ".": // no arrow
			out.WriteString("&&")
		default:
			out.WriteString(kind)
		}
	}
	return strings.TrimSuffix(out.String(), "&&")
}
