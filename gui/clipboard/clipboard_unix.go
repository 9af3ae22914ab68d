//go:build unix && !darwin

package clipboard

import (
	"context"
	"errors"
	"io"
	"net/url"
	"os"
	"os/exec"
	"slices"
	"strings"
)

func read(ctx context.Context) (Content, error) {
	_, missing := exec.LookPath("wl-paste")
	switch {
	case os.Getenv("WAYLAND_DISPLAY") != "" && missing == nil:
		return readWayland(ctx)
	case os.Getenv("DISPLAY") != "": // most compositors share their clipboard with Xwayland
		return readX11(ctx)
	}
	return Content{}, errors.New("to paste pictures and files under Wayland, install wl-clipboard")
}

// choose fetches the most useful of the media types that the clipboard offers.
func choose(offered []string, fetch func(mediaType string) ([]byte, error)) (Content, error) {
	for _, list := range []string{"text/uri-list", "x-special/gnome-copied-files"} {
		if !slices.Contains(offered, list) {
			continue
		}
		addresses, err := fetch(list)
		if paths := localPaths(string(addresses)); err != nil || paths != nil {
			return Content{Paths: paths}, err
		}
	}
	for _, format := range []string{"image/png", "image/jpeg", "image/webp", "image/gif", "image/bmp", "image/tiff"} {
		if slices.Contains(offered, format) {
			picture, err := fetch(format)
			return Content{Picture: picture}, err
		}
	}
	return Content{}, nil
}

// localPaths picks the files on this machine from a list of addresses. No other is fetched.
func localPaths(list string) (paths []string) {
	for line := range strings.Lines(list) {
		address, err := url.Parse(strings.Trim(line, "\r\n\x00"))
		if err == nil && address.Scheme == "file" && (address.Host == "" || address.Host == "localhost") && address.Path != "" {
			paths = append(paths, address.Path)
		}
	}
	return paths
}

// readWayland uses wl-paste, since only the window that has the focus may ask the compositor, and Fyne
// does not share its connection.
func readWayland(ctx context.Context) (Content, error) {
	offered, err := wlPaste(ctx, "--list-types")
	if _, refused := errors.AsType[*exec.ExitError](err); refused && ctx.Err() == nil { // the clipboard is empty
		return Content{}, nil
	}
	if err != nil {
		return Content{}, err
	}
	return choose(strings.Split(string(offered), "\n"), func(mediaType string) ([]byte, error) {
		return wlPaste(ctx, "--no-newline", "--type", mediaType)
	})
}

func wlPaste(ctx context.Context, args ...string) ([]byte, error) {
	command := exec.CommandContext(ctx, "wl-paste", args...)
	output, err := command.StdoutPipe()
	if err == nil {
		err = command.Start()
	}
	if err != nil {
		return nil, err
	}
	// wl-paste hands the pipe on to a child, which can outlive it.
	defer context.AfterFunc(ctx, func() { _ = output.Close() })()
	data, err := io.ReadAll(io.LimitReader(output, maxBytes+1))
	_ = output.Close() // which ends a writer that has more
	ended := command.Wait()
	if len(data) > maxBytes {
		return nil, errTooLarge
	}
	return data, errors.Join(err, ended)
}
