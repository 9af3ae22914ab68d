package document

import (
	"errors"
	"fmt"
	"strconv"

	"github.com/dustin/go-humanize/english"

	"agentdesk/agent/document/pdftext"
)

func readPDF(data []byte, progress Progress) (content, error) {
	file, err := pdftext.Open(data, pdftext.Limits{Pages: maxPages, Unpacked: maxUnpacked})
	if err != nil {
		return content{}, explainPDF(err)
	}
	var out flow
	var unread []string
	var damage error
	hasText := false
	for i := 0; i < file.Pages() && !out.full(); i++ {
		page, err := file.Page(i)
		if errors.Is(err, pdftext.ErrUnpacked) {
			return content{}, errUnpacksLarge
		}
		out.heading(2, fmt.Sprint("Page ", i+1))
		if err != nil {
			damage = err
		}
		if err != nil || page.Unread {
			unread = append(unread, strconv.Itoa(i+1))
			out.paragraph("[This page's content could not be read as text.]")
		}
		for _, block := range page.Blocks {
			hasText = true
			out.paragraph(block.Text)
			out.paragraph(pdfTable(block.Rows))
		}
		progress(i+1, file.Pages())
	}
	c := content{MediaType: "application/pdf", Pages: file.Pages(), Unread: len(unread)}
	switch {
	case hasText:
		c.Text, c.Note = out.String(), unreadNote(unread)
	case damage != nil:
		return content{}, damaged(damage)
	}
	return c, nil
}

func explainPDF(err error) error {
	switch {
	case errors.Is(err, pdftext.ErrLocked):
		return errLocked
	case errors.Is(err, pdftext.ErrUnpacked):
		return errUnpacksLarge
	case errors.Is(err, pdftext.ErrPages):
		return errTooManyPages
	}
	return damaged(err)
}

func pdfTable(rows [][]string) string {
	var t table
	for _, texts := range rows {
		var r row
		for column, text := range texts {
			r.set(column, text)
		}
		t.add(r)
	}
	return t.String()
}

func unreadNote(pages []string) string {
	const mostListed = 8
	switch {
	case len(pages) == 0:
		return ""
	case len(pages) == 1:
		return "Page " + pages[0] + " has no text that can be read."
	case len(pages) <= mostListed:
		return "Pages " + english.WordSeries(pages, "and") + " have no text that can be read."
	}
	return fmt.Sprintf("%d pages have no text that can be read.", len(pages))
}
