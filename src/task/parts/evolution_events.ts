export type EvolutionEvent = never;
