// The programs on this computer that can put a wheel into a new virtual environment.
import * as os from "node:os";
import * as path from "node:path";
import { findOnPath, inEnvironment, run } from "./programs";

export interface Installer {
  program: string;
  install(wheel: string, environment: string, signal: AbortSignal): Promise<void>;
}

const PYTHONS = ["python3", "python", "py", "python3.14", "python3.13", "python3.12", "python3.11", "python3.10"];
// Debian ships Python without ensurepip, and so without a working venv.
const IS_SUITABLE = "import ensurepip, sys; sys.exit(sys.version_info < (3, 10))";

/** uv is faster, but pip stays as a second try, since only pip reads a mirror from pip.conf. */
export async function findInstallers(searchPath: string): Promise<Installer[]> {
  const uv = findOnPath("uv", searchPath);
  const python = await findPython(searchPath);
  return [...(uv ? [withUv(uv)] : []), ...(python ? [withPip(python)] : [])];
}

async function findPython(searchPath: string): Promise<string | undefined> {
  for (const python of PYTHONS.flatMap((name) => findOnPath(name, searchPath) ?? [])) {
    try {
      await run(python, ["-I", "-c", IS_SUITABLE], { cwd: os.homedir(), timeout: 30_000 });
      return python;
    } catch {
      continue;
    }
  }
  return undefined;
}

// Both run outside the workspace, whose uv.toml or pip.py must have no say.
function withUv(program: string): Installer {
  return {
    program,
    async install(wheel, environment, signal) {
      const options = { cwd: path.dirname(environment), signal };
      await run(program, ["venv", "--no-project", "--python", ">=3.10", environment], options);
      await run(program, ["pip", "install", "--compile-bytecode", "--python", environment, wheel], options);
    },
  };
}

function withPip(program: string): Installer {
  return {
    program,
    async install(wheel, environment, signal) {
      const options = { cwd: path.dirname(environment), signal };
      await run(program, ["-I", "-m", "venv", environment], options);
      await run(inEnvironment(environment, "python"), ["-I", "-m", "pip", "install", "--no-input", wheel], options);
    },
  };
}
