name=A2A
install a2a @a2a-js/sdk@1.3.0 express@5.3.0
