package models

import (
	"cmp"
	"strings"

	"fyne.io/fyne/v2"

	"agentdesk/agent"
	"agentdesk/gui/access"
	"agentdesk/gui/kit"
)

// EditInstructions opens the dialog for a conversation's own instructions and temperature. chosen holds
// them as they are, and choose is given each by the ID of its choice.
func EditInstructions(c fyne.Canvas, chosen map[string]string, choose func(choice, value string)) *kit.Modal {
	area := kit.NewTextArea("Such as: Answer in French, and keep it short.", 6)
	area.SetText(chosen[agent.InstructionsChoice])
	area.Annotate = access.Named("Instructions")
	entry := kit.NewEntry("The model’s default")
	entry.SetText(chosen[agent.TemperatureChoice])
	problem := kit.NewText("", kit.Style{Tone: kit.Bad})

	var modal *kit.Modal
	save := func() {
		instructions := strings.TrimSpace(area.Text())
		temperature := strings.Replace(strings.TrimSpace(entry.Text()), ",", ".", 1) // as much of the world writes it
		if err := cmp.Or(agent.CheckChosen(agent.InstructionsChoice, instructions), agent.CheckChosen(agent.TemperatureChoice, temperature)); err != nil {
			problem.SetText("Not saved: " + err.Error() + ".")
			modal.Fit()
			return
		}
		choose(agent.InstructionsChoice, instructions)
		choose(agent.TemperatureChoice, temperature)
		modal.Close()
	}
	entry.OnSubmitted = save
	modal = kit.NewModal(c, 560, kit.FlexColumn(12, area,
		kit.Column(4, kit.NewLabel("Instructions for this conversation", kit.Heading()),
			kit.NewText("They follow the agent’s system prompt, from the next prompt on.", kit.Small())),
		area,
		kit.NewField("Temperature", kit.Split(200, 0, entry, &fyne.Container{}), "From 0 to 2. Lower gives more uniform answers. Models that reason may ignore it.").Container,
		problem,
		kit.Buttons(nil, kit.NewButton("Cancel", kit.Outlined, func() { modal.Close() }), kit.NewButton("Save", kit.Primary, save))))
	area.OnResized = modal.Fit
	modal.Open()
	c.Focus(area)
	return modal
}
