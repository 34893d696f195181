import { embedded, isExported, load } from '../../data/source';
import type { EventKey, PackedTile } from '../../data/types';
import { unpack } from './tiles';

type Moment = EventKey & { start: number };

const tilesBetweenPauses = 20;
const order = (left: Moment, right: Moment) => left.start - right.start || left.kind - right.kind || left.id - right.id;

async function findInFile(text: string, from: Moment, sign: number): Promise<EventKey | null> {
  let best: Moment | null = null;
  for (const [index, block] of [...document.querySelectorAll('script[id^="0/tile/"]')].entries()) {
    if (index % tilesBetweenPauses === 0) await new Promise((resume) => setTimeout(resume));
    for (const mark of unpack(embedded(block.id) as PackedTile).marks) {
      const isNearer = sign * order(mark, from) > 0 && (!best || sign * order(mark, best) < 0);
      if (isNearer && mark.count === 1 && mark.name.toLowerCase().includes(text.toLowerCase())) best = mark;
    }
  }
  return best;
}

/** The nearest event after `from`, or before it, whose name holds the text. The search wraps round. */
export async function findEvent(text: string, from: Moment, forward: boolean): Promise<EventKey | null> {
  const find = ({ start, kind, id }: Moment) =>
    isExported
      ? findInFile(text, { start, kind, id }, forward ? 1 : -1)
      : load<EventKey | null>(
          `0/find/${forward ? 'next' : 'previous'}/${start}/${kind}/${id}/${encodeURIComponent(text)}`,
        );
  return (await find(from)) ?? find({ start: forward ? 0 : Number.MAX_SAFE_INTEGER, kind: 0, id: 0 });
}
