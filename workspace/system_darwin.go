package workspace

import (
	"io/fs"
	"syscall"
)

// changeTime is when a file last changed in any way. No program can set it back.
func changeTime(info fs.FileInfo) int64 { return info.Sys().(*syscall.Stat_t).Ctimespec.Nano() }
