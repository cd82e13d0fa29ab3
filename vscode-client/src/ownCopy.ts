// The server that the extension installs for itself, from the wheel that it carries.
import { createHash } from "node:crypto";
import * as fs from "node:fs";
import * as path from "node:path";
import type { Installer } from "./installers";
import { inEnvironment, isProgram, messageOf } from "./programs";

const PREFIX = "server-";
// Written last, so that an interrupted install is never run.
const COMPLETE = "complete";

export class OwnCopy {
  constructor(
    readonly wheel: string,
    private readonly storage: string,
  ) {}

  find(): string | undefined {
    const prefix = this.prefix();
    return this.environments()
      .filter((folder) => folder.startsWith(prefix) && fs.existsSync(path.join(folder, COMPLETE)))
      .map((folder) => inEnvironment(folder, "tfkeys"))
      .find(isProgram);
  }

  /** Tries each installer in turn, and resolves to whether one worked. */
  async install(installers: Installer[], signal: AbortSignal, log: (line: string) => void): Promise<boolean> {
    const prefix = this.prefix();
    await fs.promises.mkdir(this.storage, { recursive: true });
    for (const installer of installers) {
      // A folder of its own, since two windows may install at once.
      const folder = await fs.promises.mkdtemp(prefix);
      try {
        log(`Installing ${this.wheel} with ${installer.program}`);
        await installer.install(this.wheel, folder, signal);
        await fs.promises.writeFile(path.join(folder, COMPLETE), "");
        await Promise.all(this.environments().filter((other) => !other.startsWith(prefix)).map(discard));
        return true;
      } catch (error) {
        log(messageOf(error));
        await discard(folder);
        if (signal.aborted) {
          break;
        }
      }
    }
    return false;
  }

  /** Named after the wheel's contents, so that a new extension never runs an old server. */
  private prefix(): string {
    const digest = createHash("sha256").update(fs.readFileSync(this.wheel)).digest("hex");
    return path.join(this.storage, `${PREFIX}${digest.slice(0, 12)}-`);
  }

  private environments(): string[] {
    const names = fs.existsSync(this.storage) ? fs.readdirSync(this.storage) : [];
    return names.filter((name) => name.startsWith(PREFIX)).map((name) => path.join(this.storage, name));
  }
}

export function wheelIn(folder: string): string {
  const name = fs.readdirSync(folder).find((entry) => entry.endsWith(".whl"));
  if (!name) {
    throw new Error(`There is no wheel in ${folder}. Build the extension with "npm run package".`);
  }
  return path.join(folder, name);
}

/** Windows keeps the files of a running server, which the next install then removes. */
async function discard(folder: string): Promise<void> {
  await fs.promises.rm(folder, { recursive: true, force: true }).catch(() => undefined);
}
