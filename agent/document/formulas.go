package document

import (
	"cmp"
	"strings"
)

// officeMath writes an equation of Word or PowerPoint on one line.
func officeMath(n *node) string {
	part := func(name string) string { return officeMath(n.child(name)) }
	sign := func(name, usual string) string {
		if own := n.child(n.name+"Pr", name); own != nil {
			return own.attr("val")
		}
		return usual
	}
	if n == nil {
		return ""
	}
	switch n.name {
	case "t":
		return n.content()
	case "del", "moveFrom":
		return ""
	case "f":
		return fraction(part("num"), part("den"))
	case "sup":
		return bracketed("^", joinMath(n, officeMath, ""))
	case "sub", "lim":
		return bracketed("_", joinMath(n, officeMath, ""))
	case "rad":
		return radical(part("e"), part("deg"))
	case "nary":
		return sign("chr", "∫") + part("sub") + part("sup") + bracketed(" ", part("e"))
	case "func":
		return part("fName") + " " + part("e")
	case "acc":
		return part("e") + sign("chr", "\u0302")
	case "d":
		return sign("begChr", "(") + joinMath(n, officeMath, sign("sepChr", "|")) + sign("endChr", ")")
	case "m", "eqArr", "oMathPara":
		return joinMath(n, officeMath, "; ")
	case "mr":
		return joinMath(n, officeMath, ", ")
	}
	return joinMath(n, officeMath, "")
}

// mathML writes a formula of a web page or an OpenDocument file on one line.
func mathML(n *node) string {
	switch n.name {
	case "":
		return strings.TrimSpace(n.text)
	case "annotation", "annotation-xml":
		return ""
	case "mtable":
		return joinMath(n, mathML, "; ")
	case "mtr":
		return joinMath(n, mathML, ", ")
	}
	var parts []string
	for _, c := range n.nodes() {
		if text := mathML(c); text != "" || c.name != "" {
			parts = append(parts, text)
		}
	}
	parts = append(parts, "", "", "") // for any that are missing
	switch n.name {
	case "mfrac":
		return fraction(parts[0], parts[1])
	case "msup", "mover":
		return parts[0] + bracketed("^", parts[1])
	case "msub", "munder", "msubsup", "munderover":
		return parts[0] + bracketed("_", parts[1]) + bracketed("^", parts[2])
	case "mroot":
		return radical(parts[0], parts[1])
	case "msqrt":
		return radical(strings.Join(parts, ""), "")
	}
	return strings.Join(parts, "")
}

func joinMath(parent *node, read func(*node) string, separator string) string {
	var parts []string
	for _, n := range parent.nodes() {
		if text := read(n); text != "" {
			parts = append(parts, text)
		}
	}
	return strings.Join(parts, separator)
}

func fraction(above, below string) string { return "(" + above + ")/(" + below + ")" }

func radical(of, degree string) string {
	return cmp.Or(bracketed("root", degree), "√") + "(" + of + ")"
}

func bracketed(mark, text string) string {
	if text == "" {
		return ""
	}
	return mark + "(" + text + ")"
}
