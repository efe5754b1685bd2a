// The standard streams of cells. They write at once, and are made whole before each cell, whatever the last one did.
"use strict";
const { closeSync, createReadStream, fstatSync, openSync, writeSync } = require("node:fs");
const { Writable } = require("node:stream");

const { process, Buffer } = globalThis;
let muted = false;

/** One of descriptors 0 to 2, with a second opening of the same file that the user's code does not know of. */
class Descriptor {
  /** @param {number} fd */
  constructor(fd) {
    this.fd = fd;
    this.flags = fd === 0 ? "r" : "a";
    this.reopened = false;
    try {
      this.second = openSync(`/proc/self/fd/${fd}`, this.flags);
    } catch {
      this.second = fd; // the stream then works until a cell closes it
    }
  }

  /** @param {Buffer} bytes */
  write(bytes) {
    for (let written = 0; !muted && written < bytes.length;) written += writeSync(this.second, bytes, written);
  }

  /** Node has no dup2, but a new descriptor gets the lowest free number. */
  restore() {
    try {
      // The supervisor rewinds only the stdin that it gave.
      if (this.fd === 0 && this.reopened) closeSync(0);
      fstatSync(this.fd);
    } catch {
      if (this.second !== this.fd) this.reopened = openSync(`/proc/self/fd/${this.second}`, this.flags) === this.fd;
    }
  }
}

class Output extends Writable {
  #descriptor;

  /** @param {Descriptor} descriptor */
  constructor(descriptor) {
    super();
    this.#descriptor = descriptor;
    this.fd = descriptor.fd;
  }

  /** @type {Writable["_write"]} */
  _write(chunk, _encoding, done) {
    this.#descriptor.write(chunk);
    done();
  }

  /** The object stays the same, since the console and the user's variables hold it. */
  restore() {
    const { WritableState } = /** @type {any} */ (Writable);
    Object.assign(this, { _writableState: new WritableState({}, this, false) });
  }
}

const descriptors = [0, 1, 2].map((fd) => new Descriptor(fd));
const stdout = new Output(descriptors[1]);
const stderr = new Output(descriptors[2]);

function install() {
  for (const [name, stream] of Object.entries({ stdout, stderr })) {
    Object.defineProperty(process, name, { get: () => stream, configurable: true, enumerable: true });
  }
}

function restore() {
  muted = false;
  for (const part of [...descriptors, stdout, stderr]) part.restore();
  /** @type {import("node:fs").ReadStream | undefined} */
  let stdin;
  const get = () => (stdin ??= createReadStream("", { fd: 0, autoClose: false }));
  Object.defineProperty(process, "stdin", { get, configurable: true });
}

/** Drops all output until the next `restore`. */
function mute() {
  muted = true;
}

// The drivers' own output passes by the streams, which the user's code may have ended or redirected.
/** @param {Buffer} bytes */
const toStdout = (bytes) => descriptors[1].write(bytes);
/** @param {string} line */
const toStderr = (line) => descriptors[2].write(Buffer.from(`${line}\n`));

module.exports = { install, restore, mute, toStdout, toStderr };
