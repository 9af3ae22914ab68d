package storage

import (
	"bytes"
	"encoding/binary"
	"errors"
	"io"
	"iter"
	"math"
	"os"
)

// pageSize is SQLite's default, which the store never changes.
const pageSize = 4096

// A pageReader reads rows straight from the pages of an SQLite file. SQLite itself cannot reach a
// row once the header, the schema or any page above that row is damaged. The layout is described
// at https://sqlite.org/fileformat.html.
type pageReader struct {
	file, log *os.File
	logged    map[int64]int64 // where the write-ahead log has the newest copy of a page
	pages     int64
}

func openPages(path string) (*pageReader, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	r := &pageReader{file: file, logged: map[int64]int64{}}
	size, err := file.Seek(0, io.SeekEnd)
	if err == nil {
		r.pages = (size + pageSize - 1) / pageSize
		r.log, err = os.Open(path + "-wal")
	}
	switch {
	case err == nil:
		r.indexLog()
	case !errors.Is(err, os.ErrNotExist):
		r.close()
		return nil, err
	}
	return r, nil
}

func (r *pageReader) close() { _, _ = r.file.Close(), r.log.Close() } // they were only read

// indexLog notes the pages of the log's committed transactions. A frame with another salt than the
// log's is left over from before the last checkpoint.
func (r *pageReader) indexLog() {
	var header [32]byte
	var frame [24]byte
	_, _ = r.log.ReadAt(header[:], 0) // a log without a header has no frame either
	uncommitted := map[int64]int64{}
	for at := int64(len(header)); ; at += int64(len(frame)) + pageSize {
		if _, err := r.log.ReadAt(frame[:], at); err != nil || !bytes.Equal(frame[8:16], header[16:24]) {
			return
		}
		uncommitted[int64(binary.BigEndian.Uint32(frame[:]))] = at + int64(len(frame))
		if isCommit := binary.BigEndian.Uint32(frame[4:]) != 0; isCommit {
			for number, offset := range uncommitted {
				r.logged[number], r.pages = offset, max(r.pages, number)
			}
			clear(uncommitted)
		}
	}
}

// readPage fills page, with zeros for what cannot be read.
func (r *pageReader) readPage(number int64, page []byte) {
	file, offset := r.file, (number-1)*pageSize
	if logged, ok := r.logged[number]; ok {
		file, offset = r.log, logged
	}
	n, _ := file.ReadAt(page, offset)
	clear(page[n:])
}

// rows yields the rowid and the values of every row, of any table, that has so many columns.
// Deleted rows are not among them, because the store overwrites what it deletes.
func (r *pageReader) rows(columns int) iter.Seq2[int64, []any] {
	const tableLeaf, headerSize = 13, 8
	return func(yield func(int64, []any) bool) {
		page := make([]byte, pageSize)
		for number := int64(2); number <= r.pages; number++ { // the first holds the schema
			r.readPage(number, page)
			if page[0] != tableLeaf {
				continue
			}
			cells := min(int(binary.BigEndian.Uint16(page[3:])), (pageSize-headerSize)/2)
			for i := range cells {
				start := min(int(binary.BigEndian.Uint16(page[headerSize+2*i:])), pageSize)
				rowid, values := r.readCell(page[start:], columns)
				if values != nil && !yield(rowid, values) {
					return
				}
			}
		}
	}
}

// readCell returns no values if the cell is damaged or has another number of columns.
func (r *pageReader) readCell(cell []byte, columns int) (rowid int64, values []any) {
	size, cell := cutVarint(cell)
	rowid, cell = cutVarint(cell)
	headerSize, rest := cutVarint(cell)
	sizeBytes := int64(len(cell) - len(rest))
	if headerSize < sizeBytes || headerSize > min(size, int64(len(cell))) {
		return 0, nil
	}
	var types []int64
	for header := cell[sizeBytes:headerSize]; len(header) > 0 && len(types) <= columns; {
		var serialType int64
		serialType, header = cutVarint(header)
		types = append(types, serialType)
	}
	if len(types) != columns || size > r.pages*pageSize {
		return 0, nil
	}
	payload := r.readPayload(cell, size)
	if int64(len(payload)) != size {
		return 0, nil
	}
	return rowid, decodeRecord(types, payload[headerSize:])
}

// readPayload joins the part of a row that is in its cell to its overflow pages.
func (r *pageReader) readPayload(cell []byte, size int64) []byte {
	const maxLocal, minLocal, linkSize = pageSize - 35, (pageSize-12)*32/255 - 23, 4
	if size <= maxLocal {
		return cell[:min(size, int64(len(cell)))]
	}
	local := minLocal + (size-minLocal)%(pageSize-linkSize)
	if local > maxLocal {
		local = minLocal
	}
	if int64(len(cell)) < local+linkSize {
		return nil
	}
	payload, page := bytes.Clone(cell[:local]), make([]byte, pageSize)
	for next := binary.BigEndian.Uint32(cell[local:]); int64(len(payload)) < size; next = binary.BigEndian.Uint32(page) {
		if next == 0 || int64(next) > r.pages {
			return nil
		}
		r.readPage(int64(next), page)
		payload = append(payload, page[linkSize:]...)
	}
	return payload[:size]
}

// decodeRecord returns nil unless the values fill data exactly.
func decodeRecord(types []int64, data []byte) []any {
	values := make([]any, len(types))
	for i, serialType := range types {
		size := int64(-1)
		if serialType >= 12 {
			size = (serialType - 12) / 2
		} else if serialType >= 0 && serialType <= 9 {
			size = [...]int64{0, 1, 2, 3, 4, 6, 8, 8, 0, 0}[serialType]
		}
		if size < 0 || size > int64(len(data)) {
			return nil
		}
		values[i], data = decodeValue(serialType, data[:size]), data[size:]
	}
	if len(data) > 0 {
		return nil
	}
	return values
}

func decodeValue(serialType int64, data []byte) any {
	switch {
	case serialType == 0:
		return nil
	case serialType <= 6:
		n := int64(int8(data[0]))
		for _, b := range data[1:] {
			n = n<<8 | int64(b)
		}
		return n
	case serialType == 7:
		return math.Float64frombits(binary.BigEndian.Uint64(data))
	case serialType <= 9:
		return serialType - 8
	case serialType%2 == 0:
		return bytes.Clone(data)
	}
	return string(data)
}

// cutVarint reads one of SQLite's big-endian variable-length integers.
func cutVarint(data []byte) (n int64, rest []byte) {
	for i, b := range data {
		if i == 8 {
			return n<<8 | int64(b), data[i+1:]
		}
		n = n<<7 | int64(b&0x7f)
		if b < 0x80 {
			return n, data[i+1:]
		}
	}
	return n, nil
}
