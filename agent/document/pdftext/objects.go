package pdftext

import (
	"bytes"
	"compress/flate"
	"encoding/ascii85"
	"io"

	"golang.org/x/image/tiff/lzw"
)

// A definition is an object as it stands in the file.
type definition struct {
	number, generation int
	value
}

// readObjects goes through the file from start to end, and returns its trailer. An object that is defined
// again was changed by a later save. The file's own index is not used, since it is what is most often wrong.
func (f *File) readObjects(data []byte) (trailer value, err error) {
	if bytes.LastIndex(data, []byte("startxref")) < bytes.LastIndex(data, []byte("endobj")) {
		return value{}, errCut
	}
	definitions, trailer := f.scan(data)
	for _, d := range definitions {
		f.objects[d.number] = d.value
	}
	lock, err := unlock(trailer)
	if err != nil {
		return value{}, err
	}
	for _, d := range definitions {
		if lock != nil {
			lock.decrypt(&d.value, lock.keyOf(d))
		}
		f.objects[d.number] = d.value
		if d.key("Type").text == "ObjStm" {
			f.readPackedObjects(d.value)
		}
	}
	if f.left < 0 {
		return value{}, ErrUnpacked
	}
	return trailer, nil
}

func (f *File) scan(data []byte) (definitions []definition, trailer value) {
	s := scanner{rest: data, file: f}
	var open *definition
	for operator, operands := range s.operations() {
		if len(operands) == 0 {
			continue
		}
		// A trailer stands alone, or is the dictionary of an index that is a stream.
		if operands[0].has("Root") && (open == nil || operator == "stream") {
			trailer = operands[0]
		}
		if open != nil {
			open.value = operands[0]
			if operator == "stream" {
				open.stream = s.stream(int(open.key("Length").number))
			}
			definitions = append(definitions, *open)
			open = nil
		}
		if n := len(operands); operator == "obj" && n >= 2 {
			open = &definition{number: int(operands[n-2].number), generation: int(operands[n-1].number)}
		}
	}
	return definitions, trailer
}

// readPackedObjects reads a stream of objects, which starts with the number and the offset of each.
func (f *File) readPackedObjects(packed value) {
	data := f.unpack(packed)
	start := min(max(int(packed.key("First").number), 0), len(data))
	index, body := f.values(data[:start]), data[start:]
	for ; len(index) >= 2; index = index[2:] {
		from, to := int(index[1].number), len(body)
		if len(index) >= 4 {
			to = int(index[3].number)
		}
		if from < 0 || from > to || to > len(body) {
			return
		}
		if values := f.values(body[from:to]); len(values) > 0 {
			f.objects[int(index[0].number)] = values[0]
		}
	}
}

func (f *File) values(data []byte) []value {
	s := scanner{rest: data, file: f}
	for len(s.rest) > 0 {
		s.step()
	}
	return s.operands
}

// unpack reads a stream, or an array of them.
func (f *File) unpack(streams value) []byte {
	var data bytes.Buffer
	for _, stream := range streams.list() {
		if f.left < 0 || len(stream.stream) == 0 {
			continue
		}
		// Writers often get a stream's end wrong, so what comes before an error counts.
		n, err := data.ReadFrom(io.LimitReader(unpacker(stream), f.left+1))
		f.garbled = f.garbled || n == 0 && err != nil
		const leastCharge = 256 // so that tiny forms cannot be drawn without end
		f.left -= max(n, leastCharge)
		data.WriteByte('\n')
	}
	if f.left < 0 {
		return nil
	}
	return data.Bytes()
}

func unpacker(stream value) io.Reader {
	var r io.Reader = bytes.NewReader(stream.stream)
	for _, filter := range stream.key("Filter").list() {
		switch filter.text {
		case "FlateDecode":
			_, _ = io.CopyN(io.Discard, r, 2) // zlib's header; if it is missing, the next read fails
			r = flate.NewReader(r)
		case "LZWDecode":
			r = lzw.NewReader(r, lzw.MSB, 8)
		case "ASCII85Decode": // these two make text of a stream's bytes, so they come first
			text, _, _ := bytes.Cut(bytes.TrimPrefix(stream.stream, []byte("<~")), []byte("~"))
			r = ascii85.NewDecoder(bytes.NewReader(text))
		case "ASCIIHexDecode":
			text, _, _ := bytes.Cut(stream.stream, []byte(">"))
			r = bytes.NewReader([]byte(unhex(text)))
		}
	}
	return r
}
