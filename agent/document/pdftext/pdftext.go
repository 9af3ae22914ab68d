// Package pdftext finds the text and the tables on the pages of a PDF.
//
// No library fits. PDFium in WebAssembly takes seconds to compile before it reads anything. pdfcpu extracts no
// text, and builds tables as the program starts. ledongthuc/pdf is slow on files with packed objects, and cannot
// open some that are encrypted without a password.
//
// A hostile file can take much time or memory, which the caller must limit.
package pdftext

import (
	"errors"
	"slices"
)

// Errors for a file that is not damaged.
var (
	ErrLocked   = errors.New("it needs a password")
	ErrPages    = errors.New("it has too many pages")
	ErrUnpacked = errors.New("it unpacks to too much")
)

var (
	errCut     = errors.New("its end is missing")
	errNoPages = errors.New("its list of pages is missing or garbled")
	errContent = errors.New("the content of its pages is garbled")
)

// Limits bound one file.
type Limits struct {
	Pages    int
	Unpacked int64 // bytes of content, counted each time that they are drawn
}

// A File is an open PDF.
type File struct {
	objects map[int]value
	pages   []pageObject
	fonts   map[*value]*font // by the first item of their dictionaries
	glyphs  []glyph          // of the last page, whose room the next one takes
	left    int64            // of Limits.Unpacked
	garbled bool             // a stream of the page that is being read could not be unpacked
}

type pageObject struct{ dict, resources value }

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

// Open reads a file's objects, and the list of its pages.
func Open(data []byte, limits Limits) (*File, error) {
	f := &File{objects: map[int]value{}, fonts: map[*value]*font{}, left: limits.Unpacked}
	trailer, err := f.readObjects(data)
	if err != nil {
		return nil, err
	}
	// Each entry is a node of the page tree that is still to be visited, the next one last.
	pending := []pageObject{{dict: trailer.key("Root").key("Pages")}}
	for visited := 0; len(pending) > 0; visited++ {
		if len(f.pages) >= limits.Pages {
			return nil, ErrPages
		}
		next := pending[len(pending)-1]
		pending = pending[:len(pending)-1]
		if visited > 4*limits.Pages || next.dict.isNull() { // the former if the tree has a loop
			return nil, errNoPages
		}
		if own := next.dict.key("Resources"); !own.isNull() {
			next.resources = own
		}
		kids := next.dict.key("Kids")
		if kids.isNull() {
			f.pages = append(f.pages, next)
		}
		for _, kid := range slices.Backward(kids.list()) {
			pending = append(pending, pageObject{kid, next.resources})
		}
	}
	if len(f.pages) == 0 {
		return nil, errNoPages
	}
	return f, nil
}

// Pages counts the pages.
func (f *File) Pages() int { return len(f.pages) }

// Page reads a page, counted from 0. Other pages may still be readable after an error.
func (f *File) Page(i int) (Page, error) {
	object := f.pages[i]
	f.garbled = false
	p := newPainter(f)
	p.run(f.unpack(object.dict.key("Contents")), object.resources, 0)
	f.glyphs = p.glyphs
	unknown := 0
	for _, g := range p.glyphs {
		if g.text == unknownText {
			unknown++
		}
	}
	switch {
	case f.left < 0:
		return Page{}, ErrUnpacked
	case f.garbled && len(p.glyphs) == 0:
		return Page{}, errContent
	case unknown > len(p.glyphs)/2:
		return Page{Unread: true}, nil
	}
	return Page{Blocks: append(layOut(p.glyphs), annotations(object.dict)...), Unread: p.isPicture()}, nil
}

// annotations are the filled-in fields and the comments on a page.
func annotations(page value) (blocks []Block) {
	for _, a := range page.key("Annots").list() {
		label, text := "Comment", a.key("Contents").readable()
		switch a.key("Subtype").text {
		case "Link", "Popup":
			continue
		case "Widget":
			if a.key("T").isNull() {
				a = a.key("Parent")
			}
			label, text = "Field "+a.key("T").readable(), a.key("V").readable()
		}
		if text != "" && text != "Off" {
			blocks = append(blocks, Block{Text: label + ": " + text})
		}
	}
	return blocks
}
