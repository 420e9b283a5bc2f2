import type { Code } from "../../platform/codes.ts";
import type { Addition } from "../additions.ts";

export interface AddedGate {
  id: string;
  title: string;
  check: string;
  expect: string | null;
  covers: string[];
}

/** How one spec differs from the one before. It has no way to say that a condition or a gate goes. */
export interface Growth {
  added: Addition[];
  /** Assumptions only. */
  withdrawn: Addition[];
  gates: AddedGate[];
  paths: string[];
}

/** The next spec, as a reflection gave it. */
export interface Proposal extends Growth {
  summary: string;
  /** To the spec before it, from 0 to 1. */
  similarity: number;
  /** The earlier generation whose spec this one goes back to. */
  returnsTo: number | null;
  /** The ids of the gates whose commands have no approval. */
  unapproved: string[];
}

/** Where a generation's work came to rest: approved, or as far as corrections could take it. */
export interface Evaluation {
  approved: boolean;
  content: string;
  tree: string;
  /** The digests of the gates that are met. */
  met: string[];
  /** Why it is not approved. */
  shortfalls: string[];
  /** The gates and conditions that the best generation met, and this one does not. */
  lost: string[];
  /** The spec's parts, for measuring similarity; and what of it evolution had added. */
  parts: string[];
  additions: Addition[];
}

export interface Wonder {
  assumptions: string[];
  questions: { question: string; why: string }[];
  /** Most of the questions were asked in earlier generations. */
  repeats: boolean;
}

/** The files that say what the task is. */
export interface SpecFiles {
  packet: string;
  ledger: string;
}

export type EvolutionEvent =
  | { type: "evolving"; maxGenerations: number; approvesChecks: boolean }
  | { type: "evaluated"; evaluation: Evaluation }
  | { type: "wondered"; wonder: Wonder }
  | { type: "reflected"; proposal: Proposal }
  | { type: "proposal-declined"; why: string }
  | { type: "generation-began"; files: SpecFiles }
  | { type: "rolled-back"; files: SpecFiles }
  | { type: "spec-written" }
  | { type: "evolution-extended"; maxGenerations: number }
  /** `stop` is where the user ended it. */
  | { type: "evolution-ended"; how: "converged" | "settled"; stop?: Code };
