name=Gemini
install gemini @google/gemini-cli@0.72.0
