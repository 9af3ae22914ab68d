package workspace

import "io/fs"

// changeTime is when a file last changed. A listing on Windows has no better time than that of its content.
func changeTime(info fs.FileInfo) int64 { return info.ModTime().UnixNano() }
