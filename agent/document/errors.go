package document

import (
	"errors"
	"fmt"

	"agentdesk/agent"
)

// Each of these completes a sentence that starts with the file's name.
var (
	errTooLarge      = fmt.Errorf("is larger than the limit of %d MiB", agent.MaxFile>>20)
	errTooMuchText   = fmt.Errorf("has more text than the limit of %d MiB", maxText>>20)
	errUnpacksLarge  = fmt.Errorf("unpacks to more than the limit of %d MiB", maxUnpacked>>20)
	errTooManyPages  = fmt.Errorf("has more than the limit of %d pages, sheets or slides", maxPages)
	errTooManyPixels = fmt.Errorf("has more than the limit of %d megapixels", maxPixels/1_000_000)
	errLocked        = errors.New("is locked with a password; save a copy without one")
	errNoText        = errors.New("has no text; if it holds pictures, attach those")
)

func damaged(cause error) error { return fmt.Errorf("is damaged: %w", cause) }
