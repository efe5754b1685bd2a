// Calls the server's tools through Codex's app server, which needs no account or model for that.
//
//   node codex.test.mjs CODEX
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { createInterface } from "node:readline";

const codex = spawn(process.argv[2], ["app-server"], { stdio: ["pipe", "pipe", "inherit"] });
const exited = once(codex, "exit");
const lines = createInterface({ input: codex.stdout })[Symbol.asyncIterator]();
let lastId = 0;

async function ask(method, params) {
  codex.stdin.write(JSON.stringify({ id: ++lastId, method, params }) + "\n");
  for (;;) {
    const message = JSON.parse((await lines.next()).value);
    if (message.id === lastId && !message.method) {
      assert.equal(message.error, undefined);
      return message.result;
    }
  }
}

try {
  await ask("initialize", { clientInfo: { name: "test", version: "1" } });
  codex.stdin.write('{"method":"initialized"}\n');
  const threadId = (await ask("thread/start", {})).thread.id;
  const server = "code-sandbox";
  const call = (tool, input) => ask("mcpServer/tool/call", { threadId, server, tool, arguments: input });

  const { session_id } = (await call("create_sandbox", { profile: "python-offline" })).structuredContent;
  await call("write_files", { session_id, files: [{ path: "a.py", content: "print(6 * 7)" }] });
  assert.equal((await call("run_python", { session_id, entrypoint: "a.py" })).structuredContent.stdout, "42\n");
  const plot = await call("run_python_code", { session_id, code: "import matplotlib.pyplot as p; p.plot([1]);" });
  assert.equal(plot.content[1].mimeType, "image/png");
  const refused = await call("list_files", { session_id, max_depth: "5" });
  assert.deepEqual([refused.isError, refused.structuredContent.error.code], [true, "INVALID_REQUEST"]);

  const status = await ask("mcpServerStatus/list", { threadId, serverName: server });
  assert.ok(Object.values(status.data[0].tools).some((tool) => tool.name === "run_js_code"));
} finally {
  codex.stdin.end();
  await exited;
}
