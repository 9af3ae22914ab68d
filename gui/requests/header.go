package requests

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"agentdesk/approvals"
	"agentdesk/gui/icons"
	"agentdesk/gui/kit"
)

// question names only the end of a path, which the diff below it gives in full.
func question(t approvals.Ticket) string {
	const longest = 28
	name := []rune(filepath.Base(t.Request.EditedFile()))
	if t.Request.EditedFile() == "" || len(name) > longest || line(string(name)) != string(name) {
		return t.Heading()
	}
	return "Edit " + string(name) + "?"
}

func iconOf(r approvals.Request) icons.Icon {
	switch {
	case r.Kind != approvals.Approval && r.Kind != approvals.Trust:
		return icons.Chat
	case r.Command != "":
		return icons.Terminal
	case r.Plan != "":
		return icons.Steps
	case r.Kind == approvals.Approval && len(r.Edits) > 0:
		return icons.Pencil
	}
	return icons.Shield
}

// describe says who asks, where the request stands in the queue and how long it has left.
func (d *dialog) describe(now time.Time) {
	asker := shorten(d.Agent)
	if d.home() != docked {
		asker += " · " + shorten(d.p.conversationTitle(d.Conversation))
	} else if d.Advice.Folder != "" {
		asker += ", in " + shorten(kit.FolderPath(d.Advice.Folder))
	}
	hint := "Esc: decide later · " + kit.ApprovalKeys() + ": " + strings.ToLower(strings.TrimSuffix(d.approver().Text, "…"))
	d.typedInto = d.typedInto || d.p.typed.After(d.shown) && d.position == docked
	if d.typedInto {
		hint = "Typing goes to your draft · Esc shows it"
	}
	var place, clock string
	if len(d.p.queue) > 1 {
		place = fmt.Sprintf("%d of %d", slices.Index(d.p.queue, d.waiting)+1, len(d.p.queue))
	}
	style := kit.Small()
	if !d.Request.Deadline.IsZero() {
		left := d.Request.Deadline.Sub(now)
		clock = "expires in " + countdown(left)
		if left < urgentTime {
			style.Tone = kit.Waiting
		}
	}
	room := d.view.Size()
	fits := d.position != enlarged && (room.Width == 0 || d.view.HeightFor(room.Width, room.Height+1) <= room.Height)
	if asker == d.asker.Text && place == d.place.Text && clock == d.clock.Text && hint == d.hint.Text && fits == d.enlarge.Hidden {
		return
	}
	d.enlarge.Hidden = fits
	d.hint.SetText(hint)
	d.asker.SetText(asker)
	d.place.SetText(place)
	d.clock.Set(clock, style)
	d.arrows[0].Hidden, d.arrows[1].Hidden = place == "", place == ""
	d.fit()
}

func shorten(name string) string {
	count := 0
	for i := range name {
		count++
		if count > longName {
			return line(name[:i]) + "…"
		}
	}
	return line(name)
}

func countdown(left time.Duration) string {
	seconds := int((max(left, 0) + time.Second - 1) / time.Second)
	if seconds >= 3600 {
		return fmt.Sprintf("%d:%02d:%02d", seconds/3600, seconds/60%60, seconds%60)
	}
	return fmt.Sprintf("%d:%02d", seconds/60, seconds%60)
}
