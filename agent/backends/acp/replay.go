package acp

import (
	"slices"
	"strings"

	"agentdesk/agent"
)

// noticePrefix starts each remark of our own in the text of an answer that an older version stored.
const noticePrefix = "> AgentDesk: "

// A replay recognises the updates with which an agent repeats a loaded session. They may come after
// the reply to session/load, even after our next prompt, and nothing marks their end.
//
// So they are matched against our transcript. Each earlier answer can be matched once, and only
// after a user_message_chunk, which lets a new answer with the same words through.
type replay struct {
	answers []*pastAnswer // not replayed yet
	current *pastAnswer

	prompt    string // our latest
	userText  string // the user's message, until a part of its answer matches
	continues bool   // the last update was a chunk of the user's message

	// doubtful says that what matches may be a new answer all the same: our prompt went out after
	// the user's message, or that message may be its echo. Such chunks are held until that is clear.
	doubtful bool
	held     []update
}

// A pastAnswer is what is still to be replayed of the answer to a prompt. Text is compared without
// white space, since we put blank lines between its blocks.
type pastAnswer struct {
	prompt, text, thinking string
	calls                  []string
	hasPlan                bool
	unfinished             bool // the agent may have more or less of it than we do
}

func compact(text string) string { return strings.Join(strings.Fields(text), "") }

func newReplay(transcript []agent.Message) (r replay) {
	var a *pastAnswer
	for _, m := range transcript {
		if a == nil || m.Role == agent.User {
			a = &pastAnswer{prompt: compact(m.Text())}
			r.answers = append(r.answers, a)
		}
		if m.Role != agent.User {
			a.add(m)
		}
	}
	r.answers = slices.DeleteFunc(r.answers, (*pastAnswer).replayed)
	return r
}

func (a *pastAnswer) add(m agent.Message) {
	text := m.Text()
	for strings.HasPrefix(text, noticePrefix) {
		_, text, _ = strings.Cut(text, agent.Paragraph)
	}
	var thinking strings.Builder
	for _, p := range m.Parts {
		switch {
		case p.Kind == agent.Thinking:
			thinking.WriteString(p.Text)
		case p.Kind == agent.Plan:
			a.hasPlan = true
		case p.Tool != nil:
			a.calls = append(a.calls, p.Tool.ID)
		}
	}
	a.text, a.thinking, a.unfinished = a.text+compact(text), a.thinking+compact(thinking.String()), m.State != agent.Done
}

// replayed leaves out thinking, which not every agent replays.
func (a *pastAnswer) replayed() bool { return a.text == "" && len(a.calls) == 0 }

// match reports whether u is the next part of the answer, and takes it off if so.
func (a *pastAnswer) match(u update) bool {
	switch u.SessionUpdate {
	case messageChunk:
		return a.consume(&a.text, u.Content.text())
	case thoughtChunk:
		return a.consume(&a.thinking, u.Content.text())
	case "plan":
		return a.hasPlan
	case "tool_call":
		i := slices.Index(a.calls, u.ToolCallID)
		if i < 0 && len(a.calls) > 0 && progress(u.Status).Final() { // replayed under another id
			i = 0
		}
		if i >= 0 {
			a.calls = slices.Delete(a.calls, i, i+1)
		}
		return i >= 0
	}
	return false
}

func (a *pastAnswer) consume(rest *string, text string) bool {
	const distinctive = 32 // bytes that will not match further on by chance
	chunk := compact(text)
	switch {
	case *rest == "" || text == "":
		return false
	case strings.HasPrefix(*rest, chunk):
		*rest = (*rest)[len(chunk):]
	case a.unfinished && strings.HasPrefix(chunk, *rest): // with the last words of a stopped turn
		*rest = ""
	case len(chunk) >= distinctive && strings.Contains(*rest, chunk):
		_, *rest, _ = strings.Cut(*rest, chunk)
	default:
		return false
	}
	return true
}

// prompted notes that a prompt is going out.
func (r *replay) prompted(prompt string) { r.prompt, r.doubtful = compact(prompt), true }

// take reports whether u is replayed. If it is not, held chunks may turn out to be new too.
func (r *replay) take(u update) (replayed bool, released []update) {
	switch u.SessionUpdate {
	case userChunk:
		if !r.continues {
			r.userText = ""
		}
		r.userText += compact(u.Content.text())
		r.continues, r.current, r.held, r.doubtful = true, nil, nil, r.userText == r.prompt
		return true, nil
	case messageChunk, thoughtChunk, "plan", "tool_call":
		r.continues = false
	default:
		return false, nil
	}
	if !r.match(u) {
		return false, r.release(false)
	}
	if r.doubtful && u.SessionUpdate != "tool_call" {
		r.held = append(r.held, u)
	}
	return true, nil
}

func (r *replay) match(u update) bool {
	if r.current != nil {
		return !r.current.replayed() && r.current.match(u)
	}
	if r.userText == "" {
		return false
	}
	asked := func(a *pastAnswer) bool { return strings.Contains(r.userText, a.prompt) }
	reworded := !slices.ContainsFunc(r.answers, asked)
	for i, a := range r.answers {
		if (reworded || asked(a)) && a.match(u) {
			r.current, r.answers, r.userText = a, slices.Delete(r.answers, i, i+1), ""
			r.doubtful = r.doubtful || reworded
			return true
		}
	}
	return false
}

// release returns the held chunks, unless they made up a whole earlier answer. Even then they are
// new if they were all that the agent had to say in a turn.
func (r *replay) release(wholeTurn bool) (released []update) {
	if r.held != nil {
		if wholeTurn || r.current.text != "" || r.current.unfinished {
			released = r.held
		}
		r.held, r.current = nil, nil
	}
	return released
}

// turnEnded is release at the end of a turn. silent says that the turn has emitted nothing.
func (r *replay) turnEnded(silent bool) []update {
	released := r.release(silent)
	if r.doubtful {
		r.userText, r.current = "", nil
	}
	return released
}
