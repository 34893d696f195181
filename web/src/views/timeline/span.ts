// The stretch of time in sight.
import { clamp } from '../../format';
import type { Span } from './tiles';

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

export function around(whole: Span, events: { start: number; end: number }[], room = 3): Span {
  const start = Math.min(...events.map((event) => event.start));
  const end = Math.max(...events.map((event) => event.end));
  return zoomed(whole, { from: start, to: end }, room);
}
