package settings

import (
	"context"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/gofrs/flock"

	"agentdesk/agent"
	"agentdesk/agent/controller"
	"agentdesk/agent/tools/oauth"
	"agentdesk/storage/folders"
	"agentdesk/storage/secrets"
)

// ServersOf lists the MCP servers that an agent has in a conversation, given its SwitchedServers.
func (s Settings) ServersOf(p agent.Profile, switched map[string]bool) (servers []agent.Server) {
	for _, server := range s.Servers {
		on, isSwitched := switched[server.Name]
		if !isSwitched {
			on = slices.Contains(p.Servers, server.Name)
		}
		if on && !server.Off {
			servers = append(servers, server)
		}
	}
	return servers
}

// SwitchServers implements controller.Launcher.
func (l *Launcher) SwitchServers(launch agent.Launch, switched map[string]bool) agent.Launch {
	if launch.Failure != nil || len(switched) == 0 {
		return launch
	}
	s, err := l.File.Load()
	if err == nil {
		launch.Servers, err = l.prepareServers(s.ServersOf(launch.Profile, switched))
	}
	if err != nil {
		launch.Failure = &agent.Failure{Cause: agent.Setup, Text: err.Error()}
	}
	return launch
}

func (l *Launcher) prepareServers(servers []agent.Server) (all []agent.ServerAccess, _ error) {
	for _, server := range servers {
		ready, err := l.prepareServer(server)
		if err != nil {
			return nil, err
		}
		all = append(all, ready)
	}
	return all, nil
}

// ErrNoKeyring is wrapped by LogIn for a login that has worked, but lasts only as long as this process.
var ErrNoKeyring = errors.New("the system keyring cannot be used")

// LogIn logs the user in to an MCP server. show is given the address for the user to open.
func (l *Launcher) LogIn(ctx context.Context, server agent.Server, show func(address string)) error {
	ready, err := l.prepareServer(server)
	if err != nil {
		return err
	}
	grant, err := oauth.LogIn(ctx, ready, show)
	if err != nil {
		return fmt.Errorf("the login to %s failed: %w", server.Name, err)
	}
	return l.withLogins(ctx, func() error { return l.saveGrant(loginAccount(ready.Name, ready.URL), grant) })
}

// LogOut forgets the login to an MCP server.
func (l *Launcher) LogOut(ctx context.Context, server agent.Server) error {
	server = secrets.ExtractFromServer(server)
	return l.withLogins(ctx, func() error { return l.logins.Delete(loginAccount(server.Name, server.URL)) })
}

// forgetLogins is for servers that were removed, or given another address.
func (l *Launcher) forgetLogins(before, after []agent.Server) {
	for _, old := range before {
		if old.URL == "" || slices.ContainsFunc(after, func(s agent.Server) bool { return s.Name == old.Name && s.URL == old.URL }) {
			continue
		}
		if err := l.LogOut(context.Background(), old); err != nil {
			l.Log.Info("a login may stay in the keyring", "server", old.Name, "error", err)
		}
	}
}

// ServerToken implements controller.Launcher.
func (l *Launcher) ServerToken(ctx context.Context, r controller.ServerToken) (token string, err error) {
	account := loginAccount(r.Server, r.URL)
	err = l.withLogins(ctx, func() (err error) {
		grant, found := l.loadGrant(account)
		if !found || grant.Token.Valid() && grant.Token.AccessToken != r.Refused {
			token = grant.Token.AccessToken
			return nil
		}
		// The old refresh token may be spent once it is sent, so the reply is awaited whatever becomes of ctx.
		grant, err = grant.Renewed(context.WithoutCancel(ctx), agent.NetworkIn(os.Environ()))
		if errors.Is(err, oauth.ErrEnded) {
			return l.logins.Delete(account)
		}
		if err != nil {
			return err
		}
		token = grant.Token.AccessToken
		if err := l.saveGrant(account, grant); err != nil {
			l.Log.Info("a login is held for this launch only", "server", r.Server, "error", err)
		}
		return nil
	})
	return token, err
}

// loginAccount has the address, so that a name which is pointed at another server has no login there.
func loginAccount(name, address string) string { return name + " " + address }

// withLogins keeps two processes from spending one refresh token, which can end the login.
func (l *Launcher) withLogins(ctx context.Context, use func() error) error {
	const retry = 20 * time.Millisecond
	if err := folders.MakePrivate(filepath.Dir(string(l.File))); err != nil {
		return err
	}
	lock := flock.New(filepath.Join(filepath.Dir(string(l.File)), "logins.lock"), flock.SetPermissions(0o600))
	if _, err := lock.TryLockContext(ctx, retry); err != nil {
		return fmt.Errorf("wait for the logins: %w", err)
	}
	defer lock.Close()
	return use()
}

// A grant is kept as base64, so that the keyring may cut it into parts at any byte.
func (l *Launcher) saveGrant(account string, grant oauth.Grant) error {
	encoded, err := json.Marshal(grant)
	if err != nil {
		return err
	}
	if err := l.logins.Save(account, base64.StdEncoding.EncodeToString(encoded)); err != nil {
		return fmt.Errorf("%w (%w)", ErrNoKeyring, err)
	}
	return nil
}

func (l *Launcher) loadGrant(account string) (grant oauth.Grant, found bool) {
	encoded, err := base64.StdEncoding.DecodeString(l.logins.Load(account))
	if err != nil || json.Unmarshal(encoded, &grant) != nil {
		return oauth.Grant{}, false
	}
	return grant, true
}

// ServerStates gives the state of each of these servers, by name. It starts none.
func (e Editor) ServerStates(ctx context.Context, servers ...agent.Server) (map[string]agent.ServerState, error) {
	known, err := e.Controller.Get(ctx, controller.ListServerStates{})
	states := map[string]agent.ServerState{}
	for _, server := range servers {
		states[server.Name] = known[secrets.ExtractFromServer(server).Identity()]
	}
	return states, err
}
