package peers

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// What happens in a Task.
const (
	TaskTest   = "node test.js"          // fails with status 1 before the fix, and passes after it
	TaskFile   = "cart/checkout.js"      // the file that is fixed
	TaskLine   = 42                      // the line of it that changes
	TaskNew    = "cart/cents.js"         // the file that is created
	TaskTitle  = "Failing checkout test" // for an agent that asks the model for one
	TaskAnswer = "The test passes. The sum is now exact; see `cart/checkout.js:42`."
)

const (
	faultyLine = "    total += line.price * line.count"
	fixedLine  = "    total = addExactly(total, line.price * line.count)"
	centsFile  = "// Adds two amounts in whole cents, so that no rounding error builds up.\nglobalThis.addExactly = (a, b) => Math.round(a * 100 + b * 100) / 100\n"
	testFile   = `const fs = require("fs")
for (const name of fs.readdirSync("cart")) require("./cart/" + name)
const got = require("./cart/checkout.js").total([{ price: 4.1, count: 1 }, { price: 8.2, count: 1 }])
if (got !== 12.3) {
  console.log("\x1b[31mFAIL\x1b[0m checkout\n    test.js:4: got " + got + ", want 12.3")
  process.exit(1)
}
console.log("\x1b[32mok\x1b[0m checkout")
`
)

func otherModules() []string {
	return strings.Fields("address coupon invoice line order price refund shipping stock tax")
}

// Task fills a folder with a small project whose test fails, and returns the prompt that has the model
// mend it in more than 20 calls: it plans, reads, searches, runs the test, edits and runs the test again.
// The agent must work in that folder, and be allowed whatever it asks.
func Task(t testing.TB, folder string) (prompt string) {
	t.Helper()
	NeedNode(t, 26)
	var checkout strings.Builder
	for n := range (TaskLine - 4) / 2 {
		fmt.Fprintf(&checkout, "exports.step%d = (cart) => cart.steps[%[1]d]\n\n", n)
	}
	checkout.WriteString("exports.total = (lines) => {\n  let total = 0\n  for (const line of lines) {\n" + faultyLine + "\n  }\n  return total\n}\n")
	files := map[string]string{TaskFile: checkout.String(), "test.js": testFile, "README.md": "# Shop\n\nAmounts are in dollars.\n"}
	for _, name := range otherModules() {
		files["cart/"+name+".js"] = fmt.Sprintf("exports.%s = (cart) => cart.%[1]s\n", name)
	}
	for name, text := range files {
		writeFile(t, filepath.Join(folder, name), text)
	}
	return "Why does the checkout test fail? Find the cause, and fix it for good. [[task " + folder + "]]"
}

func writeFile(t testing.TB, path, text string) {
	t.Helper()
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
}

// A step is one call, as arguments by the name that each agent has for the tool.
type step = map[string]object

// task gives the reply that follows the results so far.
func (x *exchange) task(folder string) reply {
	in := func(name string) string { return filepath.Join(folder, name) }
	steps := []step{planStep(0), readStep(in("README.md")), searchStep("total"), readStep(in("test.js")), readStep(in(TaskFile))}
	for _, name := range otherModules() {
		steps = append(steps, readStep(in("cart/"+name+".js")))
	}
	steps = append(steps, searchStep("price"), commandStep(TaskTest), planStep(1),
		editStep(in(TaskFile), faultyLine, fixedLine), createStep(in(TaskNew), centsFile),
		editStep(in("README.md"), "Amounts are in dollars.", "Amounts are in dollars, and are added in cents."),
		planStep(2), commandStep(TaskTest), planStep(3))
	done := 0
	for _, s := range steps {
		next := x.first(s)
		if next.tool == "" { // not every agent has a tool for plans
			continue
		}
		if done == x.results {
			return next
		}
		done++
	}
	return reply{text: TaskAnswer}
}

func planStep(done int) step {
	var todos, plan []object
	for i, text := range []string{"Find the cause", "Count in cents", "Run the tests"} {
		status := "pending"
		if i < done {
			status = "completed"
		} else if i == done {
			status = "in_progress"
		}
		todos = append(todos, object{"content": text, "status": status, "priority": "high", "activeForm": text})
		plan = append(plan, object{"step": text, "status": status})
	}
	return step{"todowrite": {"todos": todos}, "TodoWrite": {"todos": todos}, "update_plan": {"plan": plan}}
}

func readStep(path string) step {
	return step{"read": {"filePath": path}, "Read": {"file_path": path}, "exec_command": {"cmd": "cat " + path}}
}

func searchStep(word string) step {
	command := "grep -rn " + word + " cart"
	return step{"grep": {"pattern": word}, "Grep": {"pattern": word}, "exec_command": {"cmd": command}}
}

func commandStep(command string) step {
	return step{
		"bash": {"command": command, "description": "Run it"}, "Bash": {"command": command}, "run_shell_command": {"command": command},
		"exec_command": {"cmd": command, "sandbox_permissions": "require_escalated", "justification": "Run it"},
	}
}

func editStep(path, before, after string) step {
	return step{
		"edit":         {"filePath": path, "oldString": strings.TrimSpace(before), "newString": strings.TrimSpace(after)},
		"Edit":         {"file_path": path, "old_string": strings.TrimSpace(before), "new_string": strings.TrimSpace(after)},
		"exec_command": patch("*** Update File: " + path + "\n@@\n-" + before + "\n+" + after),
	}
}

func createStep(path, text string) step {
	byPath := object{"file_path": path, "content": text}
	return step{
		"write": {"filePath": path, "content": text}, "Write": byPath, "write_file": byPath,
		"exec_command": patch("*** Add File: " + path + "\n+" + strings.ReplaceAll(strings.TrimSuffix(text, "\n"), "\n", "\n+")),
	}
}

// patch is how a model has Codex change a file.
func patch(body string) object {
	return object{"cmd": "apply_patch <<'EOF'\n*** Begin Patch\n" + body + "\n*** End Patch\nEOF"}
}
