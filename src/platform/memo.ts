/** Past `limit` answers, it forgets them all and starts again. */
export function memo<T>(compute: (key: string) => T, limit = Infinity): (key: string) => T {
  const known = new Map<string, T>();
  return (key) => {
    if (known.has(key)) return known.get(key)!;
    if (known.size >= limit) known.clear();
    return known.set(key, compute(key)).get(key)!;
  };
}

export function once<T>(compute: () => T): () => T {
  const value = memo(compute);
  return () => value("");
}
