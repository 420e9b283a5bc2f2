/** The source names no address. A release build takes its repository's from `OAH_REPOSITORY_URL`. */
export function stamped(text: string, url = Deno.env.get("OAH_REPOSITORY_URL")): string {
  if (!url) return text;
  // It goes into JavaScript, bash and PowerShell strings as it is.
  if (!/^https?:\/\/[\w.:/-]+$/.test(url)) {
    throw new Error(`OAH_REPOSITORY_URL is not a plain address: ${url}`);
  }
  return text.replaceAll("@OAH_REPOSITORY_URL@", url.replace(/\/$/, ""));
}
