//go:build unix

package cli

func leaveOwnConsole() {}

func reportUnseen(error) {}
