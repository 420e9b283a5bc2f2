// No imports, since `oah --help` loads this.

// deno-fmt-ignore
export const AXES = {
  kind: [
    "quick", "docs", "research", "review", "implementation", "refactor", "broad-audit", "packet",
    "adversarial-review", "migration", "security", "high-risk-review", "design",
  ],
  intensity: ["low", "medium", "high", "max"],
  reasoning: ["low", "medium", "high", "xhigh", "max"],
  risk: ["low", "normal", "high", "critical"],
} as const;

export type Axes = { [Axis in keyof typeof AXES]: typeof AXES[Axis][number] };
