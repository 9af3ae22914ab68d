package novu

import (
	"cmp"
	"maps"
	"net/url"
	"slices"
	"strings"

	"agentdesk/agent"
)

// An account is what an address says.
type account struct {
	base                      string // of the API, up to /v1
	app, subscriber, agent    string
	subscriberHash, agentHash string
	prefix                    string // of the chat's routes
	socket                    url.URL
	framing                   string       // plain, socketIO, or "" to find out
	access                    agent.Access // with no query
}

// The two kinds of socket, as Novu's own client names them.
const (
	plain    = "cloud"
	socketIO = "self-hosted"
)

func parseAddress(target string, access agent.Access) (account, error) {
	api, err := url.Parse(target)
	if err != nil {
		return account{}, agent.Failf(agent.Setup, "The address is not a URL such as %s.", Protocol().Example)
	}
	query := api.Query()
	maps.Copy(query, access.Query)
	take := func(name string) string {
		defer query.Del(name)
		return strings.TrimSpace(query.Get(name))
	}
	api.RawQuery, access.Query = "", nil
	a := account{base: strings.TrimSuffix(strings.TrimRight(api.String(), "/"), "/v1") + "/v1", access: access,
		app: take("app"), subscriber: take("subscriber"), agent: take("agent"), subscriberHash: take("subscriberHash"), agentHash: take("agentHash"),
		prefix: cmp.Or(take("prefix"), "web-chat"), framing: take("socketType")}
	socket := take("socket")
	switch {
	case len(query) > 0:
		return a, agent.Failf(agent.Setup, "A Novu address has no parameter %q. It takes app, subscriber, agent, subscriberHash, agentHash, "+
			"socket, socketType and prefix, and never the environment's secret key.", slices.Sorted(maps.Keys(query))[0])
	case a.app == "" || a.subscriber == "" || a.agent == "":
		return a, agent.Failf(agent.Setup, "A Novu address needs app, subscriber and agent, as in %s.", Protocol().Example)
	case a.framing != "" && a.framing != plain && a.framing != socketIO:
		return a, agent.Failf(agent.Setup, "socketType must be %s or %s.", plain, socketIO)
	}
	return a, a.locateSocket(api, socket)
}

// locateSocket never defaults to Novu's hosted socket for a server of one's own, whose token would go there.
func (a *account) locateSocket(api *url.URL, named string) error {
	socket, err := url.Parse(cmp.Or(named, api.Scheme+"://"+api.Host))
	if err != nil || socket.Host == "" {
		return agent.Failf(agent.Setup, "The address of the API and of the socket must each be a URL that names a host.")
	}
	socket.Scheme = strings.Replace(socket.Scheme, "http", "ws", 1)
	for _, region := range []string{"", "eu."} {
		if slices.Contains([]string{region + "api.novu.co", region + "ws.novu.co", region + "socket.novu.co"}, socket.Host) {
			socket, a.framing = &url.URL{Scheme: "wss", Host: region + "socket.novu.co"}, plain
		}
	}
	a.socket = *socket
	return nil
}
