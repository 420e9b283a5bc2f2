// Scripted plans for the design conversation.
import { plans } from "./world.ts";

export const clarity = (all, changes = {}) => (
  { goal: all, constraints: all, success: all, context: all, ...changes }
);

export const question = (text, recommended) => ({ question: text, why: `It decides: ${text}`, recommended });

export const NO_NAME = question("What is printed when no name is given?", "Hello, world!");
export const WHO = question("Who runs the greeting?", "A person in a shell");
export const PROOF = question("How would you check it by hand?", "Run sh src/hi.sh Ada");
export const LONG_NAMES = question("Are long names cut short?", "No, never");

/** A planner's turn, at one clarity for every dimension. */
export const rates = (all, ...questions) => plans({ clarity: clarity(all), questions });
