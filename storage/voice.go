package storage

// Voice is the part of the settings that is about speech.
type Voice struct {
	HandsFree bool `toml:"hands_free,omitempty"`
}
