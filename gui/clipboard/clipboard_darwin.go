package clipboard

import "context"

// read finds nothing on macOS, where pictures and files are dropped or attached instead.
func read(context.Context) (Content, error) { return Content{}, nil }
