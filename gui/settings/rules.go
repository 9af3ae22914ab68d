package settings

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"

	"fyne.io/fyne/v2"
	"github.com/dustin/go-humanize/english"

	"agentdesk/agent/controller"
	"agentdesk/approvals"
	"agentdesk/approvals/shell"
	"agentdesk/gui/access"
	"agentdesk/gui/kit"
	"agentdesk/storage/settings"
)

// A placedRule is a rule, and the name of its place if it is the first there.
type placedRule struct {
	approvals.Rule
	heading string
}

func (d *Dialog) rulesPage() page {
	rules := &paged[placedRule]{dialog: d, view: kit.Either(), card: d.ruleCard,
		none: "No rules. Add one here, or beside a request when you answer it."}
	rules.fill(listPage, d.rulesByPlace)
	return page{
		about: "A rule answers in your place, and deny wins. It is no sandbox: it sees only what an agent asks about, and an allowed command may do anything.",
		actions: []fyne.CanvasObject{kit.NewButton("Add rule", kit.Primary, func() {
			openRuleForm(d, approvals.Rule{Allow: true, Kind: approvals.CommandRule})
		})},
		content: rules.view,
	}
}

func (d *Dialog) rulesByPlace(ctx context.Context, limit int) (placed []placedRule, err error) {
	c := d.opts.Editor.Controller
	rules, err := c.Get(ctx, controller.ListRules{})
	slices.SortStableFunc(rules, approvals.ByPlace)
	for i, rule := range rules[:min(limit, len(rules))] {
		var heading string
		switch {
		case i > 0 && approvals.ByPlace(rules[i-1], rule) == 0:
		case rule.Conversation != "":
			conversation, _ := c.Get(ctx, controller.Find{Prefix: rule.Conversation}) // one in the trash has no title
			heading = "In the conversation “" + conversation.Title + "”"
		case rule.Project != "":
			heading = "In " + kit.FolderPath(rule.Project)
		default:
			heading = "Everywhere"
		}
		placed = append(placed, placedRule{rule, heading})
	}
	return placed, err
}

func (d *Dialog) ruleCard(r placedRule) fyne.CanvasObject {
	c, word := d.opts.Editor.Controller, "Deny"
	if r.Allow {
		word = "Allow"
	}
	facts := []string{cmp.Or(r.Holder(), "Every agent"), "used " + english.Plural(r.Uses, "time", ""), "added " + r.Created.Local().Format(dateAndTime)}
	edit := kit.NewButton("Edit", kit.Outlined, func() { openRuleForm(d, r.Rule) })
	edit.Hidden = !slices.Contains(typedKinds(), r.Kind)
	row := card(subject(r.Match.String()), []*kit.Text{small(facts...)}, verdict(word, r.Allow && !r.Off, !r.Off),
		d.switchOn(r.Off, func(ctx context.Context) error { return c.Do(ctx, controller.SwitchOnRule{ID: r.ID}) }), edit,
		kit.NewButton("Remove", kit.Outlined, func() {
			d.change(func(ctx context.Context) error { return c.Do(ctx, controller.RemoveRule{ID: r.ID}) }, func(err error) { d.report("Removed.", err) })
		}))
	if r.heading == "" {
		return row
	}
	return kit.Column(6, kit.Inset(6, 0, 0, 2, strong(r.heading)), row)
}

// typedKinds are the kinds of rule that can be typed in, in the order of the form's menu.
func typedKinds() []approvals.RuleKind {
	return []approvals.RuleKind{approvals.CommandRule, approvals.EditRule, approvals.ReadRule, approvals.FetchRule}
}

// A ruleForm adds a rule, or changes one.
type ruleForm struct {
	*form
	rule approvals.Rule

	verdict, kind, place, holder *kit.Choice
	target                       *kit.Area
	// places and holders set a rule as each line of those menus says.
	places  []approvals.Rule
	holders []func(approvals.Rule) (approvals.Rule, error)
}

func openRuleForm(d *Dialog, rule approvals.Rule) {
	f := &ruleForm{rule: rule, target: entryWith(cmp.Or(shell.Join(rule.Words), rule.Folder, rule.Host), "")}
	title := "Edit rule"
	if rule.ID == 0 {
		title = "Add rule"
	}
	f.form = newForm(d, title, nil, f.submit)
	f.verdict = kit.NewChoice([]string{"Allow", "Deny"}, slices.Index([]bool{true, false}, rule.Allow), nil)
	target := kit.NewField("", f.target, "")
	showKind := func(i int) {
		f.target.SetPlaceholder([]string{"The first words, such as go test", "", "A folder, such as ~/go/pkg/mod", "A host, such as go.dev"}[i])
		target.Hidden = typedKinds()[i] == approvals.EditRule
		f.modal.Fit()
	}
	f.kind = kit.NewChoice([]string{"Commands that start with", "Edits in the project", "Reading in a folder", "Fetching from a host"},
		slices.Index(typedKinds(), rule.Kind), showKind)
	f.verdict.Annotate, f.kind.Annotate = access.Named("Answer"), access.Named("Applies to")
	f.listPlaces()
	f.listHolders()
	f.target.OnSubmitted = f.submit
	f.fields.Objects = []fyne.CanvasObject{leftAligned(f.verdict.Button, f.kind.Button), target.Container,
		kit.NewField("Where", leftAligned(f.place.Button), "").Container,
		kit.NewField("For", leftAligned(f.holder.Button), "A rule allows something on another machine only if it names that agent or server.").Container}
	showKind(f.kind.Index)
	f.modal.Open()
	d.canvas().Focus(f.target)
}

// listPlaces offers the rule's own place first, and then each project in the sidebar.
func (f *ruleForm) listPlaces() {
	var labels []string
	add := func(label string, place approvals.Rule) {
		if !slices.ContainsFunc(f.places, func(other approvals.Rule) bool { return approvals.ByPlace(other, place) == 0 }) {
			labels, f.places = append(labels, approvals.Visible(label)), append(f.places, place)
		}
	}
	if f.rule.Conversation != "" {
		add("In its conversation", f.rule)
	}
	projects := slices.Sorted(maps.Values(f.dialog.opts.Editor.Controller.Overview().Projects))
	if f.rule.Project != "" {
		projects = slices.Insert(projects, 0, f.rule.Project)
	} else {
		add("Everywhere", approvals.Rule{})
	}
	for _, project := range projects {
		add("In "+kit.FolderPath(project), approvals.Rule{Project: project})
	}
	add("Everywhere", approvals.Rule{})
	f.place = kit.NewChoice(labels, 0, nil)
}

// listHolders offers the rule's own holder first.
func (f *ruleForm) listHolders() {
	var labels []string
	add := func(label string, set func(approvals.Rule) (approvals.Rule, error)) {
		label = approvals.Visible(label)
		if label != "" && !slices.Contains(labels, label) {
			labels, f.holders = append(labels, label), append(f.holders, set)
		}
	}
	launcher := f.dialog.opts.Editor.Launcher
	add(f.rule.Holder(), func(rule approvals.Rule) (approvals.Rule, error) { return rule, nil })
	add("Every agent", func(rule approvals.Rule) (approvals.Rule, error) {
		rule.Agent, rule.AgentName, rule.Server = "", "", ""
		return rule, nil
	})
	for _, profile := range f.dialog.saved.Agents {
		add(profile.Name, func(rule approvals.Rule) (approvals.Rule, error) { return launcher.ForAgent(rule, profile.Name) })
	}
	for _, server := range f.dialog.saved.Servers {
		add("The server "+server.Name, func(rule approvals.Rule) (approvals.Rule, error) { return launcher.ForServer(rule, server.Name) })
	}
	f.holder = kit.NewChoice(labels, 0, nil)
}

func (f *ruleForm) submit() {
	rule, place, setHolder := f.rule, f.places[f.place.Index], f.holders[f.holder.Index]
	rule.Allow, rule.Conversation, rule.Project = f.verdict.Index == 0, place.Conversation, place.Project
	var err error
	if rule.Match, err = approvals.ParseMatch(typedKinds()[f.kind.Index], f.target.Text()); err != nil {
		f.complain(err)
		return
	}
	f.store(func(ctx context.Context) error {
		rule, err := setHolder(rule)
		if strings.HasPrefix(rule.Folder, "~") && err == nil {
			rule.Folder, err = settings.Absolute(rule.Folder)
		}
		if err == nil {
			_, err = f.dialog.opts.Editor.Controller.Get(ctx, controller.SaveRule{Rule: rule})
		}
		return err
	}, func() { f.dialog.report("Saved.", nil) })
}
