// Finding and running other programs.
import { execFile } from "node:child_process";
import * as fs from "node:fs";
import * as path from "node:path";

const SUFFIX = process.platform === "win32" ? ".exe" : "";

export function isProgram(file: string): boolean {
  try {
    fs.accessSync(file, fs.constants.X_OK);
    return fs.statSync(file).isFile();
  } catch {
    return false;
  }
}

/** Skips relative entries, which would let the current folder supply the program. */
export function findOnPath(name: string, searchPath: string): string | undefined {
  return searchPath
    .split(path.delimiter)
    .filter((folder) => path.isAbsolute(folder))
    .map((folder) => path.join(folder, name.endsWith(SUFFIX) ? name : name + SUFFIX))
    .find(isProgram);
}

export function inEnvironment(environment: string, name: string): string {
  return path.join(environment, process.platform === "win32" ? "Scripts" : "bin", name + SUFFIX);
}

/** Resolves to what the program printed. A failure's message holds the command and its error output. */
export function run(
  program: string,
  args: string[],
  options: { cwd: string; signal?: AbortSignal; timeout?: number },
): Promise<string> {
  return new Promise((resolve, reject) => {
    execFile(program, args, { ...options, windowsHide: true }, (error: Error | null, output) => {
      if (error) {
        reject(error);
      } else {
        resolve(output.trim());
      }
    });
  });
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message.trim() : String(error);
}
