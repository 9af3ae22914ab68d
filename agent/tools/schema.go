package tools

import (
	"bytes"
	"encoding/json"
	"maps"
	"slices"
	"strings"
)

// offeredSchema makes a tool's schema a plain object with properties, since model services refuse every
// request that has any other. It takes at least the arguments that the original does.
func offeredSchema(original json.RawMessage) json.RawMessage {
	root := Arguments{}
	maps.Copy(root, ParseArguments(original))
	m := merger{root: root, forms: map[string][]json.RawMessage{}, followed: map[string]bool{}}
	m.add(root, true, 0)

	properties := Arguments{}
	for name, forms := range m.forms {
		properties[name] = forms[0]
		if len(forms) > 1 {
			properties[name] = encode(map[string][]json.RawMessage{"anyOf": forms})
		}
	}
	root["type"], root["properties"] = encode("object"), encode(properties)
	if m.required != nil {
		slices.Sort(m.required)
		root["required"] = encode(slices.Compact(m.required))
	}
	removed := Arguments{}
	for _, key := range []string{"allOf", "anyOf", "oneOf", "not", "enum", "const", "$ref"} {
		if bytes.Contains(original, []byte(`"#/`+key+"/")) {
			removed[key] = root[key]
		}
		delete(root, key)
	}
	return keepReferred(root, removed)
}

// keepReferred puts removed keywords that a $ref points into under $defs, and points it there.
func keepReferred(root, removed Arguments) json.RawMessage {
	if len(removed) > 0 {
		defs := Arguments{"_root": encode(removed)}
		maps.Copy(defs, ParseArguments(root["$defs"]))
		root["$defs"] = encode(defs)
	}
	schema := encode(root)
	for key := range removed {
		schema = bytes.ReplaceAll(schema, []byte(`"#/`+key+"/"), []byte(`"#/$defs/_root/`+key+"/"))
	}
	return schema
}

// A merger gathers the properties of a schema and of its branches.
type merger struct {
	root     Arguments
	forms    map[string][]json.RawMessage // the different schemas of each property
	required []string
	followed map[string]bool // references
}

// add takes in a schema. always says that it holds for every call, and not only for one alternative.
func (m *merger) add(schema Arguments, always bool, depth int) {
	const deepest = 16 // each level is parsed anew
	if depth > deepest {
		return
	}
	for name, form := range ParseArguments(schema["properties"]) {
		if !slices.ContainsFunc(m.forms[name], func(known json.RawMessage) bool { return bytes.Equal(known, form) }) {
			m.forms[name] = append(m.forms[name], form)
		}
	}
	var required []string
	if always && json.Unmarshal(schema["required"], &required) == nil {
		m.required = append(m.required, required...)
	}
	if path, local := strings.CutPrefix(schema.Text("$ref"), "#/"); local && !m.followed[path] {
		m.followed[path] = true
		target := m.root
		for key := range strings.SplitSeq(path, "/") {
			target = ParseArguments(target[key])
		}
		m.add(target, always, depth+1)
	}
	for _, key := range []string{"allOf", "anyOf", "oneOf"} {
		var branches []json.RawMessage
		_ = json.Unmarshal(schema[key], &branches) // or else there are none
		for _, branch := range branches {
			m.add(ParseArguments(branch), always && key == "allOf", depth+1)
		}
	}
}

func encode[T any](v T) json.RawMessage {
	data, _ := json.Marshal(v) // it came from JSON
	return data
}
