name=LlamaCpp
install_conda llamacpp "llama.cpp=9222=cpu*"
