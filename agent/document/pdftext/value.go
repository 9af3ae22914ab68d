package pdftext

import (
	"strings"

	"golang.org/x/text/encoding/charmap"
)

type kind uint8

const (
	nullKind kind = iota
	numberKind
	stringKind
	nameKind // true and false are names too
	arrayKind
	dictKind
	referenceKind
)

// A value is an object of the file, or an operand in a page's content. What is missing reads as the zero
// value, so a path of keys needs no checks on the way.
type value struct {
	kind   kind
	number float64 // of a reference, the object's
	text   string  // a string's bytes, or a name
	items  []value // of a dictionary, its keys and values in turn
	stream []byte  // that follows a dictionary, still packed
	file   *File   // in which a reference is looked up
}

func (v value) isNull() bool { return v.kind == nullKind }

func (v value) resolved() value {
	if v.kind != referenceKind {
		return v
	}
	if v.file == nil {
		return value{}
	}
	return v.file.objects[int(v.number)]
}

func (v value) key(name string) value { return v.entry(name).resolved() }

// has also holds for a key whose object is still to be read.
func (v value) has(name string) bool { return !v.entry(name).isNull() }

func (v value) entry(name string) value {
	for i := 0; v.kind == dictKind && i+1 < len(v.items); i += 2 {
		if v.items[i].text == name {
			return v.items[i+1]
		}
	}
	return value{}
}

// list gives an array's items. Any other value counts as an array of one.
func (v value) list() []value {
	switch v.kind {
	case nullKind:
		return nil
	case arrayKind:
		items := make([]value, len(v.items))
		for i, item := range v.items {
			items[i] = item.resolved()
		}
		return items
	}
	return []value{v}
}

func (v value) first() value {
	if v.kind != arrayKind || len(v.items) == 0 {
		return value{}
	}
	return v.items[0].resolved()
}

// readable decodes a string that is meant for people, such as a comment.
func (v value) readable() string {
	if raw, isUTF16 := strings.CutPrefix(v.text, "\xfe\xff"); isUTF16 {
		return cleaned(fromUTF16(raw))
	}
	if raw, isUTF8 := strings.CutPrefix(v.text, "\ufeff"); isUTF8 {
		return cleaned(raw)
	}
	// PDF's own encoding has the same letters as this one, and differs only in rarer signs.
	text, _ := charmap.Windows1252.NewDecoder().String(v.text)
	return cleaned(text)
}
