package clipboard

import (
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"image/png"
	"runtime"
	"time"
	"unsafe"

	"github.com/jsummers/gobmp"
	"golang.org/x/sys/windows"

	"agentdesk/agent/wire"
)

// The standard formats that are read.
const (
	formatBitmap = 8  // CF_DIB
	formatFiles  = 15 // CF_HDROP
)

var (
	user32, kernel32, shell32 = windows.NewLazySystemDLL("user32"), windows.NewLazySystemDLL("kernel32"), windows.NewLazySystemDLL("shell32")

	openClipboard           = user32.NewProc("OpenClipboard")
	closeClipboard          = user32.NewProc("CloseClipboard")
	getClipboardData        = user32.NewProc("GetClipboardData")
	registerClipboardFormat = user32.NewProc("RegisterClipboardFormatW")
	globalLock              = kernel32.NewProc("GlobalLock")
	globalUnlock            = kernel32.NewProc("GlobalUnlock")
	globalSize              = kernel32.NewProc("GlobalSize")
	moveMemory              = kernel32.NewProc("RtlMoveMemory")
	dragQueryFile           = shell32.NewProc("DragQueryFileW")
)

// call passes over the last error, which these functions do not all set. They fail with 0.
//
//go:uintptrescapes
func call(function *windows.LazyProc, args ...uintptr) uintptr {
	result, _, _ := function.Call(args...)
	return result
}

func read(ctx context.Context) (Content, error) {
	runtime.LockOSThread() // the thread that opens the clipboard must close it
	defer runtime.UnlockOSThread()
	for call(openClipboard, 0) == 0 { // another program has it open
		if err := wire.Pause(ctx, 20*time.Millisecond); err != nil {
			return Content{}, err
		}
	}
	defer call(closeClipboard)

	if list := call(getClipboardData, formatFiles); list != 0 {
		return Content{Paths: pathsIn(list)}, nil
	}
	picture, err := bytesOf(call(registerClipboardFormat, uintptr(unsafe.Pointer(windows.StringToUTF16Ptr("PNG")))))
	if picture != nil || err != nil {
		return Content{Picture: picture}, err
	}
	bitmap, err := bytesOf(formatBitmap)
	if bitmap != nil {
		picture, err = pngOf(bitmap)
	}
	return Content{Picture: picture}, err
}

func pathsIn(list uintptr) (paths []string) {
	const count = 0xffffffff // the index that asks how many there are
	for i := range call(dragQueryFile, list, count, 0, 0) {
		path := make([]uint16, call(dragQueryFile, list, i, 0, 0)+1)
		call(dragQueryFile, list, i, uintptr(unsafe.Pointer(&path[0])), uintptr(len(path)))
		paths = append(paths, windows.UTF16ToString(path))
	}
	return paths
}

// bytesOf copies the clipboard in one format, or gives nil if it has none such.
func bytesOf(format uintptr) ([]byte, error) {
	handle := call(getClipboardData, format)
	if handle == 0 {
		return nil, nil
	}
	size, memory := call(globalSize, handle), call(globalLock, handle)
	if size == 0 || memory == 0 {
		return nil, nil
	}
	defer call(globalUnlock, handle)
	if size > maxBytes {
		return nil, errTooLarge
	}
	data := make([]byte, size)
	call(moveMemory, uintptr(unsafe.Pointer(&data[0])), memory, size)
	return data, nil
}

// pngOf converts a device-independent bitmap, which is a BMP file without its first header.
func pngOf(bitmap []byte) ([]byte, error) {
	const fileHeader, plainHeader, bitFields = 14, 40, 3
	if len(bitmap) < plainHeader {
		return nil, errors.New("its picture is damaged")
	}
	number := binary.LittleEndian
	header, depth, colours := number.Uint32(bitmap), number.Uint16(bitmap[14:]), number.Uint32(bitmap[32:])
	if colours == 0 && depth <= 8 {
		colours = 1 << depth
	}
	pixels := fileHeader + header + 4*colours
	if header == plainHeader && number.Uint32(bitmap[16:]) == bitFields {
		pixels += 3 * 4 // a mask for each colour
	}
	file := append(make([]byte, fileHeader), bitmap...)
	copy(file, "BM")
	number.PutUint32(file[2:], uint32(len(file)))
	number.PutUint32(file[10:], pixels)

	size, err := gobmp.DecodeConfig(bytes.NewReader(file))
	if err == nil && 3*int64(size.Width)*int64(size.Height) > maxBytes {
		return nil, errTooLarge
	}
	picture, err := gobmp.Decode(bytes.NewReader(file))
	if err != nil {
		return nil, fmt.Errorf("its picture is damaged: %w", err)
	}
	var encoded bytes.Buffer
	err = png.Encode(&encoded, picture)
	return encoded.Bytes(), err
}
