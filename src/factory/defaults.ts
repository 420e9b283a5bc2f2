export const DEFAULT_LABEL = "oah";
export const DEFAULT_CORRECTIONS = 3;
export const DEFAULT_POLL_SECONDS = 120;
