// Package atspitest lets a test use the real program as a screen reader does. It starts a private session
// bus and accessibility bus, so tests can run in parallel and never meet the user's desktop.
package atspitest
