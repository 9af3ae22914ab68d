//go:build linux

package stress

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"agentdesk/agent"
	"agentdesk/agent/agenttest"
	"agentdesk/agent/backends/acp"
	"agentdesk/agent/backends/acp/acptest"
	"agentdesk/agent/backends/acp/trust"
	"agentdesk/agent/backends/model/modeltest"
	"agentdesk/agent/controller"
	"agentdesk/agent/document/documenttest"
	"agentdesk/agent/tex"
	"agentdesk/agent/tools"
	"agentdesk/approvals/shell"
	"agentdesk/host/hosttest"
	"agentdesk/host/projectfiles"
	"agentdesk/workspace"
)

// No command shows most of the limits in this file, so they are tried on their packages.

func formula(source func(n int) string) func(*user, int) error {
	return func(_ *user, n int) error {
		_, err := tex.Typeset(source(n), tex.Options{Display: true})
		return err
	}
}

// ofGlyphs is a formula of so many bytes, whose macro makes lines of 500 glyphs.
func ofGlyphs(glyphs, bytes int) string {
	source := `\def\a{` + strings.Repeat("x", 500) + `\\}` + strings.Repeat(`\a`, glyphs/500) + " " + strings.Repeat("x", glyphs%500)
	return source + strings.Repeat(" ", bytes-len(source))
}

// spansColumns has a wide cell follow a \multicolumn. If that spans too few, the cell widens the matrix.
func spansColumns(_ *user, n int) error {
	const wide = `\rule{20em}{1em}`
	row := strings.Repeat("x&", n) + wide
	alone, err := tex.Typeset(`\begin{matrix}`+row, tex.Options{Display: true})
	below, unset := tex.Typeset(fmt.Sprintf(`\begin{matrix}\multicolumn{%d}{c}{x}&%s\\%s`, n, wide, row), tex.Options{Display: true})
	if err = errors.Join(err, unset); err == nil && below.Pieces[0].Width > alone.Pieces[0].Width+1 {
		return errors.New(cutShort)
	}
	return err
}

func commandLine(text func(n int) string) func(*user, int) error {
	return func(_ *user, n int) error {
		if doubt := shell.Parse(text(n)).Doubt; doubt != "" {
			return errors.New(doubt)
		}
		return nil
	}
}

func TestLimitsOnParsers(t *testing.T) {
	tooLarge := tex.ErrTooLarge.Error()
	tryBothSides(t, []limit{
		{"a formula", 4 << 10, tooLarge, formula(func(n int) string { return "x" + strings.Repeat(" ", n-2) + "y" })},
		{"its groups", 64, tex.ErrTooDeep.Error(), formula(func(n int) string { return strings.Repeat("{", n) + strings.Repeat("}", n) })},
		{"its uses of macros", 1000, tooLarge, formula(func(n int) string { return `\def\a{}x` + strings.Repeat(`\a`, n) })},
		{"the KiB that they add", 16, tooLarge, formula(func(n int) string { return `\def\a{` + strings.Repeat("{}", 512) + `}x` + strings.Repeat(`\a`, n) })},
		{"its glyphs", 10_000, tooLarge, formula(func(n int) string { return ofGlyphs(n, 4<<10) })},
		{"its glyphs for 1,000 bytes", 4100, tooLarge, formula(func(n int) string { return ofGlyphs(n, 1000) })},
		{"its width", 1000, tooLarge, formula(func(n int) string { return strings.Repeat(`\kern10em`, n/10) + strings.Repeat(`\kern1em`, n%10) })},
		{"its height, in rows of 9 em and a gap", 10, tooLarge, formula(func(n int) string { return `\begin{matrix}` + strings.Repeat(`\rule{1em}{9em}\\`, n) })},
		{"its columns in one cell", 32, cutShort, spansColumns},
		{"a command line", 32 << 10, "longer than 32 KiB", commandLine(func(n int) string { return "ls " + strings.Repeat("x", n-3) })},
		{"its commands", 100, "more than 100 commands", commandLine(func(n int) string { return strings.Repeat("ls;", n) })},
		{"its subshells", 16, "more than 16 deep", commandLine(func(n int) string { return strings.Repeat("( ", n) + "ls" + strings.Repeat(" )", n) })},
		{"a recap", 300 << 10, cutShort, func(_ *user, n int) error {
			earlier := agent.Message{Role: agent.User, Parts: []agent.Part{{Kind: agent.Text, Text: strings.Repeat("~", n)}}}
			return arrived(strings.Count(agent.Recap([]agent.Message{earlier}, "Go on"), "~"), n)
		}},
	})
}

func (u *user) survey() error {
	_, err := trust.Survey(u.project, []string{u.project}, trust.Places{Folders: []string{"plugins"}})
	return err
}

// diffOfNewFile is what a review shows of a file with this content.
func (u *user) diffOfNewFile(content string) agent.FileDiff {
	store := workspace.NewStore(filepath.Join(u.home, "checkpoints"))
	defer store.Close()
	recorder, err := store.Open(u.t.Context(), u.project)
	u.must(err)
	defer recorder.Close()
	before, err := recorder.Snapshot()
	u.must(err)
	u.write("shop/new", content)
	after, err := recorder.Snapshot()
	u.must(err)
	changed, _, err := recorder.Describe(workspace.Delta{From: before, To: after})
	u.must(err)
	diff, err := recorder.Diff(changed[0])
	u.must(err)
	return diff
}

// chatInProject starts a host in this process, and a conversation there.
func (u *user) chatInProject() (desk *hosttest.Desk, id string) {
	desk = hosttest.Open(u.t, hosttest.Options{Protocols: agent.Protocols{acp.Protocol()}})
	desk.SaveAgent(agent.Profile{Name: "coder", Address: u.scriptedAgent(), Folder: u.project})
	return desk, desk.Chat("coder")
}

func (u *user) countMentionable() (count int) {
	desk, id := u.chatInProject()
	u.must(desk.Stream(u.t.Context(), controller.ListFiles{Conversation: id}, func(paths []string) error {
		count += len(paths)
		return nil
	}))
	return count
}

// To try each of these rules on each of these files would take minutes.
func TestLimitsOnTheTimeToListAProject(t *testing.T) {
	const files = 50_000
	capMemory(t)
	u := newUser(t)
	u.createFiles(u.project, files)
	u.write("shop/.gitignore", repeated("*#*[xy]*\n", 60_000))
	began := time.Now()
	count := u.countMentionable()
	if took := time.Since(began); count == 0 || count >= files || took < 10*time.Second || took > 15*time.Second {
		t.Errorf("%d paths came after %v", count, took)
	}
}

func TestLimitsOnProjects(t *testing.T) {
	tooMuch := trust.ErrTooMuch.Error()
	tryBothSides(t, []limit{
		{"files of settings", 1000, tooMuch, func(u *user, n int) error {
			for i := range n {
				u.write(fmt.Sprint("shop/plugins/", i), "x")
			}
			return u.survey()
		}},
		{"their size", 64 << 20, tooMuch, func(u *user, n int) error {
			u.sparse("shop/plugins/large", n)
			return u.survey()
		}},
		{"the entries around them", 50_000, tooMuch, func(u *user, n int) error {
			u.createFiles(filepath.Join(u.project, "plugins"), n) // an empty file is not listed
			return u.survey()
		}},
		{"the text that is shown of them", 1 << 20, "SHA-256", func(u *user, n int) error {
			u.write("shop/plugins/long", strings.Repeat("x", n))
			files, err := trust.Survey(u.project, []string{u.project}, trust.Places{Folders: []string{"plugins"}})
			if err == nil && files[0].Unshown {
				return errors.New(files[0].Text)
			}
			return err
		}},
		{"paths to mention", 200_000, cutShort, func(u *user, n int) error {
			u.createFiles(u.project, n)
			return arrived(u.countMentionable(), n)
		}},
		{"slash commands", 1000, cutShort, func(u *user, n int) error {
			desk, id := u.chatInProject()
			commands := strings.TrimSuffix(repeated(`{"name":"c#"},`, n), ",")
			desk.Ended(id, desk.Say(id, "raw "+acptest.Update(`{"sessionUpdate":"available_commands_update","availableCommands":[`+commands+`]}`)))
			return arrived(len(desk.Ask(controller.ListCommands{Conversation: id})), n)
		}},
		{"a mentioned folder", 1000, cutShort, func(u *user, n int) error {
			u.createFiles(filepath.Join(u.project, "src"), n)
			files, err := projectfiles.Mentioned(u.t.Context(), u.project, "@src/", agent.Abilities{})
			u.must(err)
			return arrived(strings.Count(string(files[0].Data), "src/"), n)
		}},
		{"an ignore file", 1 << 20, "listed", func(u *user, n int) error {
			u.write("shop/ab", "")
			u.write("shop/.gitignore", strings.Repeat("#", n-3)+"\nab")
			if projectfiles.Open(u.project).Lists("ab") {
				return errors.New("it is listed")
			}
			return nil
		}},
		{"a diff", 2 << 20, cutShort, func(u *user, n int) error {
			return arrived(min(len(u.diffOfNewFile(strings.Repeat("x", n)).Text), 1), 1)
		}},
		{"a picture in a review", 8 << 20, cutShort, func(u *user, n int) error {
			picture := string(documenttest.PNG(1, 1))
			return arrived(min(len(u.diffOfNewFile(picture+strings.Repeat("\x00", n-len(picture))).NewPicture), 1), 1)
		}},
	})
}

// serveMCP puts a server on loopback, and into the settings as "server".
func (u *user) serveMCP(options *mcp.ServerOptions, fill func(*mcp.Server)) (url string) {
	s := mcp.NewServer(&mcp.Implementation{Name: "server"}, options)
	fill(s)
	server := httptest.NewServer(mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return s }, &mcp.StreamableHTTPOptions{Stateless: true}))
	u.t.Cleanup(func() {
		u.signalHost(syscall.SIGKILL) // it keeps a stream open
		server.Close()
	})
	u.write(settingsFile, fmt.Sprintf("[[mcp_servers]]\nname = 'server'\nurl = %q\n", server.URL))
	return server.URL
}

// withResources gives a server so many, of so many parts each.
func withResources(n, parts int) func(*mcp.Server) {
	return func(s *mcp.Server) {
		for i := range n {
			s.AddResource(&mcp.Resource{URI: fmt.Sprint("note://", i)}, func(context.Context, *mcp.ReadResourceRequest) (*mcp.ReadResourceResult, error) {
				result := &mcp.ReadResourceResult{}
				for range parts {
					result.Contents = append(result.Contents, &mcp.ResourceContents{Text: "text"})
				}
				return result, nil
			})
		}
	}
}

func withTool(handler mcp.ToolHandler) func(*mcp.Server) {
	return func(s *mcp.Server) {
		s.AddTool(&mcp.Tool{Name: "tool", InputSchema: json.RawMessage(`{"type":"object"}`)}, handler)
	}
}

// modelThatCalls calls some tools for each prompt, and answers with their results.
func modelThatCalls(t *testing.T, names ...string) *modeltest.Server {
	return modeltest.Start(t, modeltest.Options{Model: func(r *modeltest.Reply) {
		if len(r.Messages) > 2 {
			for _, m := range r.Messages[2:] {
				r.Text(m.Text(), "\n")
			}
			return
		}
		for _, name := range names {
			r.Call(name, "{}")
		}
	}})
}

// callTool has a model call the server's tool, says yes to all, and returns all that was printed.
func (u *user) callTool() string {
	p := u.run(strings.Repeat("y\n", 20), "ask", "--agent", modelThatCalls(u.t, "server__tool").Address(), "--mcp", "server", "Call it")
	return p.stderr.String() + p.stdout.String()
}

// visits has a tool ask once for these addresses to be opened, and fails unless its next call is made.
func (u *user) visits(addresses ...string) error {
	var questions []*mcp.ElicitParams
	for _, address := range addresses {
		questions = append(questions, &mcp.ElicitParams{Mode: "url", Message: "Pay.", URL: address, ElicitationID: address[:25]})
	}
	refusals := make(chan error, 1)
	refusals <- mcp.URLElicitationRequiredError(questions)
	close(refusals)
	u.serveMCP(nil, withTool(func(context.Context, *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
		return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: "It is paid."}}}, <-refusals
	}))
	if said := u.callTool(); !strings.Contains(said, "It is paid.") {
		return errors.New(said[max(0, len(said)-400):])
	}
	return nil
}

func TestLimitsOnMCPServers(t *testing.T) {
	mention := func(u *user, n, parts int) error {
		u.serveMCP(nil, withResources(n, parts))
		_, err := u.attempt("", "ask", "--agent", u.terseModel(), "--mcp", "server", repeated("@server:note://# ", n))
		return err
	}
	tryBothSides(t, []limit{
		{"resources", 5000, cutShort, func(u *user, n int) error {
			u.serveMCP(nil, withResources(n, 1))
			return arrived(strings.Count(u.succeed("", "mcp", "test", "server"), "note://"), n)
		}},
		{"mentioned resources", 32, "at most 32 resources", func(u *user, n int) error { return mention(u, n, 1) }},
		{"a resource's parts", 32, "more than 32 parts", func(u *user, n int) error { return mention(u, 1, n) }},
		{"the size of a part", 20 << 20, "limit of 20 MiB", func(u *user, n int) error {
			u.serveMCP(nil, func(s *mcp.Server) {
				s.AddResource(&mcp.Resource{URI: "note://long"}, func(context.Context, *mcp.ReadResourceRequest) (*mcp.ReadResourceResult, error) {
					return &mcp.ReadResourceResult{Contents: []*mcp.ResourceContents{{Text: strings.Repeat("x", n)}}}, nil
				})
			})
			_, err := u.attempt("", "ask", "--agent", u.terseModel(), "--mcp", "server", "@server:note://long")
			return err
		}},
		{"instructions", 8000, cutShort, func(u *user, n int) error {
			u.serveMCP(&mcp.ServerOptions{Instructions: strings.Repeat("é", n)}, withResources(1, 1))
			return arrived(strings.Count(u.succeed("", "mcp", "test", "server"), "é"), n)
		}},
		{"prompts", 1000, cutShort, func(u *user, n int) error {
			url := u.serveMCP(nil, func(s *mcp.Server) {
				for i := range n {
					s.AddPrompt(&mcp.Prompt{Name: fmt.Sprint("prompt", i)}, nil)
				}
			})
			box := tools.New(tools.Options{Client: agenttest.NewClient(), Servers: []agent.ServerAccess{{Name: "server", URL: url}}})
			defer box.Close()
			return arrived(len(box.Prompts(u.t.Context())), n)
		}},
		{"pictures", 8, "the limit for one result is 8", func(u *user, n int) error {
			result := &mcp.CallToolResult{}
			for range n {
				result.Content = append(result.Content, &mcp.ImageContent{MIMEType: "image/png", Data: documenttest.PNG(2, 2)})
			}
			u.serveMCP(nil, withTool(func(context.Context, *mcp.CallToolRequest) (*mcp.CallToolResult, error) { return result, nil }))
			if said := u.callTool(); strings.Contains(said, "left out") || !strings.Contains(said, "picture-8.png") {
				return errors.New(said)
			}
			return nil
		}},
		{"an address", 8 << 10, "at most 8 KiB", func(u *user, n int) error {
			const start = "https://example.com/"
			return u.visits(start + strings.Repeat("x", n-len(start)))
		}},
		{"addresses", 8, "between 1 and 8", func(u *user, n int) error {
			return u.visits(strings.Fields(repeated("https://example.com/#/page ", n))...)
		}},
	})
}
