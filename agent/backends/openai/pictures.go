package openai

import (
	"context"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"agentdesk/agent"
)

// takesPDFs reports whether an address is that of a service which documents PDFs in chat completions.
// Other servers refuse the request, or drop the file without a word.
func takesPDFs(address string) bool {
	u, err := url.Parse(strings.TrimPrefix(address, "openai:"))
	return err == nil && slices.Contains([]string{"api.openai.com", "openrouter.ai"}, u.Hostname())
}

// A capabilities lists what a model can do, as Ollama and llama.cpp do.
type capabilities struct {
	Model        string
	Capabilities []string
}

func (c capabilities) lackVision() bool {
	return len(c.Capabilities) > 0 && !slices.Contains(c.Capabilities, "vision") && !slices.Contains(c.Capabilities, "multimodal")
}

// learnVision asks Ollama, whose list does not say so, whether a model sees pictures.
func (b *backend) learnVision(ctx context.Context, name string) {
	_, known := b.noPictures[name]
	if known || !slices.ContainsFunc(b.models, func(m model) bool { return m.Owner == "library" }) {
		return
	}
	ctx, cancel := context.WithTimeout(ctx, listTimeout)
	defer cancel()
	var shown capabilities
	request, err := b.http.NewRequest(ctx, http.MethodPost, "../api/show", map[string]string{"model": name})
	if err == nil {
		_ = b.http.JSON(request, &shown) // without an answer, pictures are sent and the server decides
	}
	b.noPictures[name] = shown.lackVision()
}

// withoutPictures prepares a conversation for a model that sees none. Earlier pictures are only named,
// and one in the prompt is an error.
func withoutPictures(conversation []agent.Message, model string) error {
	for i, m := range conversation {
		for _, f := range m.FileRefs() {
			if f.IsImage() && i == len(conversation)-1 {
				return agent.Failf(agent.Own, "The prompt was not sent: %s is a picture, and the model %s sees none.", f.Name, model)
			}
			if f.IsImage() {
				f.Data = nil
			}
		}
	}
	return nil
}
