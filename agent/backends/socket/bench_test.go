package socket

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/gorilla/websocket"

	"agentdesk/agent"
	"agentdesk/agent/agenttest"
)

// The frames are made beforehand, so that the figure is the client's.
func BenchmarkTokensIntoTheFold(b *testing.B) {
	const tokens, runID = 200_000, "7f3c1e52-9a4b-4c0d-8e21-5b6f0a9d3c47"
	var frames []byte
	for offset := 1; offset <= tokens; offset++ {
		kind := TypeToken
		if offset == tokens {
			kind = TypeDone
		}
		text := fmt.Sprintf(`{"type":%q,"runId":%q,"offset":%d,"text":"word "}`, kind, runID, offset)
		frames = append(append(frames, 0x81, byte(len(text))), text...) // one short, whole text frame
	}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		ws, _ := new(websocket.Upgrader).Upgrade(w, r, nil)
		defer ws.Close()
		for _, _, err := ws.ReadMessage(); err == nil; _, _, err = ws.ReadMessage() {
			_, _ = ws.NetConn().Write(frames)
		}
	}))
	defer server.Close()
	backend, err := Protocol().Open(agenttest.Config(b, "ws"+strings.TrimPrefix(server.URL, "http")), agenttest.NewClient())
	if err != nil {
		b.Fatal(err)
	}
	defer backend.Close()
	for b.Loop() {
		if m, err := agenttest.Start(b, backend, agent.Turn{RunID: runID}).Wait(b); err != nil || len(m.Text()) != tokens*len("word ") {
			b.Fatal(len(m.Text()), err)
		}
	}
	b.ReportMetric(float64(b.N*tokens)/b.Elapsed().Seconds(), "events/s")
}
