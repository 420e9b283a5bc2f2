import { entry } from "./entry.ts";

/** These come from install.sh and install.ps1. After a refusal, the installed version is as it was. */
// deno-fmt-ignore
export const installing = {
  OAH_INSTALL_UNSUPPORTED: entry(69, "There is no oah for this system, or it does not start here.", "Use macOS 13 or later, Linux with glibc, or 64-bit Windows."),
  OAH_INSTALL_DOWNLOAD_FAILED: entry(69, "A release's file or the source could not be fetched whole.", "Check the address and the connection, then run the installer again."),
  OAH_INSTALL_CHECKSUM: entry(1, "The archive does not match SHA256SUMS.", "Run the installer again. If it still fails, do not use that file."),
  OAH_INSTALL_WRONG_VERSION: entry(1, "The archive holds another version than the one asked for.", "Check --version and --from."),
  OAH_INSTALL_BUILD_FAILED: entry(69, "oah could not be built from source.", "Install Node or the pinned Deno, and see that npm's registry can be reached."),
  OAH_INSTALL_NOT_ON_PATH: entry(0, "A new terminal finds no oah, or another one.", "Make the change that the installer printed."),
};
