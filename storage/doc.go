// Package storage is the SQLite store of conversations, which only the host opens. The packages
// below it hold the folders, the settings file, secrets, export and import.
package storage
