package acptest

import (
	"context"
	"os"
	"path/filepath"
	"strings"
	"time"
)

// A Login is what the agent wants before it opens a session.
type Login int

// The logins.
const (
	NoLogin     Login = iota
	Refused           // it has one method, which fails
	EachProcess       // it has one method, which lasts as long as the process
	// Lasting has the methods "browser", which shows LoginURL, and "terminal". It can log out.
	Lasting
)

// LoginURL is the address of the method "browser".
const LoginURL = "https://login.example/device"

// loginArgument makes the program log in and end.
const loginArgument = "--login"

func (a *scripted) loginMethods() []object {
	if a.Login != Lasting {
		return []object{{"id": "login", "name": "Log in", "description": "Run `scripted login`"}}
	}
	return []object{{"id": "browser", "name": "Browser"}, {"id": "terminal", "name": "Terminal", "type": "terminal", "args": []string{loginArgument}}}
}

func (o Options) loginFile() string { return filepath.Join(o.Folder, "login") }

func (o Options) saveLogin() { _ = os.WriteFile(o.loginFile(), nil, 0o600) }

func (a *scripted) isLoggedIn() bool {
	_, err := os.Stat(a.loginFile())
	return a.Login == NoLogin || a.authenticated || err == nil
}

func (a *scripted) authenticate(m message) {
	switch a.Login {
	case EachProcess:
		a.authenticated = true
		a.reply(m, object{})
	case Lasting:
		shown := a.send(Request("login", "elicitation/create", `"mode":"url","elicitationId":"e","message":"Enter ABCD","url":"`+LoginURL+`"`))
		go func() {
			<-shown
			a.saveLogin()
			a.reply(m, object{})
		}()
	default:
		a.refuse(m, -32603, "there is no key")
	}
}

// noteStart adds the working folder to the file that Starts reads.
func (o Options) noteStart() {
	folder, _ := os.Getwd()
	appendLine(filepath.Join(o.Folder, "starts"), folder)
}

// Starts lists the working folder of each process so far. Folder must be set.
func (o Options) Starts() []string {
	lines, _ := os.ReadFile(filepath.Join(o.Folder, "starts"))
	return strings.FieldsFunc(string(lines), func(r rune) bool { return r == '\n' })
}

// list gives every session that has had a prompt, whatever its folder. Its title is the first prompt.
func (a *scripted) list(m message) {
	sessions := []object{}
	files, _ := filepath.Glob(filepath.Join(a.Folder, "*.cwd"))
	for _, file := range files {
		folder, _ := os.ReadFile(file)
		path := strings.TrimSuffix(file, ".cwd")
		prompts, _ := os.ReadFile(path)
		if info, err := os.Stat(path); err == nil {
			title, _, _ := strings.Cut(string(prompts), "\n")
			sessions = append(sessions, object{"sessionId": filepath.Base(path), "cwd": string(folder), "title": title,
				"updatedAt": info.ModTime().Format(time.RFC3339Nano)})
		}
	}
	a.reply(m, object{"sessions": sessions})
}

// heed keeps a call open until it is steered, and then until the file exists.
func (a *scripted) heed(ctx context.Context, path string) {
	a.say("one ")
	a.update(object{"sessionUpdate": "tool_call", "toolCallId": "work", "name": "shell", "kind": "execute", "status": "in_progress"})
	select {
	case prompt := <-a.steered:
		if awaitFile(ctx, path) {
			a.update(object{"sessionUpdate": "tool_call_update", "toolCallId": "work", "status": "completed"})
			a.say("heard ")
			a.act(ctx, message{}, prompt)
		}
	case <-ctx.Done():
	}
}

func (o Options) steersFile() string { return filepath.Join(o.Folder, "steers") }

// WasSteered reports whether the agent has taken a steering prompt. Folder must be set.
func (o Options) WasSteered() bool {
	_, err := os.Stat(o.steersFile())
	return err == nil
}
