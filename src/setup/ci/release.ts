import { oah } from "../../platform/advice.ts";
import { refuse } from "../../platform/errors.ts";
import { REPOSITORY_URL, VERSION } from "../../platform/version.ts";

const MAX_URL = 1000;
const NEXT = {
  next: oah`ci init --release-url URL`.noting("the folder that holds the release's SHA256SUMS"),
};

const folderIn = (repository: string) => `${repository}/releases/download/v${VERSION}`;

/** The folder that holds this version's files. `given` is that folder, or a repository on GitHub. */
export function releaseFolder(given: string | undefined): string {
  if (given === undefined) {
    return REPOSITORY_URL
      ? folderIn(REPOSITORY_URL)
      : refuse("OAH_CI_RELEASE_UNKNOWN", "This build does not know where oah is released.", NEXT);
  }
  const invalid = (why: string) => refuse("OAH_USAGE", `--release-url ${why}.`, NEXT);
  if (given.length > MAX_URL) invalid(`is longer than ${MAX_URL} characters`);
  const url = URL.parse(given.trim()) ?? invalid("is no address");
  // The checksums come the same way as the archive.
  const isLoopback = url.protocol === "http:" && ["127.0.0.1", "localhost"].includes(url.hostname);
  if (url.protocol !== "https:" && !isLoopback) invalid("must start with https://");
  if (url.username || url.password || url.search || url.hash) {
    invalid("must hold no login, query or fragment, since it is committed");
  }
  const path = url.pathname.replace(/\/(SHA256SUMS)?$/, "");
  const [, repository] = /^(\/[^/]+\/[^/]+?)(\.git|\/releases(\/(latest.*|tag\/.*))?)?$/.exec(path) ?? [];
  return url.host === "github.com" && repository ? folderIn(url.origin + repository) : url.origin + path;
}
