import { command } from "../spec.ts";

export const shellRoutes = {
  completions: command({
    brief: "Print the script that completes oah's commands in your shell",
    about: "Its first line says how to load it.",
    args: { shell: "bash, zsh, fish or powershell" },
    flags: {},
    load: async () => (await import("../commands/completions.ts")).completions,
  }),
};
