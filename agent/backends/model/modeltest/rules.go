package modeltest

import (
	"encoding/json/jsontext"
	"encoding/json/v2"
	"errors"
	"fmt"
	"regexp"
	"slices"
)

// This file has the rules that all dialects share.

// strictly refuses a field that the type lacks.
func strictly(data []byte, v any) error {
	return json.Unmarshal(data, v, json.RejectUnknownMembers(true))
}

// A content is a string, or a list of parts.
type content[Part any] struct {
	text  string
	parts []Part
}

func (c *content[Part]) UnmarshalJSON(data []byte) error {
	if data[0] == '[' {
		return strictly(data, &c.parts)
	}
	return strictly(data, &c.text)
}

var (
	identifier = regexp.MustCompile(`^[A-Za-z0-9_-]{1,64}$`)
	dataURL    = regexp.MustCompile(`^data:(image/(png|jpeg)|application/pdf);base64,[A-Za-z0-9+/=]+$`)
)

func (r *Request) addTool(name string, schema jsontext.Value) error {
	var s struct {
		Type       string         `json:"type"`
		Properties jsontext.Value `json:"properties"`
	}
	if json.Unmarshal(schema, &s) != nil || s.Type != "object" || s.Properties.Kind() != '{' || !identifier.MatchString(name) {
		return fmt.Errorf("the tool %q needs a plain name, and an object schema with properties", name)
	}
	var keys map[string]jsontext.Value
	_ = json.Unmarshal(schema, &keys) // it is an object
	for _, key := range []string{"anyOf", "oneOf", "allOf", "enum", "not"} {
		if keys[key] != nil {
			return fmt.Errorf("the schema of the tool %q has %s at its top level", name, key)
		}
	}
	r.Tools = append(r.Tools, Tool{Function: struct{ Name string }{name}})
	return nil
}

func (m *Message) addCall(id, name string, arguments jsontext.Value) error {
	if !identifier.MatchString(id) || !identifier.MatchString(name) || !arguments.IsValid() || arguments.Kind() != '{' {
		return fmt.Errorf("the call %q of %q needs a plain id and name, and an object as its arguments", id, name)
	}
	m.Calls = append(m.Calls, id)
	return nil
}

// checkOrder wants each call to have an id of its own, and its result straight after it.
func (r *Request) checkOrder() error {
	var open, used []string
	for _, m := range r.Messages {
		switch {
		case m.Role == "tool" && !slices.Contains(open, m.ToolCallID):
			return fmt.Errorf("the result for %q follows no such call", m.ToolCallID)
		case m.Role == "tool":
			open = slices.DeleteFunc(open, func(id string) bool { return id == m.ToolCallID })
		case len(open) > 0:
			return fmt.Errorf("the calls %q have no results", open)
		}
		for _, id := range m.Calls {
			if slices.Contains(used, id) {
				return fmt.Errorf("the id %q is used twice", id)
			}
			open, used = append(open, id), append(used, id)
		}
	}
	if len(r.Messages) == 0 || len(open) > 0 || r.Last().Role != "user" && r.Last().Role != "tool" {
		return errors.New("the conversation must end with a prompt, or with a result for each call")
	}
	return nil
}
