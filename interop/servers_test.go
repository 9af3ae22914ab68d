package interop

import (
	"strings"
	"testing"
	"time"

	"agentdesk/agent"
	"agentdesk/agent/agenttest"
	"agentdesk/agent/backends/model/modeltest"
	"agentdesk/agent/backends/novu/novutest"
	"agentdesk/approvals"
	"agentdesk/interop/peers"
)

func TestA2A(t *testing.T) {
	for _, version := range []string{"1.0", "0.3"} {
		t.Run(version, func(t *testing.T) {
			address := peers.FreeAddress(t)
			url := "http://" + address
			peers.Serve(t, peers.Script(t, "a2a", "a2a.mjs", address, version), url)
			d := newDesk(t, agent.Profile{Address: "a2a:" + url})
			d.ends(d.Say(d.id, "book"), "Which day?")
			if files := d.ends(d.Say(d.id, "Monday"), "Booked for Monday").Files(); len(files) != 1 || files[0].Name != "ticket.txt" {
				t.Errorf("the answer has the files %+v", files)
			}

			run := d.begun("resume")
			d.relaunch()
			get(t, url+"/open")
			d.ends(run, "one two")

			d.StopAndWait(d.id, d.begun("stop"))
			if cancelled := get(t, url+"/cancelled"); cancelled != "1" {
				t.Errorf("the agent cancelled %s tasks", cancelled)
			}
		})
	}
}

func TestCopilotKit(t *testing.T) {
	gate := make(chan struct{})
	model := modeltest.Start(t, modeltest.Options{Model: func(r *modeltest.Reply) {
		switch last := r.Last(); {
		case last.Role == "tool" && strings.Contains(last.Text(), "marmalade"):
			r.Text("It read the file.")
		case last.Role == "tool":
			r.Text("Approved: ", map[bool]string{true: "yes", false: "no"}[strings.Contains(last.Text(), "true")])
		case last.Text() == "shell":
			r.Call("shell", `{"command":"ls"}`)
		case last.Text() == "file":
			r.Call("pick_file", `{"reason":"To read"}`)
		default:
			r.Delta(`{"reasoning_content":"Hm."}`)
			if r.Text("one "); r.Wait(gate) {
				r.Text("two")
			}
		}
	}})
	address := peers.FreeAddress(t)
	peers.Serve(t, peers.Script(t, "copilotkit", "copilotkit.mjs", address, model.URL), "http://"+address+"/api/info")
	d := newDesk(t, agent.Profile{Address: "agui:http://" + address + "/api/agent/default/run"})

	run := d.begun("resume")
	d.relaunch()
	gate <- struct{}{}
	if m := d.ends(run, "one two"); m.Parts[0].Text != "Hm." {
		t.Errorf("the answer is %+v", m.Parts)
	}

	d.StopAndWait(d.id, d.begun("stop"))
	agenttest.Eventually(t, "the model to be hung up on", func() bool { return model.Requests()[1].Aborted })

	for want, approved := range map[string]bool{"Approved: yes": true, "Approved: no": false} {
		run = d.Say(d.id, "shell")
		d.Waiting(1)
		d.relaunch()
		ticket := d.Waiting(1)[0]
		if d.Must(d.Answer(ticket.Key, approvals.Decision{Approved: approved})); ticket.Request.Command != "ls" {
			t.Errorf("the request is %+v", ticket.Request)
		}
		d.ends(run, want)
	}

	run = d.Say(d.id, "file")
	d.Must(d.Answer(d.Waiting(1)[0].Key, approvals.Decision{Approved: true, Name: "a.txt", Text: "marmalade"}))
	d.ends(run, "It read the file.")
}

func TestNovuClientTakesOurServerForReal(t *testing.T) {
	for socketType, socketIO := range map[string]bool{"cloud": false, "self-hosted": true} {
		var server *novutest.Server
		ready := make(chan struct{})
		server = novutest.Start(t, novutest.Options{SocketIO: socketIO, Agent: func(r *novutest.Run) {
			<-ready
			agenttest.Eventually(t, "the client's socket", func() bool { return server.Sockets() > 0 })
			if r.Text("One ", "moment."); r.Approve("refund", novutest.Fields{"amount": 20}) {
				r.Text("Refunded.")
			}
		}})
		close(ready)
		out, err := peers.Script(t, "novu", "novu-client.mjs", server.URL, socketType).CombinedOutput()
		if want := "One moment.|Refund it|Refunded.|[approval approved] true\n"; err != nil || !strings.HasSuffix(string(out), want) {
			t.Errorf("%s: the client printed %s, %v", socketType, out, err)
		}
	}
}

func TestNovuOnARealSocketIOServer(t *testing.T) {
	address := peers.FreeAddress(t)
	cmd := peers.Script(t, "novu", "socketio.cjs", address)
	relay, err := cmd.StdinPipe()
	if err != nil {
		t.Fatal(err)
	}
	peers.Serve(t, cmd, "http://"+address)
	gate := make(chan struct{})
	server := novutest.Start(t, novutest.Options{
		Relay: func(envelope []byte) { _, _ = relay.Write(append(envelope, '\n')) }, // without it the test fails
		Agent: func(r *novutest.Run) {
			r.Wait(gate)
			r.Text("one ") // which is never in the history
			r.Wait(gate)
			r.Text("two")
		},
	})
	d := &desk{t: t}
	d.open(agent.Profile{Address: server.Address() + "&socket=http://" + address})
	run := d.Say(d.id, "hi")
	agenttest.Eventually(t, "a second join", func() bool { return get(t, "http://"+address) == "2 joined, 1 here" })
	gate <- struct{}{}
	d.Shows(d.id, "one ")
	time.Sleep(1500 * time.Millisecond) // longer than the server waits for a pong
	gate <- struct{}{}
	if d.ends(run, "one two"); get(t, "http://"+address) != "2 joined, 1 here" || server.SignIns() != 2 {
		t.Errorf("%s, after %d sign-ins", get(t, "http://"+address), server.SignIns())
	}
}
