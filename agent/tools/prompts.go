package tools

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"agentdesk/agent"
)

// A prompt is one that an MCP server offers.
type prompt struct {
	*mcp.Prompt
	session *session
}

// name is SERVER:PROMPT, as one word.
func (p prompt) name() string {
	return strings.Join(strings.Fields(p.session.server.Name+":"+p.Name), "-")
}

func (p prompt) hint() string {
	var words []string
	for _, argument := range p.Arguments {
		if argument.Required {
			words = append(words, "<"+argument.Name+">")
		} else {
			words = append(words, "["+argument.Name+"]")
		}
	}
	return strings.Join(words, " ")
}

// Prompts lists those of the servers that work.
func (b *Box) Prompts(ctx context.Context) (commands []agent.Command) {
	for _, p := range b.prompts(ctx) {
		commands = append(commands, agent.Command{Name: p.name(), Description: cmp.Or(p.Description, p.Title), Hint: p.hint()})
	}
	return commands
}

func (b *Box) prompts(ctx context.Context) []prompt {
	return gather(ctx, b, "prompts", (*link).prompts)
}

func (l *link) prompts(ctx context.Context) (prompts []prompt, _ error) {
	s, _, err := l.open(ctx)
	if err != nil || s.capabilities().Prompts == nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(ctx, startTime)
	defer cancel()
	for p, err := range s.mcp.Prompts(ctx, nil) {
		if err != nil || len(prompts) == agent.MaxCommands {
			return prompts, err
		}
		if p != nil && !slices.Contains(p.Arguments, nil) {
			prompts = append(prompts, prompt{p, s})
		}
	}
	return prompts, nil
}

// capabilities is what the server has said that it offers.
func (s *session) capabilities() *mcp.ServerCapabilities {
	return cmp.Or(s.mcp.InitializeResult().Capabilities, &mcp.ServerCapabilities{})
}

// Prompt gives the text of one of Prompts, for what the user has typed after its name.
func (b *Box) Prompt(ctx context.Context, name, typed string) (string, error) {
	prompts := b.prompts(ctx)
	i := slices.IndexFunc(prompts, func(p prompt) bool { return p.name() == name })
	if i < 0 {
		return "", fmt.Errorf("no MCP server offers the prompt %s now", name)
	}
	p := prompts[i]
	arguments, rest := map[string]string{}, strings.TrimSpace(typed)
	for i, argument := range p.Arguments {
		var value string
		value, rest = nextArgument(rest, i == len(p.Arguments)-1)
		if value != "" {
			arguments[argument.Name] = value
		} else if argument.Required {
			return "", fmt.Errorf("the prompt needs a value for %s: /%s %s", argument.Name, name, p.hint())
		}
	}
	ctx, cancel := context.WithTimeout(ctx, startTime)
	defer cancel()
	secrets := p.session.record.secrets()
	result, err := p.session.mcp.GetPrompt(ctx, &mcp.GetPromptParams{Name: p.Name, Arguments: arguments})
	if err != nil {
		return "", fmt.Errorf("the MCP server %q failed: %s", p.session.server.Name, secrets.Redact(err.Error()))
	}
	var texts []string
	for _, message := range result.Messages {
		if message != nil {
			texts = append(texts, resultText(&mcp.CallToolResult{Content: []mcp.Content{message.Content}}))
		}
	}
	return secrets.Redact(strings.TrimSpace(strings.Join(append(texts, rest), agent.Paragraph))), nil
}

// nextArgument cuts off a word, or what stands in double quotes. The last argument needs no quotes.
func nextArgument(typed string, last bool) (value, rest string) {
	if quoted, ok := strings.CutPrefix(typed, `"`); ok && strings.Contains(quoted, `"`) {
		value, rest, _ = strings.Cut(quoted, `"`)
		return value, strings.TrimSpace(rest)
	}
	space := strings.IndexFunc(typed, unicode.IsSpace)
	if last || space < 0 {
		return typed, ""
	}
	return typed[:space], strings.TrimSpace(typed[space:])
}
