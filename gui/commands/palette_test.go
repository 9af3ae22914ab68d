package commands_test

import (
	"strings"
	"testing"

	"fyne.io/fyne/v2"

	"agentdesk/gui/commands"
	"agentdesk/gui/kit/kittest"
)

func TestThePaletteListsNarrowsAndRuns(t *testing.T) {
	d, ran := kittest.New(t), ""
	command := func(label string, off bool) commands.Command {
		return commands.Command{Label: label, Off: off, Do: func() { ran += label }}
	}
	commands.Table{{Name: "Chat", Commands: []commands.Command{
		command("Rename", false), command("Unpin", true), command("Export café", false), command("Export page", false),
	}}}.ShowPalette(d.Window.Canvas())
	if d.See("Export page"); !strings.Contains(d.Text(), "Rename") || strings.Contains(d.Text(), "Unpin") {
		t.Errorf("at first it lists: %s", d.Text())
	}
	if d.Type("EXP"); strings.Contains(d.Text(), "Rename") {
		t.Errorf("narrowed, it lists: %s", d.Text())
	}
	if d.Press(fyne.KeyDown, fyne.KeyReturn); ran != "Export page" || d.Text() != "" {
		t.Errorf("it ran %q, and still shows %q", ran, d.Text())
	}
}
