//go:build unix

package cli

import (
	"testing"

	"agentdesk/agent/backends/stream/streamtest"
)

func TestResumeWritesTheAnswerThatEndedLast(t *testing.T) {
	begun, release := make(chan struct{}), make(chan struct{})
	server := streamtest.Start(t, streamtest.Options{Agent: func(r *streamtest.Run) {
		if r.Prompt == "slow" {
			close(begun)
			select {
			case <-release:
			case <-t.Context().Done():
			}
		}
		r.Token(r.Prompt)
	}})
	h := newHome(t)
	slow := h.start("ask", "--agent", server.Address(), "slow")
	<-begun
	h.run("", "ask", "--agent", server.Address(), "quick")
	close(release)
	slow.wait()
	if stdout, stderr, _ := h.run("", "resume"); stdout != "slow\n" {
		t.Errorf("it wrote %q, and said %q", stdout, stderr)
	}
}
