// Package pdftext finds the text and the tables on the pages of a PDF.
//
// github.com/ledongthuc/pdf reads the file's objects. Its own text extraction is not used: that skips
// embedded forms, fails on inline images, misplaces text in composite fonts, and leaves out spaces that
// are only gaps. Some damage makes the library loop or allocate without end, so the caller must limit
// time and memory.
package pdftext

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/ledongthuc/pdf"
)

// Errors for a file that is not damaged.
var (
	ErrPassword   = errors.New("it needs a password")
	ErrEncryption = errors.New("its encryption is not supported")
	ErrPages      = errors.New("it has too many pages")
	ErrUnpacked   = errors.New("it unpacks to too much")
)

var (
	errStructure = errors.New("its index or its list of pages is missing or garbled")
	errContent   = errors.New("the content of its pages is garbled")
)

// Limits bound one file.
type Limits struct {
	Pages    int
	Unpacked int64 // bytes of content, counted each time that they are drawn
}

// A File is an open PDF.
type File struct {
	pages []pageObject
	fonts map[string]*font
	left  int64 // of Limits.Unpacked
}

type pageObject struct{ dict, resources pdf.Value }

// A Page is what could be read of one.
type Page struct {
	Blocks []Block
	// Unread says that the page is mostly a picture, or has writing that cannot be made text.
	Unread bool
}

// A Block is a paragraph or a table.
type Block struct {
	Text string
	Rows [][]string
}

// Open reads the list of a file's pages.
func Open(data []byte, limits Limits) (_ *File, err error) {
	defer recoverAs(&err, errStructure)
	data = tidied(data)
	reader, err := pdf.NewReader(bytes.NewReader(data), int64(len(data)))
	switch {
	case errors.Is(err, pdf.ErrInvalidPassword):
		return nil, ErrPassword
	case err != nil && strings.Contains(err.Error(), "encryption"):
		return nil, ErrEncryption
	case err != nil:
		return nil, errStructure
	}
	f := &File{fonts: map[string]*font{}, left: limits.Unpacked}
	// Each entry is a node of the page tree that is still to be visited, the next one last.
	pending := []pageObject{{dict: reader.Trailer().Key("Root").Key("Pages")}}
	for visited := 0; len(pending) > 0; visited++ {
		if len(f.pages) >= limits.Pages {
			return nil, ErrPages
		}
		if visited > 4*limits.Pages { // the tree has a loop
			return nil, errStructure
		}
		next := pending[len(pending)-1]
		pending = pending[:len(pending)-1]
		if own := next.dict.Key("Resources"); !own.IsNull() {
			next.resources = own
		}
		kids := next.dict.Key("Kids")
		if kids.IsNull() && next.dict.Kind() == pdf.Dict {
			f.pages = append(f.pages, next)
		}
		for i := kids.Len() - 1; i >= 0; i-- {
			pending = append(pending, pageObject{kids.Index(i), next.resources})
		}
	}
	if len(f.pages) == 0 {
		return nil, errStructure
	}
	return f, nil
}

// tidied gives a file the start and the end that the library insists on. It refuses version 2.0, and the
// stray bytes at either end that viewers ignore.
func tidied(data []byte) []byte {
	data = data[max(bytes.Index(data, []byte("%PDF-")), 0):]
	end := bytes.LastIndex(data, []byte("startxref"))
	var offset int64
	if end >= 0 {
		_, _ = fmt.Sscan(string(data[end+len("startxref"):]), &offset) // without it, the file is refused as damaged
	}
	tidy := fmt.Appendf(bytes.Clone(data), "\nstartxref\n%d\n%%%%EOF\n", offset)
	copy(tidy, "%PDF-1.7\n")
	return tidy
}

// recoverAs turns a panic, which is how the library reports damage, into an error.
func recoverAs(err *error, cause error) {
	if recover() != nil {
		*err = cause
	}
}

// Pages counts the pages.
func (f *File) Pages() int { return len(f.pages) }

// Page reads a page, counted from 0. Other pages may still be readable after an error.
func (f *File) Page(i int) (page Page, err error) {
	defer recoverAs(&err, errContent)
	object := f.pages[i]
	p := newPainter(f)
	p.run(f.unpack(object.dict.Key("Contents")), object.resources, 0)
	if f.left < 0 {
		return Page{}, ErrUnpacked
	}
	unknown := 0
	for _, g := range p.glyphs {
		if g.text == unknownText {
			unknown++
		}
	}
	if unknown > len(p.glyphs)/2 {
		return Page{Unread: true}, nil
	}
	page.Blocks = append(layOut(p.glyphs), annotations(object.dict)...)
	page.Unread = p.isPicture(page.Blocks)
	return page, nil
}

// unpack reads a stream, or an array of them.
func (f *File) unpack(v pdf.Value) []byte {
	var data bytes.Buffer
	streams := []pdf.Value{v}
	for i := range v.Len() {
		streams = append(streams, v.Index(i))
	}
	for _, stream := range streams {
		if stream.Kind() != pdf.Stream || f.left < 0 {
			continue
		}
		// Many writers leave out a stream's checksum, so what comes before an error counts.
		n, err := data.ReadFrom(io.LimitReader(stream.Reader(), f.left+1))
		if n == 0 && err != nil {
			panic(err)
		}
		const leastCharge = 256 // so that empty forms cannot be drawn without end
		f.left -= max(n, leastCharge)
		data.WriteByte('\n')
	}
	if f.left < 0 {
		return nil
	}
	return data.Bytes()
}

// annotations are the filled-in fields and the comments on a page.
func annotations(page pdf.Value) (blocks []Block) {
	defer func() { _ = recover() }() // the page's own text is worth having without them
	all := page.Key("Annots")
	for i := range all.Len() {
		a := all.Index(i)
		label, text := "Comment", a.Key("Contents").Text()
		switch a.Key("Subtype").Name() {
		case "Link", "Popup":
			continue
		case "Widget":
			if a.Key("T").IsNull() {
				a = a.Key("Parent")
			}
			label, text = "Field "+a.Key("T").Text(), a.Key("V").Text()+a.Key("V").Name()
		}
		if text != "" && text != "Off" {
			blocks = append(blocks, Block{Text: cleaned(label + ": " + text)})
		}
	}
	return blocks
}
