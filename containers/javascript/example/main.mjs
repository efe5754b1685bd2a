import { networkInterfaces, userInfo } from "node:os";
import { primesBelow } from "./primes.mjs";

console.log(`Primes below 30: ${primesBelow(30).join(" ")}`);
console.log(`Node ${process.version}, user ${userInfo().uid}, interfaces: ${Object.keys(networkInterfaces())}`);
