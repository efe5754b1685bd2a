#!/usr/bin/env node
// What npx runs: the jar beside this file, on the Java runtime beside it. `setup` copies both out of npm's cache.
"use strict";

const { spawn, spawnSync } = require("node:child_process");
const { constants } = require("node:os");
const { join } = require("node:path");

/** @returns {NodeJS.ProcessEnv} */
function javaEnvironment() {
  const environment = { ...process.env };
  // These are meant for the user's own Java programs.
  for (const name of ["JAVA_TOOL_OPTIONS", "JDK_JAVA_OPTIONS", "_JAVA_OPTIONS"]) {
    delete environment[name];
  }
  if (environment.CODE_SANDBOX_JAVA_OPTIONS) {
    environment._JAVA_OPTIONS = environment.CODE_SANDBOX_JAVA_OPTIONS;
  }
  // In the POSIX locale, the JVM can name no file that is not ASCII.
  if (process.platform !== "win32") {
    const locale = spawnSync("locale", ["charmap"], { encoding: "utf8" });
    if (locale.error || locale.stderr || /ANSI|ASCII/.test(locale.stdout)) {
      environment.LC_ALL = "C.UTF-8";
    }
  }
  return environment;
}

const options = ["-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-jar", join(__dirname, "code-sandbox-mcp.jar")];
const java = spawn(join(__dirname, "runtime", "bin", "java"), [...options, ...process.argv.slice(2)], {
  stdio: "inherit",
  env: javaEnvironment(),
});
process.on("SIGINT", () => java.kill("SIGINT"));
process.on("SIGTERM", () => java.kill("SIGTERM"));
java.on("error", (error) => {
  console.error(`code-sandbox-mcp: its Java runtime does not start here (on Linux it needs glibc): ${error.message}`);
  process.exit(1);
});
java.on("exit", (code, signal) => process.exit(signal ? 128 + constants.signals[signal] : code));
