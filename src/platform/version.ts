import project from "../../deno.json" with { type: "json" };

export const VERSION: string = project.version;

const STAMP = "@OAH_REPOSITORY_URL@";
/** Where this build was released, which the release workflow writes over the stamp. */
export const REPOSITORY_URL: string | null = /^https?:/.test(STAMP) ? STAMP : null;
