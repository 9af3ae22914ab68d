// Opens a file as a double click does, from a process named explorer.exe that stays. Wine's own
// Explorer ends before the program can see who started it.
#include <windows.h>

int main(int argc, char **argv) {
	SHELLEXECUTEINFOA info = {.cbSize = sizeof info, .fMask = SEE_MASK_NOCLOSEPROCESS, .lpFile = argv[1], .nShow = SW_SHOW};
	DWORD status = 1;
	if (argc == 2 && ShellExecuteExA(&info)) {
		WaitForSingleObject(info.hProcess, INFINITE);
		GetExitCodeProcess(info.hProcess, &status);
	}
	return status;
}
