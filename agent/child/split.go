package child

import (
	"errors"
	"runtime"
	"strings"

	"github.com/mattn/go-shellwords"
)

// Split reads the quotes in a command as a shell would, and expands nothing. Its errors are for the user to read.
func Split(line string) ([]string, error) { return splitOn(runtime.GOOS, line) }

func splitOn(system, line string) ([]string, error) {
	const standIn = "\x00" // no argument can hold one
	if system == "windows" {
		line = strings.ReplaceAll(line, `\`, standIn) // there it separates folders and escapes nothing
	}
	parser := shellwords.NewParser()
	words, err := parser.Parse(line)
	switch {
	case err != nil:
		return nil, errors.New("The command has an unclosed quote, or a bracket that needs quotes around it.")
	case parser.Position >= 0:
		return nil, errors.New("No shell runs the command, so it cannot hold ; & | < or > outside quotes. Put such a command in a script.")
	}
	for i, word := range words {
		words[i] = strings.ReplaceAll(word, standIn, `\`)
	}
	return words, nil
}
