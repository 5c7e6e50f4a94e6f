/** A whole number. It is a bigint only where a double would round it. */
export type Count = number | bigint;

export function add(a: Count, b: Count): Count {
  if (typeof a === "number" && typeof b === "number") {
    const sum = a + b;
    if (Math.abs(sum) <= Number.MAX_SAFE_INTEGER) return sum;
  }
  const sum = BigInt(a) + BigInt(b);
  return Number.isSafeInteger(Number(sum)) ? Number(sum) : sum;
}

/** A figure for each row or node. Doubles are much quicker, and serve where no sum can round. */
export type Counts = Float64Array | Count[];

export function sum(counts: ArrayLike<Count | null>): Count {
  let total: Count = 0;
  for (let at = 0; at < counts.length; at++) total = add(total, counts[at] ?? 0);
  return total;
}

export function largest(counts: ArrayLike<Count | null>): number {
  let most = 0;
  for (let at = 0; at < counts.length; at++) {
    const count = counts[at];
    if (count) most = Math.max(most, Math.abs(Number(count)));
  }
  return most;
}

export const shareOf = (part: Count, whole: Count) => (whole ? Number(part) / Number(whole) : 0);

/** Room for sums of up to `most`. */
export const zeros = (length: number, most: Count): Counts =>
  typeof most === "number" ? new Float64Array(length) : new Array<Count>(length).fill(0);

/** For `sort`: the larger comes first. */
export const falling = (a: Count, b: Count) => (a > b ? -1 : a < b ? 1 : 0);
