name=Opencode window=yes
install opencode "opencode-$platform@1.19.6"
install_conda ripgrep ripgrep=15.2.0
