// The stretch of time in sight.
import type { Stretch } from '../../data/timeline_types';
import { clamp } from '../../format';

export interface Span {
  from: number;
  to: number;
}

const shortestSpan = 50;

export function within(whole: Span, from: number, length: number): Span {
  // Far from the start, a double cannot tell nanoseconds apart.
  const kept = Math.min(Math.max(length, shortestSpan, whole.to / 2 ** 44), whole.to - whole.from);
  const start = clamp(from, whole.from, whole.to - kept);
  return { from: start, to: start + kept };
}

/** `pivot` is the point that stays, from 0 at the left to 1 at the right. */
export function zoomed(whole: Span, { from, to }: Span, factor: number, pivot = 0.5): Span {
  const { from: start, to: end } = within(whole, 0, (to - from) * factor);
  return within(whole, from + pivot * (to - from - (end - start)), end - start);
}

export const panned = (whole: Span, { from, to }: Span, share: number) =>
  within(whole, from + share * (to - from), to - from);

export function around(whole: Span, events: Stretch[], room = 3): Span {
  const start = Math.min(...events.map((event) => event.start));
  const end = Math.max(...events.map((event) => event.end));
  return zoomed(whole, { from: start, to: Math.max(end, start + 1) }, room);
}

/** The nearest span that shows all of an event, at a size that can be seen. */
export function revealing(whole: Span, span: Span, event: Stretch): Span {
  const [length, duration] = [span.to - span.from, event.end - event.start];
  if (duration < length / 100) return around(whole, [event], 12);
  if (duration > length) return around(whole, [event], 1.3);
  if (event.start >= span.from && event.end <= span.to) return span;
  return within(whole, event.start - (length - duration) / 2, length);
}
