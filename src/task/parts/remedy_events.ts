export type RemedyEvent = never;
