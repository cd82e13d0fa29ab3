// VS Code shows a diagnostic and its trace right above the server's hover. The hover tells both again, for editors
// that show it alone, which here would push the fixes out of sight.

/** Drops each paragraph of `markdown` that says only what is in `shown`. */
export function withoutRepeats(markdown: string, shown: string[]): string {
  const said = shown.map(wordsOf);
  const isRepeat = (line: string) => {
    const words = wordsOf(line.replace(/^\d+\. (.*) · \[.*$/, "$1"));
    // A diagnostic may say more, such as the environments that it holds in.
    return words !== "" && said.some((text) => text.startsWith(words));
  };
  return markdown
    .split("\n\n")
    .filter((paragraph) => !paragraph.split("\n").every(isRepeat))
    .join("\n\n");
}

function wordsOf(text: string): string {
  return text.replace(/[^\p{L}\p{N}]/gu, "").toLowerCase();
}
