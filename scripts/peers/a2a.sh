name=A2A
need_node 20
install a2a @a2a-js/sdk@1.3.0 express@5.3.0
