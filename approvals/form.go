package approvals

import (
	"bytes"
	"cmp"
	"encoding/json"
	"encoding/json/jsontext"
	jsonv2 "encoding/json/v2"
	"errors"
	"fmt"
	"math"
	"net/mail"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"
)

// A FieldType says what a Field takes.
type FieldType string

// The types of field.
const (
	TextField    FieldType = "text"
	NumberField  FieldType = "number"
	IntegerField FieldType = "integer"
	BooleanField FieldType = "boolean" // "true" or "false"; yes, no, y and n do too
	ChoiceField  FieldType = "choice"  // one of Choices
	ChoicesField FieldType = "choices" // any of Choices
)

// A Field is one question of a Form request.
type Field struct {
	Name        string
	Label       string
	Description string
	Required    bool
	Type        FieldType
	Choices     []Choice
	Default     []string // in the form that Parse takes
	Constraints

	orNull bool // the asker wants null if it is left empty
}

// A Choice is one value that a Field offers.
type Choice struct {
	Value       string `json:"const"`
	Label       string `json:"title"`
	Description string `json:"description,omitempty"`
}

// Constraints limit a Field's value. Nil means no limit.
type Constraints struct {
	Minimum   *float64 `json:"minimum"`
	Maximum   *float64 `json:"maximum"`
	MinLength *int     `json:"minLength"`
	MaxLength *int     `json:"maxLength"`
	MinItems  *int     `json:"minItems"`
	MaxItems  *int     `json:"maxItems"`
	Pattern   string   `json:"pattern"`
	Format    string   `json:"format"` // email, uri, date and date-time are checked
}

// A property is the part of JSON Schema that ACP and MCP allow in a form.
type property struct {
	Type        types           `json:"type"`
	Title       string          `json:"title"`
	Description string          `json:"description"`
	Default     json.RawMessage `json:"default"`
	Const       *string         `json:"const"`
	Enum        []*string       `json:"enum"`
	EnumNames   []string        `json:"enumNames"`
	OneOf       []property      `json:"oneOf"`
	AnyOf       []property      `json:"anyOf"`
	Items       *property       `json:"items"`
	Constraints
}

// types is a property's type, which may be a list.
type types struct {
	first string // other than null
	null  bool
}

func (t *types) UnmarshalJSON(data []byte) error {
	names := make([]string, 1)
	if json.Unmarshal(data, &names[0]) != nil {
		if err := json.Unmarshal(data, &names); err != nil {
			return err
		}
	}
	for _, name := range names {
		if name == "null" {
			t.null = true
		} else {
			t.first = cmp.Or(t.first, name)
		}
	}
	return nil
}

// narrowed makes a union of types its first one that is neither null nor a set of choices, since
// a value of that fits the union.
func (p property) narrowed() property {
	union := slices.Concat(p.OneOf, p.AnyOf)
	p.Type.null = p.Type.null || slices.ContainsFunc(union, func(one property) bool { return one.Type.null })
	for _, one := range union {
		if one.Type.first != "" && (one.Items != nil || len(one.choices()) == 0) {
			p.Type.first, p.Items, p.OneOf, p.AnyOf = one.Type.first, one.Items, nil, nil
			p.Constraints = cmp.Or(one.Constraints, p.Constraints)
			break
		}
	}
	return p
}

// Fields lists a form's questions in the order of its schema.
func Fields(schema json.RawMessage) ([]Field, error) {
	var form struct {
		Properties json.RawMessage `json:"properties"`
		Required   []string        `json:"required"`
	}
	if err := json.Unmarshal(schema, &form); err != nil {
		return nil, fmt.Errorf("the form's schema cannot be read: %w", err)
	}
	if kind := form.Properties.Kind(); kind != '{' && kind != 'n' && form.Properties != nil {
		return nil, errors.New("the form's properties are not a JSON object")
	}
	properties := jsontext.NewDecoder(bytes.NewReader(form.Properties), jsontext.AllowInvalidUTF8(true))
	_, _ = properties.ReadToken() // the opening brace, unless there is nothing to fill in
	var fields []Field
	for properties.PeekKind() == '"' {
		key, err := properties.ReadToken()
		if err != nil { // the JSON is valid, so this is a repeated name
			return nil, fmt.Errorf("the form has two fields of one name: %w", err)
		}
		name := key.String()
		f, err := nextField(properties, name)
		if err != nil {
			return nil, fmt.Errorf("the form's field %q cannot be shown: %w", name, err)
		}
		required := slices.Contains(form.Required, name)
		f.Required, f.orNull = required && !f.orNull, required && f.orNull
		fields = append(fields, f)
	}
	return fields, nil
}

func nextField(properties *jsontext.Decoder, name string) (Field, error) {
	var p property
	if err := jsonv2.UnmarshalDecode(properties, &p, json.DefaultOptionsV1()); err != nil {
		return Field{}, err
	}
	p = p.narrowed()
	f := Field{Name: name, Label: cmp.Or(p.Title, name), Description: p.Description,
		Choices: p.choices(), Default: asInput(p.Default), Constraints: p.Constraints, orNull: p.Type.null}
	switch kind := p.Type.first; {
	case kind == "array" && len(f.Choices) > 0:
		f.Type = ChoicesField
	case len(f.Choices) > 0:
		f.Type = ChoiceField
	case kind == "string":
		f.Type = TextField
	case kind == "number" || kind == "integer" || kind == "boolean":
		f.Type = FieldType(kind)
	default:
		return Field{}, fmt.Errorf("a form cannot ask for the type %q", kind)
	}
	return f, nil
}

func (p property) choices() []Choice {
	if p.Items != nil {
		return p.Items.choices()
	}
	var choices []Choice
	for _, one := range slices.Concat(p.OneOf, p.AnyOf) {
		choices = append(choices, one.choices()...)
	}
	if p.Const != nil && p.Enum == nil {
		choices = append(choices, Choice{*p.Const, p.Title, p.Description})
	}
	for i, value := range p.Enum {
		if value == nil {
			continue
		}
		choice := Choice{Value: *value}
		if i < len(p.EnumNames) {
			choice.Label = p.EnumNames[i]
		}
		choices = append(choices, choice)
	}
	for i, c := range choices {
		choices[i].Label = cmp.Or(c.Label, c.Value)
	}
	return choices
}

func asInput(value json.RawMessage) []string {
	var many []string
	if value == nil || json.Unmarshal(value, &many) == nil {
		return many
	}
	one := string(value)
	_ = json.Unmarshal(value, &one) // a number or a boolean stays as it was written
	return []string{one}
}

// Fill checks a whole form and returns its values as one object. inputs[i] belongs to fields[i].
func Fill(fields []Field, inputs [][]string) (json.RawMessage, error) {
	if len(inputs) != len(fields) {
		return nil, fmt.Errorf("the form has %d fields but %d answers", len(fields), len(inputs))
	}
	var members [][]byte
	for i, f := range fields {
		value, err := f.Parse(inputs[i])
		if err != nil {
			return nil, err
		}
		if value != nil {
			name, _ := json.Marshal(f.Name)
			members = append(members, slices.Concat(name, []byte(":"), value))
		}
	}
	return slices.Concat([]byte("{"), bytes.Join(members, []byte(",")), []byte("}")), nil
}

// Parse checks what a person typed, or the values that they ticked, and returns it as JSON.
// It returns nil for an empty field that may be left out. Errors start with the label.
func (f Field) Parse(input []string) (json.RawMessage, error) {
	input = slices.DeleteFunc(slices.Clone(input), func(s string) bool { return strings.TrimSpace(s) == "" })
	if len(input) == 0 {
		if f.Required {
			return nil, fmt.Errorf("%s is required", f.Label)
		}
		if f.orNull {
			return json.RawMessage("null"), nil
		}
		return nil, nil
	}
	value, err := f.value(input)
	if err != nil {
		return nil, fmt.Errorf("%s %w", f.Label, err)
	}
	return json.Marshal(value)
}

func (f Field) value(input []string) (any, error) {
	if f.Type == ChoicesField {
		return f.several(input)
	}
	if len(input) > 1 {
		return nil, errors.New("takes one value")
	}
	switch typed := strings.TrimSpace(input[0]); f.Type {
	case ChoiceField:
		return f.choose(input[0])
	case BooleanField:
		return parseBoolean(typed)
	case IntegerField:
		n, err := strconv.ParseInt(typed, 10, 64)
		if err != nil {
			return nil, fmt.Errorf("must be a whole number such as 42, not %q", typed)
		}
		return n, within(float64(n), f.Minimum, f.Maximum, "must be at %s %v")
	case NumberField:
		n, err := strconv.ParseFloat(typed, 64)
		if err != nil || math.IsNaN(n) || math.IsInf(n, 0) {
			return nil, fmt.Errorf("must be a number such as 3.5, not %q", typed)
		}
		return n, within(n, f.Minimum, f.Maximum, "must be at %s %v")
	}
	return f.text(input[0])
}

func within[N int | float64](n N, least, most *N, wording string) error {
	switch {
	case least != nil && n < *least:
		return fmt.Errorf(wording, "least", strconv.FormatFloat(float64(*least), 'f', -1, 64))
	case most != nil && n > *most:
		return fmt.Errorf(wording, "most", strconv.FormatFloat(float64(*most), 'f', -1, 64))
	}
	return nil
}

func parseBoolean(typed string) (bool, error) {
	switch strings.ToLower(typed) {
	case "true", "yes", "y":
		return true, nil
	case "false", "no", "n":
		return false, nil
	}
	return false, fmt.Errorf("must be yes or no, not %q", typed)
}

// choose finds a choice by its value or, failing that, by its label.
func (f Field) choose(input string) (string, error) {
	if slices.ContainsFunc(f.Choices, func(c Choice) bool { return c.Value == input }) {
		return input, nil
	}
	var labels []string
	for _, c := range f.Choices {
		if typed := strings.TrimSpace(input); c.Value == typed || strings.EqualFold(c.Label, typed) {
			return c.Value, nil
		}
		labels = append(labels, c.Label)
	}
	return "", fmt.Errorf("has no choice %q; the choices are %s", input, strings.Join(labels, ", "))
}

func (f Field) several(input []string) ([]string, error) {
	var values []string
	for _, one := range input {
		value, err := f.choose(one)
		if err != nil {
			return nil, err
		}
		if !slices.Contains(values, value) {
			values = append(values, value)
		}
	}
	return values, within(len(values), f.MinItems, f.MaxItems, "takes at %s %v of its choices")
}

func (f Field) text(typed string) (string, error) {
	if f.Format != "" {
		typed = strings.TrimSpace(typed)
	}
	if example, ok := fitsFormat(f.Format, typed); !ok {
		return "", fmt.Errorf("must be %s", example)
	}
	// A pattern that Go cannot compile, such as a look-ahead, is left for the asker to check.
	if pattern, err := regexp.Compile(f.Pattern); err == nil && !pattern.MatchString(typed) {
		return "", fmt.Errorf("must match the pattern %s", f.Pattern)
	}
	return typed, within(utf8.RuneCountInString(typed), f.MinLength, f.MaxLength, "must have at %s %v characters")
}

func fitsFormat(format, typed string) (example string, ok bool) {
	switch format {
	case "email":
		address, err := mail.ParseAddress(typed)
		return "an email address such as name@example.com", err == nil && address.Address == typed
	case "uri":
		address, err := url.Parse(typed)
		return "a full address such as https://example.com", err == nil && address.IsAbs()
	case "date":
		_, err := time.Parse(time.DateOnly, typed)
		return "a date such as 2030-12-31", err == nil
	case "date-time":
		_, err := time.Parse(time.RFC3339, typed)
		return "a date and time such as 2030-12-31T09:30:00Z", err == nil
	}
	return "", true
}
