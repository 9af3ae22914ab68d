package child

import (
	"errors"
	"runtime"
	"strings"

	"github.com/mattn/go-shellwords"
)

// ErrOperator is returned by Split, with the words before it, for one of ; & | < > outside quotes.
var ErrOperator = errors.New("the command has an operator that only a shell knows")

// Split reads the quotes in a command as a shell would, and expands nothing.
func Split(line string) ([]string, error) { return splitOn(runtime.GOOS, line) }

func splitOn(system, line string) ([]string, error) {
	const standIn = "\x00" // no argument can hold one
	if system == "windows" {
		line = strings.ReplaceAll(line, `\`, standIn) // there it separates folders and escapes nothing
	}
	parser := shellwords.NewParser()
	words, err := parser.Parse(line)
	if system == "windows" {
		for i, word := range words {
			words[i] = strings.ReplaceAll(word, standIn, `\`)
		}
	}
	if err == nil && parser.Position >= 0 {
		err = ErrOperator
	}
	return words, err
}
