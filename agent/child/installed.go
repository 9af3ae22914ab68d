package child

// Installed reports whether Start would find a program of this name.
func Installed(name string, environ []string) bool {
	_, err := Command{Argv: []string{name}, Environ: environ}.find()
	return err == nil
}
