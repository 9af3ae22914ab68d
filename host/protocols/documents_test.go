package protocols_test

import (
	"strings"
	"testing"

	"agentdesk/agent"
	"agentdesk/agent/controller"
	"agentdesk/agent/document/documenttest"
)

func TestADocumentReachesEveryServerAsText(t *testing.T) {
	// The scripted ACP agent repeats no attachment; interop tries the real ones.
	overAll(t, func(tr *trial) bool { return tr.name != "acp" }, func(tr *trial) {
		run := tr.Say(tr.id, "Read this", agent.File{Name: "a.docx", Data: documenttest.Word("marmalade")})
		if told := tr.Ended(tr.id, run).Text(); !strings.HasPrefix(told, "name=\"a.docx\">\nmarmalade\n") {
			tr.Errorf("the server was told %q", told)
		}
		if tr.name == "socket recipe" { // the one that keeps a history
			_, err := tr.Get(tr.Context(), controller.FetchHistory{Conversation: tr.id})
			tr.Must(err)
		}
		messages, err := tr.Store().Transcript(tr.id)
		tr.Must(err)
		if len(messages) != 2 || messages[0].Text() != "Read this" || len(messages[0].Files()) != 1 {
			tr.Errorf("the store has %+v", messages)
		}
	})
}
