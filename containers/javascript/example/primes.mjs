/**
 * @param {number} limit
 * @returns {number[]}
 */
export function primesBelow(limit) {
  /** @type {number[]} */
  const primes = [];
  for (let n = 2; n < limit; n++) {
    if (primes.every((prime) => n % prime !== 0)) primes.push(n);
  }
  return primes;
}
