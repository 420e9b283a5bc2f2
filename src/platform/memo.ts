export function memo<T>(compute: (key: string) => T): (key: string) => T {
  const known = new Map<string, T>();
  return (key) => known.has(key) ? known.get(key)! : known.set(key, compute(key)).get(key)!;
}

export function once<T>(compute: () => T): () => T {
  const value = memo(compute);
  return () => value("");
}
