package settings

import (
	"fmt"
	"slices"
	"strings"

	"fyne.io/fyne/v2"

	"agentdesk/agent"
	"agentdesk/agent/pattern"
	"agentdesk/gui/access"
	"agentdesk/gui/kit"
	"agentdesk/storage/secrets"
)

// The places that a value can come from, in the order of their menu.
const (
	plainText = iota
	inKeyring
	inVariable
)

// variableName takes NAME, $NAME or ${NAME}, perhaps after a word such as "Bearer ".
var variableName = pattern.Lazy(`^(.*\s)?([A-Za-z_]\w*)$|^(.*)\$\{?([A-Za-z_]\w*)\}?$`)

// A valueList edits headers, query parameters or variables.
type valueList struct {
	noun string
	fit  func()
	rows []*valueRow
	view *fyne.Container
}

type valueRow struct {
	was        agent.Value
	name, text *kit.Area
	source     *kit.Choice
	view       fyne.CanvasObject
}

func newValueList(noun string, values []agent.Value, fit func()) *valueList {
	l := &valueList{noun: noun, fit: fit, view: kit.Column(6)}
	for _, v := range values {
		switch {
		case v.Variable != "":
			l.add(v, inVariable)
		case v.Keyring != "":
			l.add(v, inKeyring)
		default:
			l.add(v, plainText)
		}
	}
	return l
}

// adder returns a button that adds a row, starting from v.
func (l *valueList) adder(c fyne.Canvas, label string, v agent.Value, source int) *kit.Button {
	return kit.NewButton(label, kit.Outlined, func() {
		row := l.add(v, source)
		l.fit()
		if v.Name == "" {
			c.Focus(row.name)
		} else {
			c.Focus(row.text)
		}
	})
}

func (l *valueList) add(v agent.Value, source int) *valueRow {
	r := &valueRow{was: v, name: entryWith(v.Name, kit.Capitalized(l.noun)), text: kit.NewEntry("")}
	switch source {
	case plainText:
		r.text.SetText(v.Text)
	case inVariable:
		r.text.SetText(v.Text + "${" + v.Variable + "}")
	}
	r.source = kit.NewChoice([]string{"Text", "Secret", "Variable"}, source, func(int) {
		if r.text.Secret { // it would come into sight, and be written to the file
			r.text.SetText("")
		}
		r.showSource()
	})
	r.source.Annotate = access.Named("Kind of value")
	r.showSource()
	remove := kit.NewButton("Remove", kit.Quiet, func() {
		l.rows = slices.DeleteFunc(l.rows, func(other *valueRow) bool { return other == r })
		l.view.Remove(r.view)
		l.fit()
	})
	r.view = kit.Split(150, 6, r.name, kit.Split(100, 6, r.source.Button, kit.Row(6, r.text, r.text, remove)))
	l.rows, l.view.Objects = append(l.rows, r), append(l.view.Objects, r.view)
	return r
}

func (r *valueRow) showSource() {
	hint := [...]string{"Value", "Goes to the system keyring", "NAME, or Bearer ${NAME}"}[r.source.Index]
	r.text.Secret = r.source.Index == inKeyring
	switch {
	case r.text.Secret && secrets.InMemory(r.was.Keyring):
		hint = "In memory; paste it again after a restart"
	case r.text.Secret && r.was.Keyring != "":
		hint = "Unchanged, in the keyring"
	}
	r.text.SetPlaceholder(hint)
}

// values leaves out the rows that are blank.
func (l *valueList) values() (values []agent.Value, err error) {
	for _, r := range l.rows {
		name, typed := strings.TrimSpace(r.name.Text()), strings.TrimSpace(r.text.Text())
		if name == "" && typed == "" {
			continue
		}
		if name == "" {
			return nil, fmt.Errorf("One %s has no name.", l.noun)
		}
		v, problem := r.value(typed)
		if problem != "" {
			return nil, fmt.Errorf("The %s %s %s.", l.noun, name, problem)
		}
		v.Name = name
		values = append(values, v)
	}
	return values, nil
}

// value reads the row. A problem never repeats what was typed, which may be a secret.
func (r *valueRow) value(typed string) (v agent.Value, problem string) {
	switch r.source.Index {
	case inVariable:
		m := variableName().FindStringSubmatch(typed)
		if m == nil {
			return v, "needs the name of an environment variable, such as API_KEY"
		}
		return agent.Value{Text: m[1] + m[3], Variable: m[2] + m[4]}, ""
	case inKeyring:
		if typed == "" && r.was.Keyring != "" {
			return r.was, ""
		}
		if typed == "" {
			return v, "needs its secret"
		}
		// A bare token keeps the scheme that went before the last one.
		if strings.HasSuffix(r.was.Text, " ") && !strings.Contains(typed, " ") {
			v.Text = r.was.Text
		}
		v.Secret = typed
		return v, ""
	}
	return agent.Value{Text: typed}, ""
}

// A form's credentials edit what goes with an address, or else with a program.
type credentials struct {
	headers, query, env *valueList
	remote, local       *fyne.Container
}

func newCredentials(f *form, headers, query, env []agent.Value) *credentials {
	fit, c := f.modal.Fit, f.dialog.canvas()
	a := &credentials{
		headers: newValueList("header", headers, fit), query: newValueList("query parameter", query, fit), env: newValueList("variable", env, fit),
	}
	const hint = "A secret goes to the system keyring, and a variable is read from AgentDesk’s environment. Neither is written to a file."
	a.remote = kit.NewField("Headers and query parameters", kit.Column(6, a.headers.view, a.query.view, leftAligned(
		a.headers.adder(c, "Add API key", agent.Value{Name: "Authorization", Text: "Bearer "}, inKeyring),
		a.headers.adder(c, "Add header", agent.Value{}, plainText),
		a.query.adder(c, "Add query parameter", agent.Value{}, plainText),
	)), hint).Container
	a.local = kit.NewField("Environment", kit.Column(6, a.env.view, leftAligned(a.env.adder(c, "Add variable", agent.Value{}, plainText))), hint).Container
	return a
}

func (a *credentials) showFor(program bool) { a.remote.Hidden, a.local.Hidden = program, !program }

// values gives those that are showing.
func (a *credentials) values() (headers, query, env []agent.Value, err error) {
	if a.local.Visible() {
		env, err = a.env.values()
		return nil, nil, env, err
	}
	if headers, err = a.headers.values(); err == nil {
		query, err = a.query.values()
	}
	return headers, query, nil, err
}
