package agent

import (
	"crypto/sha1"
	"uuid"
)

// NewID returns a random id for a conversation, a run or a message.
func NewID() string { return uuid.New().String() }

// DerivedID returns the same id for the same space and name every time. It is a version 5 UUID,
// which the standard library does not make. Stores hold such ids, so the result must never change.
func DerivedID(space uuid.UUID, name string) string {
	hash := sha1.Sum(append(space[:], name...))
	id := uuid.UUID(hash[:16])
	id[6], id[8] = id[6]&0x0f|0x50, id[8]&0x3f|0x80
	return id.String()
}
