// The releases that oah is tested with, which are also those that the factory's workflow installs.
export const CLAUDE = "2.1.358";
export const CODEX = "0.177.4";
