// What is in sight and what is selected. Both are kept in the address.
import { type EventKey, Kind, type Stretch } from '../../data/timeline_types';
import { adjust, type Changes, currentState, go, numberIn, type State, toLaunch } from '../../state';
import { around, revealing, type Span, within } from './span';

export const keyText = ({ kind, id }: EventKey) => `${kind}.${id}`;

/** The Kernel and Source views follow the launch that is selected. */
export const selecting = (event: EventKey | undefined): Changes => ({
  event: event && keyText(event),
  ...(event?.kind === Kind.Launch && toLaunch(event.id)),
});

/** For a link from another view. The timeline then zooms to the event. */
export const toEvent = (event: string): Changes => ({
  view: 'timeline',
  event,
  from: undefined,
  to: undefined,
  select: undefined,
});

const showing = ({ from, to }: Span): Changes => ({ from: Math.round(from), to: Math.round(to) });
export const choosing = (span: Span | undefined): Changes => ({
  select: span && `${Math.round(span.from)}-${Math.round(span.to)}`,
});

export function chosenIn({ select }: State): Span | undefined {
  const [, from, to] = /^(\d{1,18})-(\d{1,18})$/.exec(select ?? '') ?? [];
  return Number(to) > Number(from) ? { from: Number(from), to: Number(to) } : undefined;
}

export class Navigation {
  /** `first` is in sight until the address says what is. */
  constructor(
    readonly end: number,
    readonly whole: Span,
    private readonly first: Span,
  ) {}

  // Several wheel events may come before the next render, so this is read from the latest state.
  get span(): Span {
    const [from, to] = [numberIn(currentState().from), numberIn(currentState().to)];
    return from === undefined || to === undefined ? this.first : within(this.whole, from, to - from);
  }

  show(span: Span): void {
    adjust(showing(span));
  }

  /** Leaves the zoom as it is. */
  change(changes: Changes): void {
    adjust({ ...showing(this.span), ...changes });
  }

  /** Selects an event, and brings it into sight at a size that can be seen. */
  toEvent(event: EventKey & Stretch): Changes {
    return { ...selecting(event), ...showing(revealing(this.whole, this.span, event)) };
  }

  toStretch(stretch: Stretch, event: EventKey): Changes {
    return { ...selecting(event), ...showing(around(this.whole, [stretch], 2.5)) };
  }

  zoomTo(stretches: Stretch[], room: number): void {
    go(showing(around(this.whole, stretches, room)));
  }
}
