// differential: value 'done'
import { execFileSync } from "node:child_process";
execFileSync(process.execPath, ["-e", "process.stdout.write('42')"], { stdio: "inherit" });
await Promise.resolve("done");
