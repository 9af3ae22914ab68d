package markdown

import (
	"os"
	"strings"
	"testing"
)

func TestFormulasInText(t *testing.T) {
	for _, formula := range []string{
		`$x$`, `$2$`, `$2x + 1$`, `$a_1 * b_1 * c_1$`, `$ x + y $`, `$ x $`, `$O(n log n)$`, `$f(x) dx$`, `$\{a\}$`, `$\$5$`, `$[0, 1)$`, `$-1$`,
		`$area = width \times height$`, `$\text{if $x$ is odd}$`, `$a<b>c$`, `$x'$`, `$+$`, `$\text{面积}$`, `$AB$`, `$a \tag*{$b$}$`,
		`$$x$$`, `$$\sum_i x_i$$`, `\(x\)`, `\( not closed by $ \)`, `\[x^2\]`, `\[ 2x - 3 \]`, "\\(a +\nb\\)", "$$\na = b\n$$",
	} {
		check(t, false, []example{{"So " + formula + ", then.", "p So ‹m " + formula + "›, then."}})
	}
	check(t, false, []example{
		{`The $n$th of H$_2$O is $\sim$5`, `p The ‹m $n$›th of H‹m $_2$›O is ‹m $\sim$›5`},
		{`**$a$** \(b\)\(c\)`, `p ‹bm $a$› ‹m \(b\)›‹m \(c\)›`},
		{"面积是$x^2$。", "p 面积是‹m $x^2$›。"},
		{"$5 for $x$", "p $5 for ‹m $x$›"},
		{"# On $x$\n> - $y$", "h On ‹m $x$›; > - p ‹m $y$›"},
		{"`$x$` and $a `b$`", "p ‹c $x$› and $a ‹c b$›"},
		{"|$a^2$|\\(b^2\\)|$\\|x\\|$ `\\|`|\n|-|-|-|", "header ‹m $a^2$›\t‹m \\(b^2\\)›\t‹m $\\|x\\|$› ‹c |›"},
		{"| $|x|$ | $5 | $6 |\n|-|-|-|\n| $P(A | B)$ | $ | $ |", "header ‹m $|x|$›\t$5\t$6; row ‹m $P(A | B)$›\t$\t$"},
	})
}

func TestPricesAndVariablesAreNoFormulas(t *testing.T) {
	for _, text := range []string{
		"$5 and $10", "$5-$10", "$5k–$10k", "from $1,000 to $2,000.", "US$5 or CA$7", "5$ or 6$", "5 $ or 6 $", "$5 or 10$", "$5/$6",
		"Price ($) and cost ($)", "$5 + $3 = $8", "$20 ($)", "$$ to $$$", "$, $$ or $$$", "$$-$$$", "价格$5，另一个$6。", "$5，或者6$",
		"$HOME/$USER", "$PATH:$HOME", "${a}${b}", "$x = $y;", "$A_B and $C_D", "$(date) $(pwd)", "$1 $2", "$this->a = $b", "$ ls $ cd",
		"^a+$|^[a-z]+$", "^a+$ or ^b+$ then", "AS $$ BEGIN RETURN 1; END $$",
	} {
		check(t, false, []example{{text, "p " + text}})
	}
	check(t, false, []example{{`\$x\$ \[see above\]`, "p $x$ [see above]"}})
}

func TestDisplayedFormulas(t *testing.T) {
	check(t, false, []example{
		{"$$x$$", "math ‹m $$x$$›"},
		{"So\n\\[\nx\n\\]\nand", "p So; math ‹m $$x$$›; p and"},
		{"$$\na\n- b\n=\n$$", "math ‹m $$\na\n- b\n=\n$$›"},
		{"$$\nx\n$$ where", "math ‹m $$x$$›; p where"},
		{"1. So\n   $$\n   x\n   $$", "1 p So; . math ‹m $$x$$›"},
		{"So: $$\nx^2\n$$\nand", "p So: ‹m $$\nx^2\n$$›\nand"},
		{"```math\nx\n```", "math ‹m $$x$$›"},
		{"\\begin{align*}\na\n\nb\n\\end{align*}", "math ‹m $$\n\\begin{align*}\na\n\nb\n\\end{align*}\n$$›"},
		{"\\begin{document}", "p \\begin{document}"},
		{"$$\n\na = b\n\n\\to c\n\n$$\nText", "math ‹m $$\na = b\n\n\\to c\n$$›; p Text"},
		{"So $$\na^2\n$$\nb = 1\n$$\nc\n$$", "p So ‹m $$\na^2\n$$›\nb = 1; math ‹m $$c$$›"},
		{"$$\nx\n\nSo a_1 is small\n\n$$y$$", "math ‹m $$x$$›; p So a_1 is small; math ‹m $$y$$›"},
		{"$$\nx\n\nText", "math ‹m $$x$$›; p Text"},
	})
}

// shown returns the text of a growing document, and its formulas.
func shown(source string, growing bool) (text string, formulas []string) {
	d := parse(source, growing)
	for i := range d.Len() {
		for words, span := range d.Content(d.Block(i)).Pieces() {
			if span.Style&Formula == 0 {
				text += words
			} else {
				formulas = append(formulas, words)
			}
		}
	}
	return withoutSpace(text), formulas
}

func TestAFormulaNeverShowsAsTextWhileItArrives(t *testing.T) {
	data, err := os.ReadFile("../tex/testdata/formulas.txt")
	if err != nil {
		t.Fatal(err)
	}
	forms := []string{"So **$@$** then", `So \(@\) then`, "So\n$$@$$\nthen", "So\n\n\\[\n@\n\\]\nthen", "So\n```math\n@\n```\nthen", "| So |\n|-|\n| $@$ then |"}
	for i, formula := range strings.Split(strings.TrimSpace(string(data)), "\n") {
		if formula[0] == '#' {
			continue
		}
		source, seen := strings.Replace(forms[i%len(forms)], "@", formula, 1), 0
		for end := range len(source) + 1 {
			text, formulas := shown(source[:end], true)
			if !isStartOf("Sothen", text) || len(formulas) < seen || end == len(source) && len(formulas) != 1 {
				t.Errorf("%q shows %q and %q", source[:end], text, formulas)
				break
			}
			seen = len(formulas)
		}
	}
}

func TestGrowingFormulas(t *testing.T) {
	check(t, true, []example{
		{"Tea is $3", "p Tea is"},
		{"Tea is $3 and ca", "p Tea is $3 and ca"},
		{"See $HOME for mo", "p See $HOME for mo"},
		{"`$x", "p ‹c $x›"},
		{"$a_1 * b$ *and", "p ‹m $a_1 * b$› ‹i and›"},
		{"$$\n\\frac{a}{b}\n", "math"},
		{"$$\na \\\\\nb", "math ‹m $$a$$›"},
		{"$$\na\n$$\n", "math ‹m $$a$$›"},
	})
}

func TestFormulasInHTML(t *testing.T) {
	var page Page
	first, second := page.HTML(`So $x<\text{</span>}$`, "a"), page.HTML(`$$x \tag{1}$$`, "b")
	if !strings.Contains(first, `$x&lt;\text{&lt;/span&gt;}$`) || strings.Count(first, "<svg") != 2 || !strings.Contains(second, `class="tag"`) {
		t.Errorf("got\n%s\n%s", first, second)
	}
	if again := page.HTML("$x$", "c"); strings.Contains(again, "<path") || !strings.Contains(again, "<use") {
		t.Errorf("a glyph is defined twice: %s", again)
	}
	if deep := "$" + strings.Repeat("{", 100) + "x$"; !strings.Contains(page.HTML(deep, "d"), deep) {
		t.Error("a formula beyond the limits is lost")
	}
}
