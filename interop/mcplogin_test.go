package interop

import (
	"net"
	"strings"
	"testing"

	"github.com/zalando/go-keyring"

	"agentdesk/agent"
	"agentdesk/agent/tools/oauth/oauthtest"
	"agentdesk/interop/peers"
)

func TestMCPLogin(t *testing.T) {
	keyring.MockInit()
	address := peers.FreeAddress(t)
	_, port, _ := net.SplitHostPort(address)
	_, issuerPort, _ := net.SplitHostPort(peers.FreeAddress(t))
	peers.Serve(t, peers.Script(t, "mcp", "mcp-oauth.mjs", port, issuerPort), "http://"+address+"/renewals")
	d, server := &desk{t: t}, agent.Server{Name: "private", URL: "http://" + address + "/mcp"}
	d.open(agent.Profile{Address: "openai:" + peers.Model(t) + "/v1", Model: "scripted", Servers: []string{server.Name}})
	d.Must(d.Settings.SaveServers([]agent.Server{server}))

	if _, err := d.Settings.CheckServer(t.Context(), server); err == nil || !strings.Contains(err.Error(), "needs a login") {
		t.Fatalf("before the login: %v", err)
	}
	d.Must(d.Settings.LogIn(t.Context(), server, func(address string) { oauthtest.Visit(t, address) }))
	d.relaunch() // so that the login comes from the keyring
	run := d.Say(d.id, peers.Call("whoami", "{}"))
	d.Must(d.Answer(d.Waiting(1)[0].Key, approve()))
	if m := d.Ended(d.id, run); m.State != agent.Done || m.Rounds()[0].Calls[0].Output != "notes for [secret]" {
		t.Errorf("the answer is %s", show(m))
	}
	if renewals := get(t, "http://"+address+"/renewals"); renewals == "0" || renewals == "1" {
		t.Errorf("the login was renewed %s times", renewals)
	}
}
