name=Ollama
install_conda ollama "ollama=0.24.0=cpu*"
