name=CopilotKit
install copilotkit @copilotkit/runtime@1.85.0
