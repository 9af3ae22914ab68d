package agent

import (
	"slices"
	"strings"
)

// ProgramNeeds names the variables that any program needs.
func ProgramNeeds() []string {
	return strings.Fields(`HOME LANG LC_ALL LOGNAME PATH SHELL TERM TMPDIR TZ USER NODE_EXTRA_CA_CERTS SSL_CERT_DIR SSL_CERT_FILE
		APPDATA COMSPEC HOMEDRIVE HOMEPATH LOCALAPPDATA PATHEXT PROGRAMFILES SYSTEMDRIVE SYSTEMROOT TEMP TMP USERNAME USERPROFILE`)
}

// Ordinary reports whether a variable describes the user's desktop, and so is no secret even
// where a setting names it.
func Ordinary(variable string) bool {
	desktop := strings.Fields(`DBUS_SESSION_BUS_ADDRESS DISPLAY PWD SSH_AUTH_SOCK WAYLAND_DISPLAY XAUTHORITY`)
	name := strings.ToUpper(variable)
	return strings.HasPrefix(name, "XDG_") || slices.Contains(desktop, name) || slices.Contains(ProgramNeeds(), name)
}
