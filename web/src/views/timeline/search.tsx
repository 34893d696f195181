import { useMemo, useState } from 'preact/hooks';
import { Search } from '../../components/basics';
import { useResource, useSettled } from '../../data/hooks';
import { markTest } from '../../data/marks';
import { load, textPart } from '../../data/source';
import { type EventKey, Kind, type Matches, type NamedEvent } from '../../data/timeline_types';
import { counted } from '../../format';
import { adjust, usePageState } from '../../state';
import type { Navigation } from './navigation';

type Moment = EventKey & { start: number };

/** The nearest event after `from`, or before it, that matches the text. The search wraps round. */
async function findEvent(text: string, from: Moment, forward: boolean): Promise<NamedEvent | null> {
  const find = ({ start, kind, id }: Moment) =>
    load<NamedEvent | null>(`0/find/${forward ? 'next' : 'previous'}/${start}/${kind}/${id}/${textPart(text)}`);
  return (await find(from)) ?? find({ start: forward ? 0 : Number.MAX_SAFE_INTEGER, kind: 0, id: 0 });
}

function countText({ total, is_partial }: Matches): string {
  if (total > 0) return (is_partial ? 'At least ' : '') + counted(total, 'match', 'matches');
  return is_partial ? 'No match here. It may have been left out of this file.' : 'No event matches.';
}

export function useEventSearch(navigation: Navigation, selected: Moment | undefined) {
  const { find: typed = '' } = usePageState();
  const text = useSettled(typed);
  const found = useResource<Matches>(text ? `0/matches/${textPart(text)}` : undefined);
  const [problem, setProblem] = useState('');
  const step = (forward: boolean) => {
    const { from, to } = navigation.span;
    findEvent(typed, selected ?? { start: Math.round(forward ? from : to), kind: Kind.Launch, id: 0 }, forward).then(
      (event) => {
        setProblem('');
        if (event) adjust(navigation.toEvent(event));
      },
      (error: unknown) => setProblem((error as Error).message),
    );
  };
  const matches = useMemo(() => (text ? markTest(text, found.data?.kernels ?? []) : undefined), [text, found.data]);
  const field = (
    <Search
      label="Search events"
      text={typed}
      onChange={(find) => adjust({ find })}
      onStep={step}
      status={problem || (found.data ? countText(found.data) : found.error?.message)}
    />
  );
  return { text, step, matches, field };
}
