package chat

import (
	"bytes"
	"image"
	"image/color"
	"image/gif"
	"image/png"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
)

// gifOfSize has one pixel in a larger picture, which keeps it quick to read.
func gifOfSize(t *testing.T, width, height int) []byte {
	var file bytes.Buffer
	frame := image.NewPaletted(image.Rect(0, 0, 1, 1), color.Palette{color.Black})
	if err := gif.EncodeAll(&file, &gif.GIF{Image: []*image.Paletted{frame}, Delay: []int{0}, Config: image.Config{Width: width, Height: height}}); err != nil {
		t.Fatal(err)
	}
	return file.Bytes()
}

func TestFetchImage(t *testing.T) {
	var small bytes.Buffer
	if err := png.Encode(&small, image.NewGray(image.Rect(0, 0, 3, 2))); err != nil {
		t.Fatal(err)
	}
	files := map[string][]byte{
		"/largest": append(gifOfSize(t, 5000, 5000), make([]byte, maxImageBytes)...)[:maxImageBytes], "/taller": gifOfSize(t, 5000, 5001),
		"/small": small.Bytes(), "/page": []byte("<html>"), "/long": make([]byte, maxImageBytes+1),
		"/bomb": []byte("GIF89a\xff\xff\xff\xff\x00\x00\x00"),
	}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if told := r.Header.Get("Authorization") + r.Header.Get("Cookie") + r.Referer(); told != "" {
			t.Errorf("%s was told %q", r.URL, told)
		}
		switch to := r.FormValue("to"); {
		case to != "":
			http.SetCookie(w, &http.Cookie{Name: "seen", Value: "yes"})
			http.Redirect(w, r, to, http.StatusFound)
		case files[r.URL.Path] == nil:
			http.NotFound(w, r)
		default:
			_, _ = w.Write(files[r.URL.Path])
		}
	}))
	defer server.Close()
	withPassword := strings.Replace(server.URL, "//", "//me:secret@", 1) + "/small"

	if picture, err := fetchImage(t.Context(), server.URL+"/?to=/small"); err != nil || picture.Bounds().Dx() != 3 {
		t.Errorf("got %v, %v", picture, err)
	}
	if _, err := fetchImage(t.Context(), server.URL+"/largest"); err != nil {
		t.Errorf("an image at both limits gave %v", err)
	}
	for address, want := range map[string]string{
		"file://" + t.TempDir() + "/a.png":  "only http",
		withPassword:                        "password",
		server.URL + "/?to=" + withPassword: "password",
		server.URL + "/none":                "404",
		server.URL + "/page":                "not a PNG",
		server.URL + "/long":                "20 MiB",
		server.URL + "/taller":              "25 megapixels",
		server.URL + "/bomb":                "megapixels",
	} {
		if _, err := fetchImage(t.Context(), address); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s gave %v, want %q", address, err, want)
		}
	}
}
