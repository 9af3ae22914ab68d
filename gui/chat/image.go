package chat

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"image"
	_ "image/gif" // the formats that are shown
	_ "image/jpeg"
	_ "image/png"
	"io"
	"net/http"
	"net/url"
	"time"

	_ "golang.org/x/image/webp"

	"agentdesk/agent/wire"
)

const (
	maxImageBytes  = 20 << 20
	maxImagePixels = 25_000_000 // a small file can unpack to gigabytes
	maxRedirects   = 5
	fetchTimeout   = time.Minute
)

func fetchImage(ctx context.Context, address string) (image.Image, error) {
	file, err := fetch(ctx, address)
	if err != nil {
		return nil, err
	}
	return DecodeImage(file)
}

// fetch gets a file that the user asked for. It sends no cookie, password or referrer.
func fetch(ctx context.Context, address string) ([]byte, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address, nil)
	if err != nil {
		return nil, err
	}
	if err := checkAddress(request.URL); err != nil {
		return nil, err
	}
	client := http.Client{Transport: &http.Transport{Proxy: wire.ProxyPicker(nil), DisableKeepAlives: true}, Timeout: fetchTimeout, CheckRedirect: func(next *http.Request, before []*http.Request) error {
		next.Header.Del("Referer")
		if len(before) > maxRedirects {
			return errors.New("too many redirects")
		}
		return checkAddress(next.URL)
	}}
	response, err := client.Do(request)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return nil, fmt.Errorf("the server answered %d %s", response.StatusCode, http.StatusText(response.StatusCode))
	}
	file, err := io.ReadAll(io.LimitReader(response.Body, maxImageBytes+1))
	if len(file) > maxImageBytes {
		return nil, fmt.Errorf("the file is larger than the limit of %d MiB", maxImageBytes>>20)
	}
	return file, err
}

func checkAddress(address *url.URL) error {
	switch {
	case address.Scheme != "http" && address.Scheme != "https":
		return errors.New("only http and https addresses are fetched")
	case address.User != nil:
		return errors.New("an address with a user name or a password is not fetched")
	}
	return nil
}

// DecodeImage reads a picture, unless it has too many pixels.
func DecodeImage(file []byte) (image.Image, error) {
	size, _, err := image.DecodeConfig(bytes.NewReader(file))
	if err != nil {
		return nil, errors.New("it is not a PNG, JPEG, GIF or WebP image")
	}
	if int64(size.Width)*int64(size.Height) > maxImagePixels {
		return nil, fmt.Errorf("the image has more than the limit of %d megapixels", maxImagePixels/1_000_000)
	}
	picture, _, err := image.Decode(bytes.NewReader(file))
	return picture, err
}
