package wire

import (
	"crypto/tls"
	"crypto/x509"
	"os"
	"path/filepath"
	"runtime"

	"agentdesk/agent"
)

// tlsConfig reads the certificates that a program started with the sender's environment would
// trust. crypto/x509 would go by this process's environment, and read them only once.
func tlsConfig(n *agent.Network) *tls.Config {
	if n.CertFile == "" && n.CertDirs == nil && (runtime.GOOS == "darwin" || runtime.GOOS == "windows") {
		return &tls.Config{} // the system verifies
	}
	files, folders := []string{n.CertFile}, n.CertDirs
	if n.CertFile == "" {
		files = []string{"/etc/ssl/certs/ca-certificates.crt", "/etc/pki/tls/certs/ca-bundle.crt", "/etc/ssl/ca-bundle.pem",
			"/etc/pki/tls/cacert.pem", "/etc/pki/ca-trust/extracted/pem/tls-ca-bundle.pem", "/etc/ssl/cert.pem"}
	}
	if folders == nil {
		folders = []string{"/etc/ssl/certs", "/etc/pki/tls/certs"}
	}
	roots, read := x509.NewCertPool(), map[string]bool{}
	add := func(file string) bool {
		file, _ = filepath.EvalSymlinks(file) // folders link to each certificate under several names
		if read[file] {
			return false
		}
		read[file] = true
		pem, _ := os.ReadFile(file) // what cannot be read is not trusted
		return roots.AppendCertsFromPEM(pem)
	}
	for _, file := range files {
		if add(file) {
			break
		}
	}
	for _, folder := range folders {
		entries, _ := os.ReadDir(folder)
		for _, entry := range entries {
			add(filepath.Join(folder, entry.Name()))
		}
	}
	return &tls.Config{RootCAs: roots}
}
