package chat

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"agentdesk/agent"
	"agentdesk/agent/controller"
	"agentdesk/agent/link"
	"agentdesk/approvals"
	"agentdesk/gui/composer"
	"agentdesk/gui/review"
	"agentdesk/gui/turns"
)

// A slashCommand is something that a prompt can start with.
type slashCommand struct {
	composer.Command
	// run reports whether it has dealt with the prompt. If it has not, or is nil, the composer's text is sent.
	run func(arguments string) (done bool)
}

// listedCommands are those that the host has listed for the conversation on screen.
type listedCommands struct {
	agent, servers       hostRequest
	ofAgent, fromServers []agent.Command
	due                  bool // they are to be listed once the conversation has loaded
}

// listCommands asks anew each time, since an agent's commands change. The old ones serve meanwhile.
func (p *Pane) listCommands() {
	l := p.assist.commands
	l.due = !p.showsItsOwn()
	if l.due || p.view.Checkout.Gone {
		return
	}
	ask := func(q *hostRequest, request link.Request[[]agent.Command], into *[]agent.Command) {
		if q.cancel != nil {
			return
		}
		// A prompt meets any failure again, and says what it is.
		q.cancel = p.options.Pump.Ask(p.options.Controller, request, func(listed []agent.Command, _ error) {
			q.cancel = nil
			*into = slices.DeleteFunc(listed, func(c agent.Command) bool { return !isCommandName(c.Name) })
			p.composer.UpdateList()
		})
	}
	ask(&l.agent, controller.ListCommands{Conversation: p.id}, &l.ofAgent)
	ask(&l.servers, controller.ListPrompts{Conversation: p.id}, &l.fromServers)
}

// isCommandName reports whether a name is one word that shows as it is.
func isCommandName(name string) bool {
	const longest = 100
	return name != "" && len(name) <= longest && !strings.ContainsFunc(name, unicode.IsSpace) && approvals.Visible(name) == name
}

// slashCommands lists them all. Of two with one name, the earlier counts.
func (p *Pane) slashCommands() []slashCommand {
	all := p.ownCommands()
	for _, saved := range p.options.Settings().Prompts {
		command := composer.Command{Name: saved.Name, Description: turns.Gist(saved.Text), Source: "Saved"}
		if saved.TakesArguments() {
			command.Hint = "<text>"
		}
		all = append(all, slashCommand{command, func(arguments string) bool {
			p.composer.Rewrite(saved.With(arguments))
			return false
		}})
	}
	shown := func(c agent.Command, source string) composer.Command {
		return composer.Command{Name: c.Name, Hint: turns.Gist(c.Hint), Description: turns.Gist(c.Description), Source: source}
	}
	for _, c := range p.assist.commands.fromServers {
		all = append(all, slashCommand{shown(c, "MCP"), func(arguments string) bool {
			p.fetchPrompt(c.Name, arguments)
			return true
		}})
	}
	for _, c := range p.assist.commands.ofAgent {
		all = append(all, slashCommand{Command: shown(c, "Agent")})
	}
	return all
}

func (p *Pane) offeredCommands() (offered []composer.Command) {
	seen := map[string]bool{}
	for _, c := range p.slashCommands() {
		if !seen[c.Name] {
			seen[c.Name] = true
			offered = append(offered, c.Command)
		}
	}
	return offered
}

// runCommand carries out the command that the composer's text starts with. It reports whether that
// leaves nothing to send.
func (p *Pane) runCommand() (done bool) {
	text, ok := strings.CutPrefix(p.composer.Text(), "/")
	if !ok {
		return false
	}
	name, arguments := text, ""
	if space := strings.IndexFunc(text, unicode.IsSpace); space >= 0 {
		name, arguments = text[:space], strings.TrimSpace(text[space:])
	}
	for _, c := range p.slashCommands() {
		if c.Name == name {
			return c.run != nil && c.run(arguments)
		}
	}
	return false
}

// fetchPrompt puts an MCP server's prompt in the composer, so that the user reads it before it is sent.
func (p *Pane) fetchPrompt(name, arguments string) {
	id, typed := p.id, p.composer.Text()
	p.options.Pump.Ask(p.options.Controller, controller.GetPrompt{Conversation: id, Name: name, Arguments: arguments}, func(text string, err error) {
		if !p.failed(err) && id == p.id && typed == p.composer.Text() {
			p.composer.Rewrite(text)
			p.assist.mentions.pasted(text)
		}
	})
}

// ownCommands take no arguments but those that they name, so that a sentence which starts with one is sent.
func (p *Pane) ownCommands() []slashCommand {
	own := func(name, hint, description string, do func(arguments string) error) slashCommand {
		return slashCommand{composer.Command{Name: name, Hint: hint, Description: description, Source: "AgentDesk"}, func(arguments string) bool {
			if arguments != "" && (hint == "" || strings.ContainsFunc(arguments, unicode.IsSpace)) {
				return false
			}
			typed := p.Drafts.Take()
			if p.failed(do(arguments)) {
				p.Drafts.Put(typed)
			}
			return true
		}}
	}
	plain := func(do func()) func(string) error {
		return func(string) error {
			do()
			return nil
		}
	}
	list := []slashCommand{
		own("new", "", "Start a new chat", plain(p.options.NewChat)),
		own("model", "[name]", "Choose the model", p.setModel),
		own("mcp", "", "Switch MCP servers on or off for this conversation", p.serversCommand),
		own("export", "[markdown|html|json]", "Save this conversation as a file", func(format string) error {
			return p.options.Export(cmp.Or(strings.ToLower(format), "markdown"))
		}),
		own("prompts", "", "Save a prompt of your own, or change one", plain(p.managePrompts)),
	}
	if p.view.Conversation.Folder == "" {
		return list
	}
	return append(list,
		own("changes", "", "Review the changes to files", plain(func() { p.options.ShowChanges(review.LastTurn, "") })),
		own("rewind", "[turn]", "Undo the last turn’s changes to files, or those from a turn on", p.rewindFrom))
}

// rewindFrom takes the number of a turn, or "" for the last.
func (p *Pane) rewindFrom(number string) error {
	turn, err := strconv.Atoi(number)
	if number != "" && (err != nil || turn < 1) {
		return errors.New("give the number of a turn, counted from 1")
	}
	p.options.Rewind(turn)
	return nil
}

// setModel opens the list of models, unless name picks one.
func (p *Pane) setModel(name string) error {
	if p.view.Abilities.Models {
		p.findModel(name)
		return nil
	}
	choices := p.view.Conversation.Offer.Choices
	i := slices.IndexFunc(choices, func(c agent.Choice) bool { return c.ID == agent.ModelChoice })
	if i < 0 {
		if !p.view.Abilities.Offers || len(choices) > 0 {
			return errors.New("this agent offers no models")
		}
		p.fetchOffer(func() {
			if len(p.view.Conversation.Offer.Choices) == 0 {
				p.chooseModel()
			} else {
				p.options.Report(p.setModel(name))
			}
		})
		return nil
	}
	choice := choices[i]
	if name == "" {
		p.pickModel(p.composer, "")
		return nil
	}
	choice.Values = matchingModels(choice.Values, name)
	switch len(choice.Values) {
	case 0:
		return fmt.Errorf("this agent offers no model named %s", turns.Gist(name))
	case 1:
		p.do(controller.Choose{Conversation: p.id, Choice: choice.ID, Value: choice.Values[0].ID})
	default:
		p.choose(p.composer, choice)
	}
	return nil
}

func matchingModels(models []agent.ChoiceValue, name string) (matching []agent.ChoiceValue) {
	for _, model := range models {
		if strings.EqualFold(model.ID, name) || strings.EqualFold(model.Label, name) {
			return []agent.ChoiceValue{model}
		}
		if strings.Contains(strings.ToLower(model.ID+" "+model.Label), strings.ToLower(name)) {
			matching = append(matching, model)
		}
	}
	return matching
}
