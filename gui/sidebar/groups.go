package sidebar

import (
	"path/filepath"
	"slices"

	"agentdesk/agent"
	"agentdesk/agent/controller"
	"agentdesk/gui/icons"
	"agentdesk/gui/kit"
)

// shownAtFirst is one less than a listing has, so that the sidebar can tell that there are more.
const shownAtFirst = controller.PerFolder - 1

// A group is a project, the pinned conversations, or those with no folder.
type group struct {
	icon          icons.Icon
	name          string
	project       string
	conversations []*agent.Summary
}

// groupsOf puts the pinned first, then the projects by their newest conversation, and then the other chats.
func groupsOf(listing controller.Listing) []*group {
	pinned, chats := &group{icon: icons.Pin, name: "Pinned"}, &group{icon: icons.Chat, name: "Chats"}
	groups, byProject, names := []*group{pinned}, map[string]*group{"": chats}, map[string]int{}
	for i := range listing.Conversations {
		conv := &listing.Conversations[i]
		project := listing.Projects[conv.Folder]
		g := byProject[project]
		switch {
		case conv.Pinned:
			g = pinned
		case g == nil:
			g = &group{icon: icons.Folder, name: kit.FolderName(project), project: project}
			groups, byProject[project] = append(groups, g), g
			names[g.name]++
		}
		g.conversations = append(g.conversations, conv)
	}
	for _, g := range groups[1:] {
		if names[g.name] > 1 {
			g.name = filepath.Join(kit.FolderName(filepath.Dir(g.project)), g.name)
		}
	}
	return slices.DeleteFunc(append(groups, chats), func(g *group) bool { return len(g.conversations) == 0 })
}

// A line is one of the list's: a group's heading, a conversation, or the switch for a project's older ones.
type line struct {
	kind  lineKind
	group *group
	conv  *agent.Summary
	top   float32
}

type lineKind int

const (
	headingLine lineKind = iota
	conversationLine
	switchLine
)

// lineKey tells a line from the others, across listings.
type lineKey struct {
	kind lineKind
	name string
}

func (l line) key() lineKey {
	if l.conv != nil {
		return lineKey{l.kind, l.conv.ID}
	}
	return lineKey{l.kind, l.group.name + l.group.project}
}

// linesOf lays the groups out. Of a project that is not expanded it shows the newest conversations,
// and any other that is wanted.
func linesOf(groups []*group, expanded map[string]bool, wanted func(*agent.Summary) bool) (lines []line) {
	top := float32(groupGap)
	add := func(l line) {
		l.top = top
		lines, top = append(lines, l), top+rowHeight
	}
	for _, g := range groups {
		add(line{kind: headingLine, group: g})
		long := g.project != "" && len(g.conversations) > shownAtFirst
		for i, conv := range g.conversations {
			if !long || i < shownAtFirst || expanded[g.project] || wanted(conv) {
				add(line{kind: conversationLine, group: g, conv: conv})
			}
		}
		if long {
			add(line{kind: switchLine, group: g})
		}
		top += groupGap
	}
	return lines
}
