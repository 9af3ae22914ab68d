package tex

import (
	"strconv"
	"strings"
)

// A macro is TeX that a command stands for, with #1 to #9 for its arguments.
type macro struct {
	arguments int
	text      string
}

// expand replaces the macros that come next with their text. A formula's own come before the built-in ones.
func (p *parser) expand() {
	for {
		name := firstToken(p.rest)
		if !strings.HasPrefix(name, `\`) {
			return
		}
		m, ok := p.macros[name]
		if !ok {
			m, ok = vocabulary().macros[name]
		}
		if !ok {
			return
		}
		p.origin = p.offset()
		p.next()
		p.push(m.with(&p.input))
	}
}

// with reads the macro's arguments, and returns its text with those in place.
func (m macro) with(in *input) string {
	arguments := make([]string, m.arguments)
	for i := range arguments {
		arguments[i] = in.rawArgument()
	}
	var text strings.Builder
	for rest := m.text; rest != "" && text.Len() <= maxExpanded; {
		piece := firstToken(rest)
		rest = rest[len(piece):]
		if piece == "#" && rest != "" && '1' <= rest[0] && int(rest[0]-'0') <= len(arguments) {
			piece, rest = arguments[rest[0]-'1'], rest[1:]
		}
		text.WriteString(piece)
		if strings.Contains(piece, `\`) && isLetter(rune(piece[len(piece)-1])) {
			text.WriteByte(' ') // or a letter after it would join the command's name
		}
	}
	return text.String()
}

func (p *parser) define(name string, m macro) atom {
	if p.macros == nil {
		p.macros = map[string]macro{}
	}
	p.macros[strings.TrimSpace(name)] = m
	return unseen()
}

func (p *parser) newCommand() atom {
	p.take("*")
	name := p.rawArgument()
	count, _ := p.rawOption()
	arguments, _ := strconv.Atoi(count)
	return p.define(name, macro{min(max(arguments, 0), 9), p.rawArgument()})
}

func (p *parser) def() atom {
	name, arguments := p.next(), 0
	for arguments < 9 && p.take("#") {
		p.next()
		arguments++
	}
	return p.define(name, macro{arguments, p.rawArgument()})
}

func (p *parser) declareOperator() atom {
	command := `\operatorname`
	if p.take("*") {
		command += "*"
	}
	name := p.rawArgument()
	return p.define(name, macro{0, command + "{" + p.rawArgument() + "}"})
}

// builtInMacros has a line for each: its names, an equals sign and its text.
const builtInMacros = `
\iff = \;\Longleftrightarrow\;
\implies = \;\Longrightarrow\;
\impliedby = \;\Longleftarrow\;
\bmod = \mathbin{\mathrm{mod}}
\pmod = \pod{\mathrm{mod}\mkern6mu#1}
\pod = \modspace(#1)
\mod = \modspace\mathrm{mod}\mkern6mu#1
\colon = \mkern2mu{:}\mkern6mu
\coloneqq \coloneq = \mathrel{\raisebox{0.034em}{:}}\mkern-1mu=
\eqqcolon = =\mkern-1mu\mathrel{\raisebox{0.034em}{:}}
\limsup \varlimsup = \operatorname*{lim\,sup}
\liminf \varliminf = \operatorname*{lim\,inf}
\argmax = \operatorname*{arg\,max}
\argmin = \operatorname*{arg\,min}
\varinjlim = \mathop{\underrightarrow{\mathrm{lim}}}
\varprojlim = \mathop{\underleftarrow{\mathrm{lim}}}
\idotsint = \int\cdots\int
\bra = \mathinner{\langle{#1}|}
\ket = \mathinner{|{#1}\rangle}
\braket = \mathinner{\langle{#1}\rangle}
\Bra = \left\langle#1\right|
\Ket = \left|#1\right\rangle
\Braket = \left\langle#1\right\rangle
\set = \{\,#1\,\}
\Set = \left\{\,#1\,\right\}
\dashrightarrow = \mathrel{\text{-\,-}\mkern-2mu{\to}}
\underbar = \underline{\text{#1}}
\ketbra = \mathinner{|{#1}\rangle\langle{#2}|}
\expval = \left\langle#1\right\rangle
\dd \diff = \mathop{}\!\mathrm{d}
\sideset = \mathop{{\vphantom{#3}}#1\mathop{#3}\nolimits#2}
\operatornamewithlimits = \operatorname*
\textsuperscript = {}^{\text{#1}}
\textsubscript = {}_{\text{#1}}
\textcircled = \text{(#1)}
\celsius \textcelsius = \text{°C}
\angl = \overline{#1\,}\mkern-2.5mu|
\upmu = \mathrm{\mu}
\uppi = \mathrm{\pi}
\url = \texttt{#1}
\abs = \left|#1\right|
\norm = \left\|#1\right\|
\cfrac = \dfrac{\strut#1}{\strut#2}
\nicefrac \sfrac = {}^{#1}\!/_{\!#2}
\cancelto = \cancel{#2}^{#1}
\prescript = {}^{#1}_{#2}#3
\stackrel = \mathrel{\overset{#1}{#2}}
\mathstrut = \vphantom{(}
\strut = \rule[-0.3em]{0em}{1.15em}
\fbox \framebox = \boxed{\text{#1}}
\colorbox = \boxed{\text{#2}}
\fcolorbox = \boxed{\text{#3}}
\href = #2
\eqref = \text{(#1)}
\ref = \text{#1}
\R \Reals = \mathbb{R}
\N = \mathbb{N}
\Z = \mathbb{Z}
\Q = \mathbb{Q}
\C \Complex = \mathbb{C}
\Bbbk = \mathbb{k}
\varGamma = \mathit{\Gamma}
\varDelta = \mathit{\Delta}
\varTheta = \mathit{\Theta}
\varLambda = \mathit{\Lambda}
\varXi = \mathit{\Xi}
\varUpsilon = \mathit{\Upsilon}
\varPi = \mathit{\Pi}
\varSigma = \mathit{\Sigma}
\varPhi = \mathit{\Phi}
\varPsi = \mathit{\Psi}
\varOmega = \mathit{\Omega}
\TeX = \mathrm{T\kern-.17em\raisebox{-.22em}{E}\kern-.12em X}
\LaTeX = \mathrm{L\kern-.36em\raisebox{.2em}{$\scriptstyle\mathrm A$}\kern-.15em\TeX}
`

func readMacros() map[string]macro {
	macros := map[string]macro{}
	for line := range strings.Lines(builtInMacros) {
		names, text, _ := strings.Cut(strings.TrimSpace(line), " = ")
		m := macro{text: text}
		for n := 1; n <= 9; n++ {
			if strings.Contains(text, "#"+strconv.Itoa(n)) {
				m.arguments = n
			}
		}
		for name := range strings.FieldsSeq(names) {
			macros[name] = m
		}
	}
	return macros
}
