package document

import (
	"bytes"
	"encoding/binary"
	"image"
	"image/color"
	"image/gif"
	"image/jpeg"
	"image/png"
	"slices"
	"testing"

	"golang.org/x/image/bmp"

	"agentdesk/agent/document/documenttest"
)

// photo is 32 by 16 pixels, white on the left and black on the right, and says that it lies on its side.
func photo(t *testing.T) []byte {
	picture := image.NewGray(image.Rect(0, 0, 32, 16))
	for i := range picture.Pix {
		if i%32 < 16 {
			picture.Pix[i] = 0xff
		}
	}
	var b bytes.Buffer
	if err := jpeg.Encode(&b, picture, nil); err != nil {
		t.Fatal(err)
	}
	const turnClockwise = "\xff\xe1\x00\x22Exif\x00\x00MM\x00*\x00\x00\x00\x08\x00\x01\x01\x12\x00\x03\x00\x00\x00\x01\x00\x06\x00\x00\x00\x00\x00\x00"
	return slices.Insert(b.Bytes(), 2, []byte(turnClockwise)...)
}

func fitted(t *testing.T, data []byte, wantKind string, width, height int) image.Image {
	t.Helper()
	c := parsed(t, pictureFormat, data)
	picture, kind, err := image.Decode(bytes.NewReader(c.Picture))
	if err != nil || kind != wantKind || c.MediaType != "image/"+kind || picture.Bounds().Size() != image.Pt(width, height) || !isFitted(c.Picture) {
		t.Fatalf("the picture is a %s (%s) of %v: %v", kind, c.MediaType, c.Size, err)
	}
	return picture
}

func isLight(c color.Color) bool { return color.GrayModel.Convert(c).(color.Gray).Y > 0xc0 }

func TestAPhotoIsTurnedUpright(t *testing.T) {
	upright := fitted(t, photo(t), "jpeg", 16, 32)
	if !isLight(upright.At(8, 4)) || isLight(upright.At(8, 28)) {
		t.Error("its left side is not at the top")
	}
}

func TestPicturesAreScaledAndConverted(t *testing.T) {
	fitted(t, documenttest.PNG(4000, 10), "png", 2000, 5)
	fitted(t, documenttest.PNG(1, 9000), "png", 1, 2000)

	empty := image.NewNRGBA(image.Rect(0, 0, 3, 2))
	var asBMP, asGIF, asPNG bytes.Buffer
	if bmp.Encode(&asBMP, empty) != nil || gif.Encode(&asGIF, empty, nil) != nil || png.Encode(&asPNG, empty) != nil {
		t.Fatal("a sample could not be encoded")
	}
	fitted(t, asBMP.Bytes(), "png", 3, 2)
	fitted(t, asGIF.Bytes(), "png", 3, 2)
	if !isLight(fitted(t, asPNG.Bytes(), "png", 3, 2).At(0, 0)) {
		t.Error("what was transparent is not white")
	}
}

func TestAHugePictureIsRefusedUnread(t *testing.T) {
	var b bytes.Buffer
	if err := gif.Encode(&b, image.NewGray(image.Rect(0, 0, 1, 1)), nil); err != nil {
		t.Fatal(err)
	}
	binary.LittleEndian.PutUint32(b.Bytes()[len("GIF89a"):], 0xffffffff) // its width and height
	_, err := convert(pictureFormat, b.Bytes(), noProgress)
	failsWith(t, err, "limit of 120 megapixels")
}
