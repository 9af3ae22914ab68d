name=Qwen
need_node 22
install qwen @qwen-code/qwen-code@0.24.4
