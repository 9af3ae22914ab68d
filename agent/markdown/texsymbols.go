package markdown

import (
	"strings"
	"sync"
)

const (
	texRelations = "=<>≤≥≠≈≡∼≃≅∝≪≫∈∉∋⊂⊆⊃⊇→←↔⇒⇐⇔↦⟹⟺∣⊥∥"
	texOperators = "+−±∓×÷·∘∗∪∩∖∧∨⊕⊗"
	texNames     = " sin cos tan cot sec csc arcsin arccos arctan sinh cosh tanh log ln lg exp lim min max sup inf" +
		" det dim gcd deg arg ker Pr mod ∑ ∏ ∫ ∬ ∭ ∮ ⋃ ⋂ "

	// texTable alternates commands and what they stand for.
	texTable = `alpha α beta β gamma γ delta δ epsilon ϵ varepsilon ε zeta ζ eta η theta θ vartheta ϑ iota ι
kappa κ lambda λ mu μ nu ν xi ξ pi π rho ρ sigma σ tau τ upsilon υ phi ϕ varphi φ chi χ psi ψ omega ω
Gamma Γ Delta Δ Theta Θ Lambda Λ Xi Ξ Pi Π Sigma Σ Upsilon Υ Phi Φ Psi Ψ Omega Ω
sum ∑ prod ∏ int ∫ iint ∬ iiint ∭ oint ∮ bigcup ⋃ bigcap ⋂ bmod mod
pm ± mp ∓ times × div ÷ cdot · circ ∘ ast ∗ cup ∪ cap ∩ setminus ∖ land ∧ wedge ∧ lor ∨ vee ∨ oplus ⊕ otimes ⊗
le ≤ leq ≤ ge ≥ geq ≥ lt < gt > ne ≠ neq ≠ approx ≈ equiv ≡ sim ∼ simeq ≃ cong ≅ propto ∝ ll ≪ gg ≫
in ∈ notin ∉ ni ∋ subset ⊂ subseteq ⊆ supset ⊃ supseteq ⊇ mid ∣ perp ⊥ parallel ∥
to → rightarrow → leftarrow ← gets ← leftrightarrow ↔ Rightarrow ⇒ Leftarrow ⇐ Leftrightarrow ⇔ mapsto ↦ implies ⟹ iff ⟺
infty ∞ partial ∂ nabla ∇ forall ∀ exists ∃ neg ¬ emptyset ∅ varnothing ∅ hbar ℏ ell ℓ angle ∠ prime ′ top ⊤ therefore ∴
ldots … dots … cdots ⋯ langle ⟨ rangle ⟩ lfloor ⌊ rfloor ⌋ lceil ⌈ rceil ⌉ lvert | rvert | vert | Vert ‖ | ‖
{ { } } % % $ $ & & # # _ _`
)

var texSymbols = sync.OnceValue(func() map[string]string {
	symbols := map[string]string{`\`: "\n", ",": "\u2009", ";": " ", ":": " ", " ": " ", "quad": "\u2003", "qquad": "\u2003\u2003"}
	for ignored := range strings.FieldsSeq("! displaystyle limits big Big bigg Bigg bigl bigr") {
		symbols[ignored] = ""
	}
	for name := range strings.FieldsSeq(texNames) {
		symbols[name] = name
	}
	table := strings.Fields(texTable)
	for i := 0; i < len(table); i += 2 {
		symbols[table[i]] = table[i+1]
	}
	return symbols
})

var (
	texAccents = map[string]string{
		"hat": "\u0302", "tilde": "\u0303", "bar": "\u0304", "overline": "\u0305", "dot": "\u0307", "ddot": "\u0308", "vec": "\u20d7",
	}
	texSigns        = strings.NewReplacer("-", "−", "*", "∗", "'", "′", "&", "", "~", " ")
	texDoubleStruck = strings.NewReplacer("R", "ℝ", "N", "ℕ", "Z", "ℤ", "Q", "ℚ", "C", "ℂ", "P", "ℙ", "E", "𝔼")
)
