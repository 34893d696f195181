// The resources inside a page that was exported as one file.

type Node = Record<string, unknown>;

/** Undefined if the file does not hold it. */
export function embedded(key: string): unknown {
  const block = document.getElementById(key);
  if (!block) return undefined;
  const content: unknown = JSON.parse(block.textContent);
  if (!block.dataset.like) return content;
  // The block has only what differs from another.
  const whole = embedded(block.dataset.like) as Node;
  for (const [path, value] of content as [string[], unknown][]) {
    path.slice(0, -1).reduce((node, step) => node[step] as Node, whole)[path.at(-1) ?? ''] = value;
  }
  return whole;
}

/** What an exported file had no room for. Undefined if the page has a server. */
export const lacks = embedded('lacks') as string[] | undefined;
export const isExported = lacks !== undefined;
