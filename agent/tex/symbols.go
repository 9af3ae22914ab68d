package tex

// The tables give a character and then its names, with commas between those.
var symbolTables = [...]string{
	ordinary: `
		αalpha βbeta γgamma δdelta ϵepsilon εvarepsilon ζzeta ηeta θtheta ϑvartheta ιiota κkappa ϰvarkappa λlambda
		μmu νnu ξxi οomicron πpi ϖvarpi ρrho ϱvarrho σsigma ςvarsigma τtau υupsilon ϕphi φvarphi χchi ψpsi ωomega
		ΑAlpha ΒBeta ΓGamma ΔDelta ΕEpsilon ΖZeta ΗEta ΘTheta ΙIota ΚKappa ΛLambda ΜMu ΝNu ΞXi ΟOmicron ΠPi ΡRho
		ΣSigma ΤTau ΥUpsilon ΦPhi ΧChi ΨPsi ΩOmega,ohm
		∞infty,infin ∂partial ∇nabla ∀forall ∃exists,exist ∄nexists ¬neg,lnot ∅emptyset,empty ⌀varnothing ∁complement
		ℵaleph ℶbeth ℷgimel ℸdaleth ℏhbar,hslash ℓell ℘wp ℜRe ℑIm ℧mho ðeth 𝚤imath 𝚥jmath ′prime ‵backprime
		∠angle ∡measuredangle ∢sphericalangle △triangle ▽triangledown □square,Box ■blacksquare,qed ▲blacktriangle
		▼blacktriangledown ◊lozenge,Diamond ⊤top ⊥bot √surd ✓checkmark ✠maltese ♭flat ♮natural ♯sharp
		♣clubsuit ♢diamondsuit ♡heartsuit ♠spadesuit °degree,textdegree §S,textsection ¶P ©copyright ®circledR £pounds,textsterling €euro,texteuro ¥yen,textyen
		ÅAA ßss ‰permil,textperthousand ¢cent,textcent ™texttrademark †dag ‡ddag ⋮vdots |vert,textbar ‖Vert,| \backslash,textbackslash / . %% $$,textdollar ## && __,textunderscore µmicro,textmu
		~textasciitilde ^textasciicircum –textendash —textemdash æae œoe øo ÆAE ŒOE ØO åaa ıi`,
	operator: `
		∑sum ∏prod ∐coprod ∫int,intop,smallint ∬iint ∭iiint ⨌iiiint ∮oint ∯oiint ∰oiiint ⋃bigcup ⋂bigcap ⋁bigvee ⋀bigwedge
		⨁bigoplus ⨂bigotimes ⨀bigodot ⨄biguplus ⨆bigsqcup`,
	binaryOperator: `
		+ − ±pm,plusmn,textpm ∓mp ×times,texttimes ÷div ⋅cdot,centerdot,sdot · ∗ast ⋆star,bigstar ∘circ ∙bullet ∩cap ∪cup ⊎uplus ⊓sqcap ⊔sqcup
		∨vee,lor ∧wedge,land ∖setminus,smallsetminus ≀wr ⋄diamond ⊕oplus ⊖ominus ⊗otimes ⊘oslash ⊙odot ◯bigcirc
		△bigtriangleup ▽bigtriangledown ◁triangleleft ▷triangleright ⊲lhd ⊳rhd ⊴unlhd ⊵unrhd †dagger ‡ddagger ⨿amalg
		⋉ltimes ⋊rtimes ⊞boxplus ⊟boxminus ⊠boxtimes ⊡boxdot ⊛circledast ⊚circledcirc ⊝circleddash ∔dotplus ⊺intercal
		⊻veebar ⊼barwedge ⋒Cap ⋓Cup ⋎curlyvee ⋏curlywedge ⋇divideontimes &And`,
	relation: `
		= : <lt,textless >gt,textgreater ≤leq,le ≥geq,ge ≠neq,ne ≡equiv ∼sim,thicksim ≃simeq ≈approx,thickapprox ≊approxeq ≅cong ≇ncong ≁nsim
		∝propto,varpropto ≍asymp ≐doteq ≜triangleq ≗circeq ≑doteqdot ≒fallingdotseq ≓risingdotseq ∽backsim ≂eqsim
		≪ll ≫gg ⋘lll ⋙ggg ⩽leqslant ⩾geqslant ≦leqq ≧geqq ≲lesssim ≳gtrsim ⪅lessapprox ⪆gtrapprox ≶lessgtr ≷gtrless
		≮nless ≯ngtr ≰nleq,nleqslant ≱ngeq,ngeqslant ⪇lneq ⪈gneq ≨lneqq ≩gneqq ⋖lessdot ⋗gtrdot
		≺prec ≻succ ⪯preceq ⪰succeq ≼preccurlyeq ≽succcurlyeq ≾precsim ≿succsim ⊀nprec ⊁nsucc
		∈in,isin ∉notin ∋ni,owns ⊂subset ⊃supset ⊆subseteq,subseteqq ⊇supseteq,supseteqq ⊊subsetneq,varsubsetneq,subsetneqq
		⊋supsetneq,supsetneqq ⊈nsubseteq ⊉nsupseteq
		⊄nsubset ⋐Subset ⋑Supset ⊏sqsubset ⊐sqsupset ⊑sqsubseteq ⊒sqsupseteq
		∣mid,shortmid ∤nmid ∥parallel ∦nparallel ⟂perp ⊢vdash ⊣dashv ⊨models,vDash ⊩Vdash ⊬nvdash ⊭nvDash ⋈bowtie,Join
		⌣smile ⌢frown ∴therefore ∵because ≬between ⊲vartriangleleft ⊳vartriangleright ⊴trianglelefteq ⊵trianglerighteq
		⋫ntriangleright ⋭ntrianglerighteq ⋚lesseqgtr ⋛gtreqless ≏bumpeq ≖eqcirc ⋠npreceq ⋡nsucceq ∌notni ∷dblcolon
		△vartriangle ◀blacktriangleleft ▶blacktriangleright ⋪ntriangleleft ⋬ntrianglelefteq ⊸multimap
		→to,rightarrow,rarr ←gets,leftarrow,larr ↔leftrightarrow ⇒Rightarrow,rArr ⇐Leftarrow,lArr ⇔Leftrightarrow,hArr
		⟶longrightarrow ⟵longleftarrow ⟷longleftrightarrow ⟹Longrightarrow ⟸Longleftarrow ⟺Longleftrightarrow
		↦mapsto ⟼longmapsto ↤mapsfrom ↪hookrightarrow ↩hookleftarrow ↠twoheadrightarrow ↞twoheadleftarrow ↣rightarrowtail
		↑uparrow ↓downarrow ↕updownarrow ⇑Uparrow ⇓Downarrow ⇕Updownarrow ↗nearrow ↘searrow ↙swarrow ↖nwarrow
		⇀rightharpoonup ⇁rightharpoondown ↼leftharpoonup ↽leftharpoondown ⇌rightleftharpoons ⇋leftrightharpoons
		↾upharpoonright,restriction ⇉rightrightarrows ⇇leftleftarrows ⇄rightleftarrows ⇆leftrightarrows ⇈upuparrows ⇊downdownarrows
		↿upharpoonleft ⇃downharpoonleft ⇂downharpoonright ↬looparrowright ↢leftarrowtail
		⇝rightsquigarrow,leadsto ↭leftrightsquigarrow ↛nrightarrow ↚nleftarrow ↮nleftrightarrow ⇏nRightarrow ⇍nLeftarrow
		⇎nLeftrightarrow ↷curvearrowright ↶curvearrowleft ↻circlearrowright ↺circlearrowleft ⇛Rrightarrow ⇚Lleftarrow`,
	opening:     `(lparen [lbrack {lbrace ⟨langle,lang ⌊lfloor ⌈lceil |lvert ‖lVert ⟦llbracket ⟮lgroup ⌜ulcorner ⌞llcorner`,
	closing:     `)rparen ]rbrack }rbrace ⟩rangle,rang ⌋rfloor ⌉rceil |rvert ‖rVert ⟧rrbracket ⟯rgroup ⌝urcorner ⌟lrcorner ! ?`,
	punctuation: `, ; .ldotp ⋅cdotp`,
	inner:       `…ldots,hdots,textellipsis,dotsc,dotso,mathellipsis ⋯cdots,dotsb,dotsm,dotsi ⋱ddots ⋰iddots`,
}

const (
	accents = "\u0302hat,widehat \u0303tilde,widetilde \u030ccheck,widecheck \u0304bar \u20d7vec \u0307dot \u0308ddot " +
		"\u20dbdddot \u20dcddddot \u0301acute \u0300grave \u0306breve \u030amathring"
	spans = "⏞overbrace ⏟underbrace ⎴overbracket ⎵underbracket ⏜overparen,overarc,overgroup ⏝underparen,undergroup " +
		"→overrightarrow,underrightarrow ←overleftarrow,underleftarrow ↔overleftrightarrow,underleftrightarrow"
	labelledArrows = `→xrightarrow,xlongrightarrow ←xleftarrow,xlongleftarrow ↔xleftrightarrow ⇒xRightarrow ⇐xLeftarrow ⇔xLeftrightarrow ↦xmapsto
		↪xhookrightarrow ↠xtwoheadrightarrow ⇌xrightleftharpoons =xlongequal ↩xhookleftarrow ⇀xrightharpoonup ⇋xleftrightharpoons ⇄xrightleftarrows`

	functionNames = `sin cos tan cot sec csc cosec arcsin arccos arctan arccot arcsec arccsc sinh cosh tanh coth sech csch
		tg ctg arctg sh ch th log ln lg exp arg deg dim hom ker sgn tr Tr rank diag erf`
	limitNames = "lim max min sup inf det gcd lcm Pr plim"
)
