// Loaded into npm, pnpm and Yarn while they have a network. In spite of --ignore-scripts, npm and Yarn run the scripts
// of a package that comes from git. So they may start git itself, and nothing else.
'use strict';
const childProcess = require('node:child_process');
const { basename } = require('node:path');

/** @param {unknown} program */
function refuseUnlessGit(program) {
  if (program !== 'git' && program !== '/usr/bin/git') {
    throw new Error(`No program may run while packages are fetched, and ${basename(String(program))} was asked for.`);
  }
}

// spawn, exec, execFile and fork all end in this method.
const prototype = /** @type {{spawn: (options: {file: string}) => unknown}} */ (
  /** @type {unknown} */ (childProcess.ChildProcess.prototype)
);
const start = prototype.spawn;
prototype.spawn = function (/** @type {{file: string}} */ options) {
  refuseUnlessGit(options.file);
  return start.call(this, options);
};

for (const name of /** @type {const} */ (['spawnSync', 'execSync', 'execFileSync'])) {
  const original = childProcess[name];
  Object.assign(childProcess, {
    [name]: (/** @type {unknown[]} */ ...args) => {
      refuseUnlessGit(args[0]);
      return Reflect.apply(original, childProcess, args);
    },
  });
}
require('node:module').syncBuiltinESMExports();
