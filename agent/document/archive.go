package document

import (
	"archive/zip"
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"iter"
	"path"
	"slices"
	"strings"
)

const zipType = "application/zip"

// An archive is an Office or OpenDocument file. Its first error sticks, and parts then read as empty, so
// that a parser need not check each read.
type archive struct {
	files    map[string]*zip.File // by their names in lower case
	unpacked uint64
	progress Progress
	err      error
}

// readArchive reads a ZIP file. One that is no document has the type zipType, and no text.
func readArchive(data []byte, progress Progress) (content, error) {
	z, err := zip.NewReader(bytes.NewReader(data), int64(len(data)))
	if err != nil {
		return content{}, damaged(errors.New("its end is missing or garbled"))
	}
	a := &archive{files: map[string]*zip.File{}, progress: progress}
	for _, f := range z.File {
		a.files[strings.ToLower(strings.ReplaceAll(f.Name, `\`, "/"))] = f
	}
	c := a.read()
	switch {
	case a.err != nil:
		return content{}, a.err
	case c.Text == "" && c.MediaType != zipType:
		return content{}, errNoText
	}
	return c, nil
}

func (a *archive) read() content {
	if a.has("META-INF/manifest.xml") && (a.has("content.xml") || a.has("encrypted-package")) {
		return readOpenDocument(a)
	}
	const office = "application/vnd.openxmlformats-officedocument."
	main := a.relations("").ofType("officeDocument")
	if !strings.HasSuffix(main, ".xml") {
		return content{MediaType: zipType}
	}
	root := a.parse(main, nil)
	switch {
	case root.child("document") != nil:
		return content{MediaType: office + "wordprocessingml.document", Text: readWord(a, root, a.relations(main))}
	case root.child("workbook") != nil:
		return content{MediaType: office + "spreadsheetml.sheet", Text: readExcel(a, root, a.relations(main))}
	case root.child("presentation") != nil:
		return content{MediaType: office + "presentationml.presentation", Text: readPowerPoint(a, root, a.relations(main))}
	}
	return content{MediaType: zipType}
}

func (a *archive) has(name string) bool { return a.files[strings.ToLower(name)] != nil }

func (a *archive) fail(err error) { a.err = cmp.Or(a.err, err) }

// parse reads a part that must exist, as parseXML does.
func (a *archive) parse(name string, take func(*node) bool) *node {
	f := a.files[strings.ToLower(name)]
	if f == nil {
		a.fail(damaged(errors.New("a part of it is missing")))
		return nil
	}
	// The ZIP reader fails on a part that is larger than it claims.
	a.unpacked += min(f.UncompressedSize64, maxUnpacked+1)
	if a.unpacked > maxUnpacked {
		a.fail(errUnpacksLarge)
	}
	if a.err != nil {
		return nil
	}
	part, err := f.Open()
	if err != nil {
		a.fail(damaged(err))
		return nil
	}
	defer part.Close()
	root, err := parseXML(part, take)
	if err != nil {
		a.fail(damaged(fmt.Errorf("its part %.80q cannot be read", name)))
	}
	return root
}

// optional reads a part, or returns nil if there is none.
func (a *archive) optional(name string) *node {
	if !a.has(name) {
		return nil
	}
	return a.parse(name, nil)
}

// pages joins the sheets or slides, each under its title, and reports progress. It is empty if none has text.
func (a *archive) pages(elements iter.Seq[*node], read func(number int, page *node) (title, text string)) string {
	pages := slices.Collect(elements)
	if len(pages) > maxPages {
		a.fail(errTooManyPages)
	}
	var out flow
	hasText := false
	for i := 0; i < len(pages) && a.err == nil; i++ {
		title, text := read(i+1, pages[i])
		out.heading(2, title)
		out.paragraph(text)
		hasText = hasText || text != ""
		a.progress(i+1, len(pages))
	}
	if !hasText {
		return ""
	}
	return out.String()
}

// A relation leads from one part of an Office file to another, or to an address outside it.
type relation struct{ kind, target string }

// relations are those of one part, by their ids.
type relations map[string]relation

func (a *archive) relations(part string) relations {
	folder, name := path.Split(part)
	all := relations{}
	for r := range a.optional(folder + "_rels/" + name + ".rels").all("Relationship") {
		target, isAbsolute := strings.CutPrefix(r.attr("Target"), "/")
		if !isAbsolute && r.attr("TargetMode") != "External" {
			target = path.Join(folder, target)
		}
		all[r.attr("Id")] = relation{path.Base(r.attr("Type")), target}
	}
	return all
}

// ofType returns the target of a relation of which a part has at most one.
func (rs relations) ofType(kind string) string {
	for _, r := range rs {
		if r.kind == kind {
			return r.target
		}
	}
	return ""
}
