name=Qwen
install qwen @qwen-code/qwen-code@0.35.1
