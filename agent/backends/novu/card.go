package novu

import (
	"cmp"

	"agentdesk/agent"
)

// A node is a card, or anything in one.
type node struct {
	Type                      string
	Title, Subtitle, ImageURL string
	Content, Alt, URL         string
	ID, Label, Value          string
	Style                     agent.Style
	Disabled                  bool
	Headers, Align            []string
	Rows                      [][]string
	Options                   []struct{ Label, Value string }
	InitialOption             string
	Children                  []node
}

func (n node) card() *agent.Card {
	c := &agent.Card{Title: n.Title, Subtitle: n.Subtitle}
	if n.ImageURL != "" {
		c.Elements = []agent.Element{{Kind: agent.ImageElement, URL: n.ImageURL}}
	}
	c.Elements = n.elements(c.Elements)
	return c
}

// elements adds the node's children to a list. Sections only group, so they leave no trace.
func (n node) elements(list []agent.Element) []agent.Element {
	for _, child := range n.Children {
		switch child.Type {
		case "text":
			list = append(list, agent.Element{Kind: agent.TextElement, Text: child.Content, Style: child.Style})
		case "image":
			list = append(list, agent.Element{Kind: agent.ImageElement, Text: child.Alt, URL: child.URL})
		case "link":
			list = append(list, agent.Element{Kind: agent.LinkElement, Text: child.Label, URL: child.URL})
		case "divider":
			list = append(list, agent.Element{Kind: agent.DividerElement})
		case "table":
			list = append(list, agent.Element{Kind: agent.TableElement, Rows: append([][]string{child.Headers}, child.Rows...), Align: child.Align})
		case "fields":
			fields := agent.Element{Kind: agent.FieldsElement}
			for _, field := range child.Children {
				fields.Rows = append(fields.Rows, []string{field.Label, field.Value})
			}
			list = append(list, fields)
		case "actions":
			list = append(list, controls(child.Children...))
		case "button", "link-button", "select", "radio_select":
			list = append(list, controls(child))
		default:
			list = child.elements(list)
		}
	}
	return list
}

func controls(nodes ...node) agent.Element {
	e := agent.Element{Kind: agent.ControlsElement}
	for _, n := range nodes {
		c := agent.Control{ID: n.ID, Label: n.Label, Value: cmp.Or(n.Value, n.InitialOption), Style: n.Style, Disabled: n.Disabled, URL: n.URL}
		for _, o := range n.Options {
			c.Options = append(c.Options, agent.ChoiceValue{ID: o.Value, Label: cmp.Or(o.Label, o.Value)})
		}
		e.Controls = append(e.Controls, c)
	}
	return e
}
