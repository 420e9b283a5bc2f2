import type { Identity } from "./names.ts";

const EPOCH = 'Epoch AI, "Capabilities & benchmarking", https://epoch.ai/benchmarks/use-this-data, CC BY 4.0';
const ANALYSIS = "Artificial Analysis (artificialanalysis.ai)";

/** Where two cover an engine's models equally well, the earlier is used. */
export const SOURCES = {
  "aa-coding": { title: "Artificial Analysis Coding Index", credit: ANALYSIS },
  "aa-intelligence": { title: "Artificial Analysis Intelligence Index", credit: ANALYSIS },
  "eci": { title: "Epoch Capabilities Index", credit: EPOCH },
  "swe-bench": { title: "SWE-bench Verified", credit: EPOCH },
};
export type ScoreSource = keyof typeof SOURCES;

export interface Row extends Identity {
  name: string;
  score: number;
  price?: number;
}

export interface Table {
  source: ScoreSource;
  /** When it was fetched or imported. */
  at: number;
  rows: Row[];
}

export interface Scores {
  tables: Table[];
  /** For API ids that do not read like their model's name: the `keyOf` of each. */
  names: Record<string, string>;
}

export function creditFor({ source, at }: Table): string {
  const { title, credit } = SOURCES[source];
  const day = new Date(at).toISOString().slice(0, 10);
  return `${title}. Source: ${credit}; accessed ${day}; matched to models and rescaled by oah.`;
}
