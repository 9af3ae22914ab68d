name=Opencode window=yes
install opencode "opencode-$platform@1.19.6"
