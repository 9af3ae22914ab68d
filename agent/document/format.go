package document

import (
	"bytes"
	"errors"
	"fmt"
	"net/http"
	"path/filepath"
	"slices"
	"strings"
)

// A format says which parser reads a file.
type format int

const (
	textFormat format = iota
	htmlFormat
	pdfFormat
	zipFormat // Office and OpenDocument files are ZIP archives
	pictureFormat
	otherFormat
)

// compoundFile starts Office's formats from before 2007, and its later ones when they are encrypted.
const compoundFile = "\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1"

// formatOf goes by a file's content. Only HTML goes by its name, since source files also start with tags.
func formatOf(name string, data []byte) (format, error) {
	extension := strings.ToLower(filepath.Ext(name))
	head := string(data[:min(len(data), 1024)])
	switch {
	case strings.HasPrefix(head, "%PDF-"), extension == ".pdf" && strings.Contains(head, "%PDF-"):
		return pdfFormat, nil
	case strings.HasPrefix(head, "PK\x03\x04"):
		return zipFormat, nil
	case strings.HasPrefix(head, compoundFile):
		return 0, whyNotCompound(data)
	case isPicture(head):
		return pictureFormat, nil
	}
	switch extension {
	case ".heic", ".heif", ".avif", ".jxl":
		return 0, errors.New("is in a picture format that cannot be read; save it as JPEG or PNG")
	case ".pdf", ".docx", ".xlsx", ".pptx", ".odt", ".ods", ".odp", ".png", ".jpg", ".jpeg", ".gif", ".webp":
		if len(data) == 0 {
			return 0, errors.New("is empty")
		}
		return 0, damaged(fmt.Errorf("it does not start as a %s file does", extension))
	case ".html", ".htm", ".xhtml":
		return htmlFormat, nil
	}
	return textFormat, nil
}

func isPicture(head string) bool {
	sniffed := http.DetectContentType([]byte(head))
	known := slices.Contains([]string{pngType, jpegType, "image/gif", "image/webp", "image/bmp"}, sniffed)
	isTIFF := strings.HasPrefix(head, "II*\x00") || strings.HasPrefix(head, "MM\x00*")
	// Text that starts with "BM" has the signature of a bitmap, but has no zero byte.
	return isTIFF || known && strings.Contains(head, "\x00")
}

func whyNotCompound(data []byte) error {
	const encryptedPackage = "E\x00n\x00c\x00r\x00y\x00p\x00t\x00e\x00d\x00P\x00a\x00c\x00k\x00a\x00g\x00e\x00"
	if bytes.Contains(data, []byte(encryptedPackage)) {
		return errLocked
	}
	return errors.New("is in an old Office format; save it as .docx, .xlsx, .pptx or PDF")
}
