name=Gemini
need_node 20
install gemini @google/gemini-cli@0.61.0
