package syntax

import "testing"

func TestFileName(t *testing.T) {
	for language, want := range map[string]string{
		"python": "code.py", "Go": "code.go", "sh": "code.sh", "shell": "code.sh", "c++": "code.cpp", "yml": "code.yml", "svg": "code.svg", "text": "code.txt",
		"dockerfile": "code.Dockerfile", "lnk": "code.txt", "exe": "code.txt", ".bashrc": "code.sh", "": "code.txt", "../../x y": "code.txt",
	} {
		if got := FileName(language); got != want {
			t.Errorf("%q is saved as %q, want %q", language, got, want)
		}
	}
}
