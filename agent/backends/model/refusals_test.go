package model_test

import (
	"errors"
	"net/http"
	"regexp"
	"strings"
	"testing"

	"agentdesk/agent"
	"agentdesk/agent/backends/model/modeltest"
)

func TestErrorsSayWhatToDo(t *testing.T) {
	for _, c := range []struct {
		status     int
		body, want string
		requests   int
	}{
		{401, `{"type":"error","error":{"type":"authentication_error","message":"invalid x-api-key"}}`, "did not accept the key. Paste it again.* It said: invalid x-api-key", 1},
		{400, `[{"error":{"code":400,"message":"Please pass a valid API key","status":"INVALID_ARGUMENT"}}]`, "did not accept the key.* It said: Please pass a valid API key \\(", 1},
		{429, `{"error":{"message":"You exceeded your current quota.","code":"insufficient_quota"}}`, "out of credit. Add credit", 1},
		{400, `{"error":{"message":"Your credit balance is too low to access the API."}}`, "out of credit", 1},
		{402, `{"error":{"message":"Pay first"}}`, "out of credit", 1},
		{429, `[{"error":{"message":"Quota exceeded.","details":[{"retryDelay":"0.001s"}]}}]`, "rate limit is reached. Wait a minute.* It said: Quota exceeded", 5},
		{429, `[{"error":{"message":"Quota exceeded.","details":[{"retryDelay":"900s"}]}}]`, "asks for a wait of 15 min", 1},
		{429, `[{"error":{"message":"Quota exceeded.","details":[{"quotaId":"GenerateRequestsPerDay"}]}}]`, "Try again tomorrow", 1},
		{404, `{"error":{"message":"The model x does not exist or you do not have access to it.","code":"model_not_found"}}`, "Pick another model", 1},
		{404, `{"type":"error","error":{"type":"not_found_error","message":"model: x"}}`, "Pick another model", 1},
		{400, `{"object":"error","message":"Invalid model: x","code":"1500"}`, "Pick another model.* It said: Invalid model: x", 1},
		{400, `{"error":{"message":"Provider returned error","metadata":{"raw":"{\"error\":{\"message\":\"No cheese\"}}"}}}`, "^Provider returned error: No cheese \\(", 1},
		{400, `{"error":{"message":"Provider returned error","metadata":{"raw":"No cheese"}}}`, "^Provider returned error: No cheese \\(", 1},
		{422, `{"message":{"detail":[{"msg":"No cheese"}]}}`, "^No cheese \\(", 1},
	} {
		talk := newTalk(t, modeltest.Options{Model: func(r *reply) { r.RefuseWith(c.status, c.body) }})
		_, err := talk.try("go")
		if _, worded := errors.AsType[*agent.Failure](err); !worded || !regexp.MustCompile(c.want).MatchString(err.Error()) || len(talk.Requests()) != c.requests {
			t.Errorf("%s\ngives %v, after %d requests", c.body, err, len(talk.Requests()))
		}
	}
}

// Each server refuses, in a real service's words, every request that matches a pattern.
func TestWhatAServerRefusesIsChanged(t *testing.T) {
	for _, c := range []struct {
		dialect              modeltest.Dialect
		pattern, words, note string
	}{
		{modeltest.Chat, `"tools"`, "`tool calling` is not supported with this model", "takes no tools"},
		{modeltest.Chat, `stream_options`, "Extra inputs are not permitted: body.stream_options", ""},
		{modeltest.Chat, `"tool_call_id":"\w+"\},\{"role":"user"`, "Unexpected role 'user' after role 'tool'", ""},
		{modeltest.Chat, `"role":"assistant","content":"[^"]*"(\}|,"tool_calls")`, "The reasoning_content in the thinking mode must be passed back to the API.", ""},
		{modeltest.Chat, `reasoning_effort`, "Unrecognized request argument supplied: reasoning_effort", "reasoning effort"},
		{modeltest.Chat, `image_url`, "unknown variant `image_url`, expected `text`", "only their names"},
		{modeltest.Responses, `"summary":"auto"`, "Your organization must be verified to generate reasoning summaries.", ""},
		{modeltest.Responses, `"include"`, "Encrypted content is not supported with this model.", ""},
		{modeltest.Messages, `temperature`, "`temperature` is deprecated for this model.", "temperature"},
		{modeltest.Messages, `adaptive`, "adaptive thinking is not supported on this model", ""},
		{modeltest.Ollama, `"tools"`, "library/small does not support tools", "takes no tools"},
	} {
		// The history comes from another service, and ends in the results of a turn that failed.
		talk := newTalk(t, modeltest.Options{Model: func(r *reply) {
			if r.N > 1 {
				r.Fail("out of cheese")
			}
			worker(r)
		}})
		_, _ = talk.try("one", picture())
		talk.moveTo(modeltest.Start(t, modeltest.Options{Dialect: c.dialect, Model: func(r *reply) {
			if regexp.MustCompile(c.pattern).MatchString(r.Body) {
				r.Refuse(http.StatusBadRequest, c.words)
			}
			r.Text("Fine.")
		}}))
		talk.chosen = map[string]string{agent.TemperatureChoice: "0.5", agent.EffortChoice: "low"}
		m, err := talk.try("two")
		if err != nil || m.Text() != "Fine." || len(talk.Requests()) != 2 || !strings.Contains(outline(m), c.note) || (c.note == "") != (len(m.Parts) == 1) {
			t.Errorf("%s: the answer is %q, %v, after %d requests", c.words, outline(m), err, len(talk.Requests()))
		}
	}
}

func TestThinkingGoesBackUnlessTheServerRefusesIt(t *testing.T) {
	c := newTalk(t, modeltest.Options{Model: func(r *reply) {
		if r.N > 2 && strings.Contains(r.Body, "reasoning_content") {
			r.Refuse(http.StatusBadRequest, "property 'reasoning_content' is unsupported")
		}
		r.Delta(`{"reasoning_content":"Hm.","content":"Fine."}`)
	}})
	c.say("one")
	c.say("two")
	if body := c.last().Body; !strings.Contains(body, `"reasoning_content":"Hm."`) {
		t.Errorf("the request is %s", body)
	}
	c.say("three")
}

func TestReasoningThatNoLongerHoldsIsDroppedForGood(t *testing.T) {
	c := newTalk(t, modeltest.Options{Dialect: modeltest.Messages, Model: func(r *reply) {
		if r.N > 1 && strings.Contains(r.Body, "stale") {
			r.Refuse(http.StatusBadRequest, "messages.1.content.0: Invalid `signature` in `thinking` block")
		}
		r.Think(map[bool]string{true: "stale", false: "fresh"}[r.N == 1])
		r.Text("Fine.")
	}})
	c.say("one")
	c.say("two")
	c.moveTo(c.Server)
	c.say("three")
	if len(c.Requests()) != 4 || reasoned(c.last()) != 1 {
		t.Errorf("request %d is %s", len(c.Requests()), c.last().Body)
	}
}

func TestARefusedTemperatureDoesNotBarOthers(t *testing.T) {
	c := newTalk(t, modeltest.Options{Model: func(r *reply) {
		if strings.Contains(r.Body, `"temperature":2`) {
			r.Refuse(http.StatusBadRequest, "temperature: range: 0..1")
		}
		r.Text("Fine.")
	}})
	for _, temperature := range []string{"2", "0.5"} {
		c.chosen[agent.TemperatureChoice] = temperature
		c.say("go")
	}
	if body := c.last().Body; !strings.Contains(body, `"temperature":0.5`) {
		t.Errorf("the request is %s", body)
	}
}
