// Package e2e tests the built binary from outside, as a person uses it: in a real window on a
// private X server, with real key presses and clicks, and with the race detector on.
//
// A test starts with newUser, and opens the window with its launch method. It finds controls by role and name
// in the window's accessibility tree, and waits for conditions, never for time. A wait that fails prints the tree.
// Set AGENTDESK_SCREENSHOTS to a folder to keep the last screen of each test.
package e2e
