package wire

import (
	"encoding/json"
	"encoding/json/jsontext"
	jsonv2 "encoding/json/v2"
	"sync"
)

var jsonOptions = sync.OnceValue(func() json.Options {
	return jsonv2.JoinOptions(json.DefaultOptionsV1(), json.ReportErrorsWithLegacySemantics(false), jsontext.EscapeForHTML(false), jsontext.EscapeForJS(false))
})

// Marshal is json.Marshal with no needless escapes, for raw JSON that the user reads.
func Marshal(v any) ([]byte, error) { return jsonv2.Marshal(v, jsonOptions()) }

// Unmarshal is json.Unmarshal in one pass instead of two. It stops at the first error.
func Unmarshal(data []byte, v any) error { return jsonv2.Unmarshal(data, v, jsonOptions()) }
