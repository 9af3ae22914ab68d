package modeltest

import (
	"fmt"
	"io"
	"net/http"
)

// A Reply is one answer of the model, as the script writes it. After its end, nothing more is sent.
type Reply struct {
	Request
	N int // counts the server's requests from 1
	// Input is the count of input tokens that the reply reports, 100 unless the script changes it. Cached
	// is the part of it that came from the cache. The output is always 10.
	Input, Cached int

	server *Server
	writer writer
	w      http.ResponseWriter
	left   <-chan struct{}
	calls  int
	ended  bool
}

// A writer puts a reply into one dialect's events.
type writer interface {
	text(r *Reply, piece string)
	think(r *Reply, thinking, seal string)
	call(r *Reply, id, name, arguments string)
	fail(r *Reply, message string)
	finish(r *Reply, reason string)
}

// Raw sends bytes as they are.
func (r *Reply) Raw(text string) {
	if r.ended {
		return
	}
	r.w.Header().Set("Content-Type", "text/event-stream")
	if r.server.options.Dialect == Ollama {
		r.w.Header().Set("Content-Type", "application/x-ndjson")
	}
	_, _ = io.WriteString(r.w, text)
	_ = http.NewResponseController(r.w).Flush()
}

// Chunk sends JSON as one event.
func (r *Reply) Chunk(data string) { r.Raw("data: " + data + "\n\n") }

// event sends an event that is named after its type.
func (r *Reply) event(kind string, fields object) {
	fields["type"] = kind
	r.Raw("event: " + kind + "\ndata: " + encode(fields) + "\n\n")
}

// Text sends answer text, one event for each piece.
func (r *Reply) Text(pieces ...string) {
	for _, piece := range pieces {
		r.writer.text(r, piece)
	}
}

// Think sends thinking, with a signature that only this server and model will take back.
func (r *Reply) Think(thinking string) { r.writer.think(r, thinking, r.server.seal(r.Model, thinking)) }

// Call sends a whole tool call. Its id is "call_N" for the reply's Nth, counted from 0.
func (r *Reply) Call(name, arguments string) {
	r.writer.call(r, fmt.Sprint("call_", r.calls), name, arguments)
	r.calls++
}

// Fail ends the reply with an error in the stream.
func (r *Reply) Fail(message string) {
	r.writer.fail(r, message)
	r.Cut()
}

// Finish ends the reply for a reason, such as "stop" or "length". In chat completions it cost $0.25.
func (r *Reply) Finish(reason string) {
	r.writer.finish(r, reason)
	r.Cut()
}

// Cut ends the reply with nothing more.
func (r *Reply) Cut() { r.ended = true }

// RetryAfter sets that header for Refuse.
func (r *Reply) RetryAfter(value string) { r.w.Header().Set("Retry-After", value) }

// Refuse answers with an error in the API's form.
func (r *Reply) Refuse(status int, message string) {
	body := object{"error": object{"message": message}}
	if r.server.options.Dialect == Ollama {
		body["error"] = message
	}
	r.RefuseWith(status, encode(body))
}

// RefuseWith answers with this JSON.
func (r *Reply) RefuseWith(status int, body string) {
	r.w.Header().Set("Content-Type", "application/json")
	r.w.WriteHeader(status)
	_, _ = io.WriteString(r.w, body)
	r.Cut()
}

// Wait holds the reply until gate yields or closes, and reports false if the client left first.
func (r *Reply) Wait(gate <-chan struct{}) bool {
	select {
	case <-gate:
		return true
	case <-r.left:
		return false
	}
}
