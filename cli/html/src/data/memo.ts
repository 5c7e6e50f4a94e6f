type Store<K, V> = Pick<Map<K, V>, "has" | "get"> & { set: (key: K, value: V) => unknown };

/** Calls `make` once for each key. */
export function memo<K, V>(
  make: (key: K) => V,
  known: Store<K, V> = new Map<K, V>(),
): (key: K) => V {
  return (key) => {
    if (!known.has(key)) known.set(key, make(key));
    return known.get(key) as V;
  };
}

/** The same, without keeping the keys alive. */
export const weakMemo = <K extends object, V>(make: (key: K) => V) =>
  memo(make, new WeakMap<K, V>());

export function once<V>(make: () => V): () => V {
  const get = memo(make);
  return () => get(null);
}

/** The numbers below `length` that pass. */
export function indices(length: number, keeps?: (index: number) => boolean): number[] {
  const kept = [];
  for (let index = 0; index < length; index++) if (!keeps || keeps(index)) kept.push(index);
  return kept;
}
