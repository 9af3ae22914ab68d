//go:build unix

package cli

func leaveOwnConsole() {}

func reportUnseen(error) {}

// launchFolders are those in which the system starts a program. The Finder starts it in the root.
func launchFolders() []string { return []string{"/"} }
