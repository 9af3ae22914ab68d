package model_test

import (
	"strings"
	"testing"

	"agentdesk/agent"
	"agentdesk/agent/agenttest"
	"agentdesk/agent/backends/model"
	"agentdesk/agent/backends/model/modeltest"
)

// BenchmarkEvents times one-word events, with the fields that each maker sends, from loopback into a fold.
func BenchmarkEvents(b *testing.B) {
	const events = 100_000
	samples := map[modeltest.Dialect]string{
		modeltest.Chat: `data: {"id":"chatcmpl-0123456789abcdefghijklmnopqrs","object":"chat.completion.chunk","created":1790000000,"model":"small",` +
			`"choices":[{"index":0,"delta":{"content":"word "},"logprobs":null,"finish_reason":null}],"usage":null}` + "\n\n",
		modeltest.Responses: "event: response.output_text.delta\n" + `data: {"type":"response.output_text.delta","sequence_number":1234,` +
			`"item_id":"msg_0123456789abcdef0123456789abcdef","output_index":0,"content_index":0,"delta":"word ","logprobs":[]}` + "\n\n",
		modeltest.Messages: "event: content_block_delta\n" + `data: {"type":"content_block_delta","index":0,"delta":{"type":"text_delta","text":"word "}}` + "\n\n",
		modeltest.Ollama:   `{"model":"small","created_at":"2027-01-01T00:00:00.123456789Z","message":{"role":"assistant","content":"word "},"done":false}` + "\n",
	}
	for _, dialect := range modeltest.Dialects() {
		b.Run(string(dialect), func(b *testing.B) {
			stream := strings.Repeat(samples[dialect], events)
			server := modeltest.Start(b, modeltest.Options{Dialect: dialect, Model: func(r *reply) {
				r.Text("word ")
				r.Raw(stream)
			}})
			protocol, target, _ := agent.Protocols{model.OpenAI(), model.Anthropic()}.For(server.Address())
			backend, err := protocol.Open(agenttest.Config(b, target), agenttest.NewClient())
			if err != nil {
				b.Fatal(err)
			}
			defer backend.Close()
			for b.Loop() {
				fold := agent.NewFold(agent.Message{})
				err := backend.Run(b.Context(), agent.Turn{Prompt: "go"}, func(e agent.Event) { _ = fold.Apply(e) })
				if got := len(fold.Message().Text()); err != nil || got != (events+1)*len("word ") {
					b.Fatal(got, err)
				}
			}
			b.ReportMetric(float64(b.N*events)/b.Elapsed().Seconds(), "events/s")
		})
	}
}
