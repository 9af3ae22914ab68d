package atspi

import (
	"slices"
	"strings"

	"github.com/godbus/dbus/v5"

	"agentdesk/gui/access"
)

type actions struct{ *Bridge }

func (a actions) GetName(call dbus.Message, i int32) (string, *dbus.Error) {
	return clean(at(a.object(call).Actions, i).Name), nil
}

func (a actions) GetLocalizedName(call dbus.Message, i int32) (string, *dbus.Error) {
	return a.GetName(call, i)
}

func (actions) GetDescription(int32) (string, *dbus.Error) { return "", nil }

func (a actions) GetKeyBinding(call dbus.Message, i int32) (string, *dbus.Error) {
	return keyBinding(a.object(call).Node, i), nil
}

// keyBinding gives the main action's keys as the last of three fields. The others are for mnemonics.
func keyBinding(n *access.Node, action int32) string {
	if action != 0 || n.Shortcut == "" {
		return ""
	}
	return ";;" + strings.ReplaceAll(clean(n.Shortcut), ";", "semicolon")
}

type actionSummary struct{ Name, Description, Keys string }

func (a actions) GetActions(call dbus.Message) (list []actionSummary, _ *dbus.Error) {
	n := a.object(call).Node
	for i, action := range n.Actions {
		list = append(list, actionSummary{Name: clean(action.Name), Keys: keyBinding(n, int32(i))})
	}
	return list, nil
}

// DoAction goes by the action's name, since the node's list may have changed by the time that it acts.
func (a actions) DoAction(call dbus.Message, i int32) (bool, *dbus.Error) {
	name := at(a.object(call).Actions, i).Name
	return a.act(call, func(n *access.Node) bool {
		found := slices.IndexFunc(n.Actions, func(action access.Action) bool { return action.Name == name })
		if found >= 0 {
			n.Actions[found].Do()
		}
		return found >= 0
	})
}
