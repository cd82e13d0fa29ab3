// Starts, restarts and stops the one server of this window.
import * as os from "node:os";
import * as vscode from "vscode";
import { type LanguageClient, State } from "vscode-languageclient/node";
import { createClient, sendSettings } from "./client";
import type { Installer } from "./installers";
import { locateServer } from "./locate";
import { install, offerInstall, reportProblem } from "./offer";
import type { OwnCopy } from "./ownCopy";
import { messageOf, run } from "./programs";
import { serverPath } from "./settings";
import { describe, INSTALLING, type Label, NOT_INSTALLED, STARTING, type Status, STOPPED } from "./status";

export class Supervisor {
  /** What the server last reported. */
  status: Status | undefined;
  private client: LanguageClient | undefined;
  // Starts and stops take turns, so that two quick restarts leave one server.
  private turn = Promise.resolve();
  private installing = false;

  constructor(
    private readonly copy: OwnCopy,
    private readonly log: vscode.LogOutputChannel,
    private readonly show: (label: Label) => void,
  ) {}

  restart(): Promise<void> {
    return this.inTurn(async () => {
      await this.end();
      await this.start();
    });
  }

  reconfigure(): Promise<void> {
    return this.inTurn(async () => {
      if (this.client?.isRunning()) {
        await sendSettings(this.client);
      }
    });
  }

  stop(): Promise<void> {
    return this.inTurn(() => this.end());
  }

  private inTurn(step: () => Promise<void>): Promise<void> {
    this.turn = this.turn.then(step).catch((error: unknown) => this.fail(error));
    return this.turn;
  }

  private async start(): Promise<void> {
    this.show(STARTING);
    const trusted = vscode.workspace.isTrusted;
    const folders = (vscode.workspace.workspaceFolders ?? [])
      .filter(({ uri }) => uri.scheme === "file")
      .map(({ uri }) => uri.fsPath);
    const program = locateServer({
      setting: serverPath(vscode.workspace.getConfiguration("tfkeys"), trusted),
      searchPath: process.env.PATH ?? "",
      home: os.homedir(),
      folders,
      trusted,
      ownCopy: () => this.copy.find(),
    });
    if (!program) {
      // Not awaited: a question that is never answered must not hold up the next restart.
      this.offer().catch((error: unknown) => this.fail(error));
      return;
    }
    // A version manager's shim chooses what to run by the current folder.
    const cwd = (trusted ? folders[0] : undefined) ?? os.homedir();
    // A broken install gets one clear message here, instead of five crashes.
    const version = await run(program, ["--version"], { cwd, timeout: 60_000 }).catch((error: unknown) => {
      throw new Error(`tfkeys could not run ${program}. The log says why.`, { cause: error });
    });
    this.log.info(`Starting ${version} from ${program}`);
    const client = createClient(program, cwd, this.log);
    client.onNotification("tfkeys/status", (status: Status) => {
      this.status = status;
      this.show(describe(status));
    });
    client.onDidChangeState(({ newState }) => {
      if (this.client === client && newState !== State.Running) {
        this.show(newState === State.Starting ? STARTING : STOPPED);
      }
    });
    this.client = client;
    await client.start();
  }

  private async offer(): Promise<void> {
    if (this.installing) {
      this.log.info("The server is still being installed");
      this.show(INSTALLING);
      return;
    }
    this.show(NOT_INSTALLED);
    const installers = await offerInstall();
    if (installers.length > 0) {
      await this.install(installers);
    }
  }

  private async install(installers: Installer[]): Promise<void> {
    // The question may have been on the screen twice.
    if (this.installing) {
      return;
    }
    this.installing = true;
    this.show(INSTALLING);
    const installed = await install(this.copy, installers, this.log).finally(() => (this.installing = false));
    if (installed) {
      await this.restart();
    } else if (!this.client) {
      this.show(NOT_INSTALLED);
    }
  }

  private async end(): Promise<void> {
    const client = this.client;
    this.client = undefined;
    // This rejects for a server that has hung or never started, which is no reason not to start another.
    await client?.dispose().catch((error: unknown) => this.log.warn(messageOf(error)));
  }

  private fail(error: unknown): void {
    this.log.error(messageOf(error instanceof Error && error.cause ? error.cause : error));
    this.show(STOPPED);
    void reportProblem(messageOf(error));
  }
}
