// Colours for one line of CUDA, PTX or SASS. The text is only ever split, never parsed as markup.

const keywords =
  'alignas auto bool break case char class const constexpr continue default do double else enum extern false float ' +
  'for half if inline int long namespace nullptr return short signed size_t sizeof static struct switch template ' +
  'true typedef typename unsigned using void volatile while';

const number = String.raw`(?<number>\b\d[\w.]*)`;
const cuda = new RegExp(
  String.raw`(?<comment>//.*|/\*.*?(?:\*/|$)|^\s*\*(?:\s|/|$).*)|(?<string>"(?:\\.|[^"\\])*")|` +
    String.raw`(?<keyword>^\s*#\s*\w+|\b(?:__\w+__|${keywords.replaceAll(' ', '|')})\b)|` +
    String.raw`(?<builtin>\b(?:threadIdx|blockIdx|blockDim|gridDim|warpSize|__\w+)\b)|${number}`,
  'g',
);
const assembly = new RegExp(
  String.raw`(?<keyword>(?<=^\s*(?:@\S+\s+)?)[A-Za-z][\w.:]*)|(?<builtin>%[\w.]+|\bU?[RP](?:\d+|Z|T)\b)|${number}`,
  'g',
);

export function Highlighted({ text, isAssembly }: { text: string; isAssembly?: boolean }) {
  const pieces = [];
  let end = 0;
  for (const match of text.matchAll(isAssembly ? assembly : cuda)) {
    const kind = Object.keys(match.groups ?? {}).find((name) => match.groups?.[name]);
    pieces.push(text.slice(end, match.index), <span class={kind}>{match[0]}</span>);
    end = match.index + match[0].length;
  }
  return (
    <code class="highlighted">
      {pieces}
      {text.slice(end)}
    </code>
  );
}
