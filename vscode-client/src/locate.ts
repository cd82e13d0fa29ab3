// Which tfkeys to run: the setting, then PATH, then the extension's own copy.
import * as path from "node:path";
import { findOnPath, isProgram } from "./programs";

export interface Places {
  setting: string;
  searchPath: string;
  home: string;
  folders: string[];
  trusted: boolean;
  ownCopy: () => string | undefined;
}

/** A setting that names no program is an error: running another server instead would hide the mistake. */
export function locateServer(places: Places): string | undefined {
  const { setting, searchPath, home, folders, trusted } = places;
  if (!setting) {
    return findOnPath("tfkeys", searchPath) ?? places.ownCopy();
  }
  const named = setting.replace(/^~(?=[/\\])/, () => home).replace(/^\$\{workspaceFolder\}/, ".");
  let program: string | undefined;
  if (path.isAbsolute(named)) {
    program = isProgram(named) ? named : undefined;
  } else if (path.basename(named) === named) {
    program = findOnPath(named, searchPath);
  } else if (trusted) {
    program = folders.map((folder) => path.resolve(folder, named)).find(isProgram);
  } else {
    // Even from the user's own settings, a relative path names a program that the workspace supplies.
    return locateServer({ ...places, setting: "" });
  }
  if (!program) {
    throw new Error(`The setting tfkeys.server.path is "${setting}", which is not a program. Correct or clear it.`);
  }
  return program;
}
