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

export function sum(counts: Iterable<Count | null>): Count {
  let total: Count = 0;
  for (const count of counts) if (count) total = add(total, count);
  return total;
}

export function largest(counts: Iterable<Count | null>): number {
  let most = 0;
  for (const count of counts) if (count) most = Math.max(most, Math.abs(Number(count)));
  return most;
}

export const shareOf = (part: Count, whole: Count) => (whole ? Number(part) / Number(whole) : 0);

export const zeros = (length: number) => new Array<Count>(length).fill(0);

/** For `sort`: the larger comes first. */
export const falling = (a: Count, b: Count) => (a > b ? -1 : a < b ? 1 : 0);
