// Package catalog knows the model services by name, and what their models can do and cost.
//
// The facts about models are those of Catwalk (github.com/charmbracelet/catwalk, MIT licence), which
// Charmbracelet and its contributors keep. They are built into the program, and parsed at first use.
package catalog

import (
	"cmp"
	"slices"
	"strings"

	"agentdesk/agent"
	"agentdesk/agent/pattern"
)

// Complete adds what the catalogue knows to what the server at target has said of a model.
func Complete(target, model string, said agent.ModelFacts) agent.ModelFacts {
	known, found := lookUp(target, model)
	if !found {
		said.Local = said.Local || IsLocal(target)
		return said
	}
	said.Context = cmp.Or(said.Context, known.Context)
	said.MaxOutput = cmp.Or(said.MaxOutput, known.MaxOutput)
	said.Tools = said.Tools || known.Tools
	said.Pictures = said.Pictures || known.Pictures
	said.Reasons = said.Reasons || known.Reasons
	said.Price = cmp.Or(said.Price, known.Price)
	if len(said.Efforts) == 0 {
		said.Efforts, said.DefaultEffort = known.Efforts, known.DefaultEffort
	}
	return said
}

// lookUp tries the service's own list first. The models of OpenAI, Anthropic and Google are known at
// any address: nobody else can run them, so even a server on this machine is only passing them on.
func lookUp(target, model string) (agent.ModelFacts, bool) {
	for _, l := range listsAt(target) {
		if facts, found := l.find(model); found {
			return facts, true
		}
	}
	if !closedModel().MatchString(model) { // which spares local models the parsing
		return agent.ModelFacts{}, false
	}
	for _, maker := range []string{"openai", "anthropic", "gemini"} {
		if facts, found := allLists().byID[maker].find(model); found {
			return facts, true
		}
	}
	return agent.ModelFacts{}, false
}

var closedModel = pattern.Lazy(`(?i)(^|/)(gpt-\d|o\d|claude-|gemini-)`)

// Chats reports whether a model can hold a conversation, as far as its name tells. Servers list
// models for speech, pictures and embeddings among the others.
func Chats(model string) bool {
	name := strings.ToLower(model)
	if strings.Contains(name, "embed") || strings.Contains(name, "rerank") || strings.Contains(name, "turbo-instruct") {
		return false
	}
	for word := range strings.FieldsFuncSeq(name, func(r rune) bool { return strings.ContainsRune("-_/:. ", r) }) {
		switch word {
		case "tts", "stt", "asr", "whisper", "transcribe", "speech", "audio", "realtime", "live", "orpheus", "kokoro",
			"dall", "image", "imagen", "sora", "veo", "lyria", "flux", "diffusion",
			"moderation", "guard", "ocr", "bge", "minilm", "aqa", "babbage", "davinci":
			return false
		}
	}
	return true
}

// Default picks the model that a new conversation gets, among those that the server at target lists:
// the service's usual one, or else the first that can chat. It is empty if none can.
func Default(target string, models []string) string {
	if usual := usualModel(target); usual != "" {
		if i := slices.IndexFunc(models, func(m string) bool { return bareName(m) == bareName(usual) }); i >= 0 {
			return models[i]
		}
	}
	// A service's list starts with any model, so one that is known to chat and call tools comes first.
	if !IsLocal(target) {
		for _, m := range models {
			if _, found := lookUp(target, m); found && Chats(m) {
				return m
			}
		}
	}
	if i := slices.IndexFunc(models, Chats); i >= 0 {
		return models[i]
	}
	return ""
}

func usualModel(target string) string {
	if service, named := ServiceAt(target); named && service.usual != "" {
		return service.usual
	}
	if lists := listsAt(target); len(lists) > 0 {
		return lists[0].usual
	}
	return ""
}
