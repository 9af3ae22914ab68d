package socket

import (
	"context"
	"encoding/json"
	"errors"
	"testing"

	"agentdesk/agent"
	"agentdesk/agent/agenttest"
)

// FuzzFrames gives a run any three frames.
func FuzzFrames(f *testing.F) {
	f.Add(`{"type":"token","runId":"r","offset":2,"text":"b"}`, `{"type":"tool","runId":"r","offset":1,"label":"a"}`, `{"type":"done","runId":"r","offset":3}`)
	f.Add(`{"type":"call","id":1,"method":"approve","params":{"summary":"s"},"timeout":5}`, `{"type":"withdraw","id":"1"}`, `{"type":"error","runId":"r","error":"e"}`)
	f.Add(`{"type":"text","runId":"r","offset":1,"event":{"type":"restate","parts":[{"type":"tool","tool":{"id":"t"}}]}}`,
		`{"type":"call","id":"k","method":"m","request":{"kind":"form"}}`, `{"type":"usage","runId":"r","costUsd":1}`)
	f.Fuzz(func(t *testing.T, first, second, third string) {
		config := agent.Config{Target: "ws://127.0.0.1:1"} // never dialled
		quiet(&config)
		opened, err := open(config, agenttest.NewClient())
		if err != nil {
			t.Fatal(err)
		}
		b, fold := opened.(*backend), agent.NewFold(agent.Message{ID: "m", Role: agent.Assistant})
		b.linked = true
		e, _ := b.begin(context.Background(), agent.Turn{RunID: "r"}, func(e agent.Event) { _ = fold.Apply(e) })
		b.operations = append(b.operations, e)
		for _, frame := range []string{first, second, third} {
			b.take([]byte(frame))
		}
		b.handle.Owed = nil
		_ = b.Close() // it has no way to fail
		if _, err := json.Marshal(fold.Message()); errors.Join(err, fold.Message().Check()) != nil {
			t.Errorf("the answer cannot be stored or shown: %v, %v", err, fold.Message().Check())
		}
	})
}
