import type { ComponentChild } from "preact";
import Prism from "prismjs";
import "prismjs/components/prism-java";

/** Colours Java, and does well enough on its relatives. Text only ever becomes text nodes. */
export function highlight(lines: string[]): ComponentChild[][] {
  const coloured: ComponentChild[][] = [[]];
  const take = (token: Prism.TokenStream, type?: string) => {
    if (Array.isArray(token)) token.forEach((part) => take(part, type));
    else if (typeof token !== "string") take(token.content, type ?? token.type);
    else
      token.split("\n").forEach((text, at) => {
        if (at) coloured.push([]);
        coloured[coloured.length - 1].push(type ? <span class={`t-${type}`}>{text}</span> : text);
      });
  };
  take(Prism.tokenize(lines.join("\n"), Prism.languages.java));
  return coloured;
}

/** Without the indentation that all have. */
export function outdent(lines: string[]): string[] {
  const depths = lines.map((line) => line.search(/\S/)).filter((depth) => depth >= 0);
  const common = depths.reduce((a, b) => Math.min(a, b), Infinity);
  return lines.map((line) => line.slice(common));
}
