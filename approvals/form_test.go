package approvals

import (
	"reflect"
	"strings"
	"testing"
)

const sampleForm = `{"type":"object","required":["name"],"properties":{
	"name":  {"type":"string","title":"Name","minLength":2,"maxLength":4},
	"age":   {"type":"integer","minimum":0,"maximum":1000000,"default":30},
	"ratio": {"type":"number","maximum":1},
	"agree": {"type":"boolean","default":false},
	"pet":   {"type":"string","enum":["p1","p2"],"enumNames":["Cat","Dog"],"default":"p1"},
	"size":  {"type":"string","oneOf":[{"const":"s","title":"Small"}]},
	"tags":  {"type":"array","maxItems":2,"items":{"anyOf":[{"const":"a"},{"const":"b"},{"const":"c"}]},"default":["a"]},
	"email": {"type":"string","format":"email"},
	"site":  {"type":"string","format":"uri"},
	"day":   {"type":"string","format":"date"},
	"code":  {"type":"string","pattern":"^[A-Z]+$","default":null}}}`

func sampleFields(t *testing.T) []Field {
	fields, err := Fields([]byte(sampleForm))
	if err != nil {
		t.Fatal(err)
	}
	return fields
}

func TestFormKeepsItsOrderAndDefaults(t *testing.T) {
	fields := sampleFields(t)
	var inputs [][]string
	for _, f := range fields {
		inputs = append(inputs, f.Default)
	}
	if _, err := Fill(fields, inputs); err == nil || err.Error() != "Name is required" {
		t.Errorf("with no name: %v", err)
	}
	inputs[0] = []string{"Zoë"}
	if values, err := Fill(fields, inputs); string(values) != `{"name":"Zoë","age":30,"agree":false,"pet":"p1","tags":["a"]}` {
		t.Errorf("Fill = %s, %v", values, err)
	}
	if want := []Choice{{Value: "p1", Label: "Cat"}, {Value: "p2", Label: "Dog"}}; fields[4].Type != ChoiceField || !reflect.DeepEqual(fields[4].Choices, want) {
		t.Errorf("the pet is %+v", fields[4])
	}
}

func TestFieldChecksWhatWasTyped(t *testing.T) {
	byName := map[string]Field{}
	for _, f := range sampleFields(t) {
		byName[f.Name] = f
	}
	for _, test := range []struct{ field, input, value, complaint string }{
		{"name", "日本語だ", `"日本語だ"`, ""},
		{"name", "  ", "", "required"},
		{"name", "a", "", "at least 2 characters"},
		{"name", "a|b", "", "one value"},
		{"age", " +042 ", "42", ""},
		{"age", "", "", ""},
		{"age", "1.5", "", "whole number"},
		{"age", "1000001", "", "at most 1000000"},
		{"ratio", ".5", "0.5", ""},
		{"ratio", "0,5", "", "such as 3.5"},
		{"ratio", "NaN", "", "must be a number"},
		{"agree", "Yes", "true", ""},
		{"agree", "maybe", "", "yes or no"},
		{"pet", "dog", `"p2"`, ""},
		{"size", "huge", "", "the choices are Small"},
		{"tags", "b|a|b", `["b","a"]`, ""},
		{"tags", "a|b|c", "", "at most 2"},
		{"email", " a@example.com ", `"a@example.com"`, ""},
		{"email", "A <a@example.com>", "", "email address"},
		{"site", "example.com", "", "https://"},
		{"day", "01/02/2030", "", "2030-12-31"},
		{"code", "abc", "", "pattern"},
	} {
		value, err := byName[test.field].Parse(strings.Split(test.input, "|"))
		if string(value) != test.value || (err == nil) != (test.complaint == "") || err != nil && !strings.Contains(err.Error(), test.complaint) {
			t.Errorf("%s: Parse(%q) = %s, %v", test.field, test.input, value, err)
		}
	}
}

func TestFormsThatCannotBeShown(t *testing.T) {
	for schema, complaint := range map[string]string{
		``:                                       "cannot be read",
		`{"properties":[]}`:                      "not a JSON object",
		`{"properties":{"a":{"type":"object"}}}`: `field "a"`,
		`{"properties":{"a":{"minimum":"zero"}}}`:                      `field "a"`,
		`{"properties":{"a":{"type":"string"},"a":{"type":"number"}}}`: "two fields",
	} {
		if _, err := Fields([]byte(schema)); err == nil || !strings.Contains(err.Error(), complaint) {
			t.Errorf("Fields(%s) = %v", schema, err)
		}
	}
	if fields, err := Fields([]byte(`{"type":"object"}`)); fields != nil || err != nil {
		t.Errorf("a form with no fields gave %v, %v", fields, err)
	}
}

func TestAFieldThatMayBeNull(t *testing.T) {
	for _, test := range []struct {
		property     string
		kind         FieldType
		choices      int
		input, value string
	}{
		{`{"anyOf":[{"type":"string"},{"type":"null"}]}`, TextField, 0, "hello", `"hello"`},
		{`{"oneOf":[{"type":"null"},{"type":"integer","maximum":3}]}`, IntegerField, 0, "4", ""},
		{`{"type":["null","boolean"]}`, BooleanField, 0, "y", "true"},
		{`{"type":["string","null"],"enum":["a",null]}`, ChoiceField, 1, "a", `"a"`},
		{`{"anyOf":[{"type":"string","enum":["a","b"]},{"type":"null"}]}`, ChoiceField, 2, "b", `"b"`},
		{`{"anyOf":[{"type":"array","items":{"enum":["a","b"]}},{"type":"null"}]}`, ChoicesField, 2, "b", `["b"]`},
	} {
		fields, err := Fields([]byte(`{"required":["f"],"properties":{"f":` + test.property + `}}`))
		if err != nil {
			t.Fatal(err)
		}
		f := fields[0]
		value, _ := f.Parse([]string{test.input})
		empty, _ := f.Parse(nil)
		if f.Type != test.kind || len(f.Choices) != test.choices || string(value) != test.value || string(empty) != "null" {
			t.Errorf("%s is %+v, and gives %s or %s", test.property, f, value, empty)
		}
	}
}
