// Stands in for the supervisor: starts a driver with the descriptors of containers/native/supervisor/protocol.h.
"use strict";
const { spawn, spawnSync } = require("node:child_process");
const { once } = require("node:events");
const fs = require("node:fs");
const os = require("node:os");
const path = require("node:path");

const DRIVERS = path.resolve(__dirname, "../../../containers/javascript/drivers");
/** The drivers' mark for a fresh line is not UTF-8, so it is read as this. */
const FRESH_LINE = "\ufffd\ufffd\x1e\ufffd";

/** Files for the descriptors, and a workspace. They go when the test ends. */
class Folder {
  constructor(test) {
    this.root = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), "drivers-")));
    this.workspace = path.join(this.root, "workspace");
    fs.mkdirSync(this.workspace);
    this.stdio = ["stdin", "stdout", "stderr", "pictures", "code"].map((name) => fs.openSync(this.file(name), "a+"));
    test.after(() => {
      this.stdio.forEach((fd) => fs.closeSync(fd));
      fs.rmSync(this.root, { recursive: true });
    });
  }

  file(name) {
    return path.join(this.root, name);
  }

  write(files) {
    for (const [name, text] of Object.entries(files)) {
      fs.mkdirSync(path.dirname(path.join(this.workspace, name)), { recursive: true });
      fs.writeFileSync(path.join(this.workspace, name), text);
    }
  }

  /** What has been printed since the last call, with each mark for a fresh line as ¶. */
  takeOutput() {
    const [stdout, stderr] = ["stdout", "stderr"].map((name) => {
      const text = fs.readFileSync(this.file(name), "utf8");
      fs.truncateSync(this.file(name));
      return text.replaceAll(FRESH_LINE, "¶").replaceAll(this.workspace, "/workspace");
    });
    return { stdout, stderr };
  }
}

class Session extends Folder {
  constructor(test, files = {}) {
    super(test);
    this.write(files);
    const options = { cwd: this.workspace, stdio: [...this.stdio, "pipe"], env: {} };
    this.child = spawn(process.execPath, [path.join(DRIVERS, "cells.cjs")], options);
    this.exit = once(this.child, "exit");
    this.child.stdio[5].on("error", () => {});
    test.after(() => this.child.kill("SIGKILL"));
  }

  async run(source) {
    fs.writeFileSync(this.file("code"), source);
    const turns = this.child.stdio[5];
    turns.write(Buffer.alloc(1));
    const [code] = await Promise.race([once(turns, "data").then(([bytes]) => bytes), this.exit]);
    fs.truncateSync(this.file("code"));
    return { code, ...this.takeOutput() };
  }

  /** Runs cells that must succeed without a word on stderr, and gives the last one's value. */
  async value(...cells) {
    let run;
    for (const cell of cells) {
      run = await this.run(cell);
      if (run.code !== 0 || run.stderr !== "") throw new Error(`${cell} gave ${JSON.stringify(run)}`);
    }
    return run.stdout.split("¶")[1]?.trimEnd();
  }
}

function runSnippet(test, source, env = {}) {
  const folder = new Folder(test);
  folder.write({ "main.cjs": source });
  const options = { cwd: folder.workspace, stdio: ["ignore", "pipe", "pipe", folder.stdio[3]], env, encoding: "utf8" };
  const command = [path.join(DRIVERS, "script.cjs"), path.join(folder.workspace, "main.cjs")];
  const { status, stdout, stderr } = spawnSync(process.execPath, command, options);
  const toServer = fs.readFileSync(folder.file("pictures"), "hex");
  return { code: status, stdout: stdout.replaceAll(FRESH_LINE, "¶"), stderr, toServer };
}

module.exports = { Session, runSnippet, DRIVERS };
