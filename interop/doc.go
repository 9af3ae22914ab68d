// Package interop tests AgentDesk against real third-party programs, which
// scripts/interop.sh installs. A test whose program is missing skips.
package interop
