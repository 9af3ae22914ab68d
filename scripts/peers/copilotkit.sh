name=CopilotKit
need_node 20
install copilotkit @copilotkit/runtime@1.75.0
