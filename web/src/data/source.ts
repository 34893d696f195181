// Where resources come from: the server or, in a page that was exported as one file, the page itself.
import { askEditor } from './editor';
import { embedded, isExported } from './embedded';
import { answerFromFile } from './file_queries';

/** A request that may succeed later, as when a tunnel has dropped. */
export class Unanswered extends Error {
  constructor() {
    super('the server does not answer. Is warpglass view still running?');
  }
}

export const retryDelay = 1000;

/** The end of a key that asks for some text. */
export const textPart = (text = '') => `=${encodeURIComponent(text)}`;

export async function load<Resource>(key: string): Promise<Resource> {
  if (isExported) {
    const held = embedded(key);
    return (held === undefined ? await answerFromFile(key) : held) as Resource;
  }
  if (askEditor) return JSON.parse(await askEditor(key)) as Resource;
  const { ok, text } = await fetch(key)
    .then(async (response) => ({ ok: response.ok, text: await response.text() }))
    .catch(() => {
      throw new Unanswered();
    });
  if (!ok) throw new Error(text);
  return JSON.parse(text) as Resource;
}
