package model

import (
	"cmp"
	"context"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"agentdesk/agent"
	"agentdesk/agent/wire"
)

// PortsVariable lists the loopback ports on which to look for model servers, in place of the
// usual ones. Empty, it turns the look-up off.
const PortsVariable = "AGENTDESK_MODEL_PORTS"

const findTimeout = 2 * time.Second

func portsIn(environ []string) []string {
	for _, entry := range slices.Backward(environ) {
		if list, ok := strings.CutPrefix(entry, PortsVariable+"="); ok {
			return strings.FieldsFunc(list, func(r rune) bool { return r == ',' || r == ' ' })
		}
	}
	return []string{"11434", "1234", "8080"} // Ollama, LM Studio, llama.cpp
}

// find lists the model servers on this machine. It asks only for their models.
func find(ctx context.Context, environ []string) []agent.Profile {
	ctx, cancel := context.WithTimeout(ctx, findTimeout)
	defer cancel()
	ports := portsIn(environ)
	found := make([]agent.Profile, len(ports))
	var looking sync.WaitGroup
	for i, port := range ports {
		if _, err := strconv.ParseUint(port, 10, 16); err == nil {
			looking.Go(func() { found[i] = serverOn(ctx, port) })
		}
	}
	looking.Wait()
	return slices.DeleteFunc(found, func(p agent.Profile) bool { return p.Name == "" })
}

// serverOn returns no name for a port that holds anything else. Servers are told apart by whom
// they call the owner of their models.
func serverOn(ctx context.Context, port string) (p agent.Profile) {
	target := "http://127.0.0.1:" + port + "/v1"
	server, err := wire.NewHTTP(target, agent.Access{})
	if err != nil {
		return p
	}
	defer server.Close()
	var listing struct {
		Object string
		Data   []struct {
			Owner string `json:"owned_by"`
		}
	}
	if server.Get(ctx, "models", &listing) != nil || listing.Object != "list" {
		return p
	}
	if len(listing.Data) > 0 {
		p.Name = map[string]string{"library": "Ollama", "organization_owner": "LM Studio", "llamacpp": "llama.cpp", "vllm": "vLLM"}[listing.Data[0].Owner]
	}
	usual := map[string]string{"11434": "Ollama", "1234": "LM Studio"}[port]
	return agent.Profile{Name: cmp.Or(p.Name, usual, "Model server"), Address: "openai:" + target}
}
