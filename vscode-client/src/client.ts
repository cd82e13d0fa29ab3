// The language client, wired to the log, the hover and the settings that workspace trust allows.
import * as readline from "node:readline";
import * as vscode from "vscode";
import { DidChangeConfigurationNotification, LanguageClient } from "vscode-languageclient/node";
import { SELECTOR } from "./documents";
import { withoutRepeats } from "./repeats";
import { serverSettings } from "./settings";

export function createClient(program: string, cwd: string, log: vscode.LogOutputChannel): LanguageClient {
  // The server's log is on stderr, every line of which would be labelled an error.
  const toLog = (input: NodeJS.ReadableStream) => {
    readline.createInterface({ input }).on("line", (line) => log.info(line));
  };
  return new LanguageClient(
    "tfkeys",
    "tfkeys",
    { command: program, args: ["serve"], options: { cwd } },
    {
      documentSelector: SELECTOR,
      outputChannel: log,
      stdioOptions: { stdout: toLog, stderr: toLog },
      initializationOptions: settings,
      middleware: {
        provideHover: async (document, position, token, next) => {
          const hover = await next(document, position, token);
          for (const part of hover?.contents ?? []) {
            if (part instanceof vscode.MarkdownString) {
              part.value = withoutRepeats(part.value, diagnosticTexts(document, position));
            }
          }
          return hover;
        },
        workspace: {
          configuration: ({ items }) => items.map(({ section }) => (section === "tfkeys" ? settings() : null)),
        },
      },
    },
  );
}

export function sendSettings(client: LanguageClient): Promise<void> {
  return client.sendNotification(DidChangeConfigurationNotification.type, { settings: { tfkeys: settings() } });
}

function settings(): Record<string, unknown> {
  return serverSettings(vscode.workspace.getConfiguration("tfkeys"), vscode.workspace.isTrusted);
}

function diagnosticTexts(document: vscode.TextDocument, position: vscode.Position): string[] {
  return vscode.languages
    .getDiagnostics(document.uri)
    .filter(({ source, range }) => source === "tfkeys" && range.contains(position))
    .flatMap((diagnostic) => [diagnostic, ...(diagnostic.relatedInformation ?? [])])
    .map(({ message }) => message);
}
