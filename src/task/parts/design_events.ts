export type Dimension = "goal" | "constraints" | "success" | "context";
export type Clarity = Record<Dimension, number>;

/** oah's reading of the clarity that one plan states. */
export interface Score {
  clarity: Clarity;
  project: "new" | "existing";
  ambiguity: number;
  /** The dimensions that are below their floors. */
  weak: Dimension[];
}

export interface Asked {
  question: string;
  why: string;
  recommended: string;
}

/** `take` is the recommendation on the user's word, and `assumed` the same on nobody's. */
export type Reply =
  | { kind: "say"; text: string }
  | { kind: "take" | "assumed" | "unknown" | "later" | "na" };

export type DesignEvent =
  /** The user asked for the conversation itself. */
  | { type: "design-begun" }
  /** `plan` is the planner's whole answer as JSON, which is drafted if nothing changes it. */
  | { type: "design-scored"; score: Score; plan: string; questions: Asked[] }
  | { type: "design-answered"; number: number; question: string; reply: Reply }
  /** `--yes` takes the recommendation of each question that is due. */
  | { type: "design-assumed" }
  /** Words that are about no single question. */
  | { type: "design-clarified"; text: string }
  | { type: "design-reopened"; numbers: number[] }
  | { type: "design-overridden"; reason: string };
