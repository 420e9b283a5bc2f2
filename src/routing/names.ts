/** What stays the same between a model's API id, its display name and a benchmark's label for it. */
export interface Identity {
  /** Every word of the name, such as `claude-opus` or `gpt-sol`. */
  family: string;
  /** Every number, such as [5, 6]. */
  generation: number[];
}

/** Only these come off: an unknown ending may be what tells two models apart. */
const DECORATIONS = [
  /(?<!\s)\s*\([^)]*\)|\[[^\]]*\]/g,
  /_(none|minimal|low|medium|high|xhigh|max|unknown|pro(max|unknown)|\d+k)$/,
  /[- ](none|minimal|low|medium|high|xhigh)$/,
  // A cloud's own prefix and version, as in us.anthropic.claude-opus-5-v1:0.
  /^.*\/|^([a-z]+\.)+(?=[a-z])|-v\d+(:\d+)?$/g,
  /-pre-release|[-@]\d{4}-?\d\d-?\d\d/g,
];

export function identityOf(name: string): Identity {
  const bare = DECORATIONS.reduce(
    (rest, each) => rest.replace(each, ""),
    name.normalize("NFKC").trim().toLowerCase(),
  );
  const parts = bare.match(/[\p{L}\d]+/gu) ?? [];
  const isNumber = (part: string) => /^\d+$/.test(part);
  const generation = parts.filter(isNumber).map(Number);
  while (generation.at(-1) === 0) generation.pop();
  return { family: parts.filter((part) => !isNumber(part)).join("-"), generation };
}

export const keyOf = ({ family, generation }: Identity): string => `${family} ${generation.join(".")}`;

/** Positive where `a` is the newer. */
export function byGeneration({ generation: a }: Identity, { generation: b }: Identity): number {
  for (let index = 0; index < Math.max(a.length, b.length); index++) {
    if (a[index] !== b[index]) return (a[index] ?? 0) - (b[index] ?? 0);
  }
  return 0;
}

/** Of equals, the first. */
export const newestOf = <T extends Identity>(all: T[]): T | undefined =>
  all.toSorted((a, b) => byGeneration(b, a))[0];
