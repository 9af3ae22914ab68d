package document

import (
	"bytes"
	"image"
	"image/color"
	"image/jpeg"
	"image/png"

	"github.com/disintegration/imaging"
	_ "golang.org/x/image/webp" // imaging brings the other formats
)

const (
	maxPixels = 120_000_000
	// maxSide and maxPictureBytes are within what the strictest model services take: 2,000 pixels in a
	// request with many pictures, and 5 MB as base64.
	maxSide         = 2000
	maxPictureBytes = 3_500_000

	pngType  = "image/png"
	jpegType = "image/jpeg"
)

// fitPicture makes a picture an upright PNG or JPEG of a size that models take. It is always encoded anew,
// which leaves out what a camera notes in it, such as the place.
func fitPicture(data []byte) (content, error) {
	config, kind, err := image.DecodeConfig(bytes.NewReader(data))
	if err != nil {
		return content{}, damaged(err)
	}
	if int64(config.Width)*int64(config.Height) > maxPixels {
		return content{}, errTooManyPixels
	}
	picture, err := imaging.Decode(bytes.NewReader(data), imaging.AutoOrientation(true))
	if err != nil {
		return content{}, damaged(err)
	}
	switch longest := max(config.Width, config.Height); {
	case longest > 2*maxSide: // the quickest filter is as good here
		picture = imaging.Fit(picture, maxSide, maxSide, imaging.Box)
	case longest > maxSide:
		picture = imaging.Fit(picture, maxSide, maxSide, imaging.CatmullRom)
	}
	picture = onWhite(picture)

	c := content{MediaType: pngType, Size: picture.Bounds().Size()}
	var out bytes.Buffer
	if kind != "jpeg" { // small print in a screenshot stays sharper as PNG
		err = png.Encode(&out, picture)
	}
	for quality := 90; err == nil && (out.Len() == 0 || out.Len() > maxPictureBytes); quality -= 20 {
		out.Reset()
		c.MediaType = jpegType
		err = jpeg.Encode(&out, picture, &jpeg.Options{Quality: quality})
	}
	if err != nil {
		return content{}, damaged(err)
	}
	c.Picture = out.Bytes()
	return c, nil
}

// onWhite fills in what is transparent. Servers often make that black, which hides black writing.
func onWhite(picture image.Image) image.Image {
	if p, ok := picture.(interface{ Opaque() bool }); ok && p.Opaque() {
		return picture
	}
	size := picture.Bounds().Size()
	return imaging.Overlay(imaging.New(size.X, size.Y, color.White), picture, image.Point{}, 1)
}

// isFitted reports whether a stored picture can be sent as it is, as one from fitPicture can.
func isFitted(data []byte) bool {
	var config image.Config
	var err error
	if bytes.HasPrefix(data, []byte("\x89PNG")) {
		config, err = png.DecodeConfig(bytes.NewReader(data))
	} else {
		config, err = jpeg.DecodeConfig(bytes.NewReader(data))
	}
	mayBeTurned := bytes.Contains(data[:min(len(data), 1<<10)], []byte("Exif\x00\x00"))
	return err == nil && !mayBeTurned && max(config.Width, config.Height) <= maxSide && len(data) <= maxPictureBytes
}
