// What the page shows is kept after the # of its address, so that a link, a reload or Back gives the same picture.
import { useLayoutEffect, useState } from 'preact/hooks';
import { forgetFailures } from './data/hooks';

type Name =
  | ('view' | 'theme' | 'launch' | 'base')
  | ('search' | 'sort' | 'page' | 'activity' | 'activities' | 'findings' | 'bugs')
  | ('from' | 'to' | 'event' | 'find' | 'select' | 'panel' | 'kind' | 'order' | 'fold' | 'pin')
  | ('threads' | 'registers' | 'shared' | 'metric')
  | ('file' | 'line' | 'instruction' | 'heat' | 'advice' | 'columns' | 'inlined' | 'panes' | 'other' | 'text');

export type State = Partial<Record<Name, string>>;
export type Changes = Partial<Record<Name, string | number | undefined>>;

const fromAddress = (): State => Object.fromEntries(new URLSearchParams(location.hash.slice(1)));
const listeners = new Set<(state: State) => void>();
// Browsers refuse more than a few changes of address in a second.
const addressDelay = 150;
let addressTimer = 0;
let state = fromAddress();

function publish(next: State): void {
  state = next;
  for (const listener of listeners) listener(state);
}

// The browser would restore the scroll before the view is there.
const mostFramesToRestore = 120;
let restoring = 0;

function restoreScroll(framesLeft = mostFramesToRestore): void {
  const top = (history.state as { top?: number } | null)?.top ?? 0;
  cancelAnimationFrame(restoring);
  restoring = requestAnimationFrame(() => {
    restoring = 0;
    scrollTo(0, top);
    if (scrollY < top - 1 && framesLeft > 0) restoreScroll(framesLeft - 1);
  });
}

history.scrollRestoration = 'manual';
restoreScroll();
addEventListener('scroll', () => restoring || writeAddressSoon());
addEventListener('popstate', () => {
  clearTimeout(addressTimer);
  publish(fromAddress());
  restoreScroll();
});

function withChanges(changes: Changes): State {
  const entries = Object.entries<string | number | undefined>({ ...state, ...changes });
  return Object.fromEntries(entries.flatMap(([name, value]) => ((value ?? '') === '' ? [] : [[name, String(value)]])));
}

export const addressOf = (changes: Changes) => `#${new URLSearchParams(withChanges(changes)).toString()}`;

function writeAddress(method: 'pushState' | 'replaceState'): void {
  clearTimeout(addressTimer);
  // In a notebook's frame the page has no address of its own.
  if (location.protocol !== 'about:' && location.protocol !== 'data:')
    history[method]({ top: scrollY }, '', addressOf({}));
}

function writeAddressSoon(): void {
  clearTimeout(addressTimer);
  addressTimer = window.setTimeout(() => writeAddress('replaceState'), addressDelay);
}

/** A step that Back undoes. */
export function go(changes: Changes): void {
  if (addressOf(changes) === addressOf({})) return;
  writeAddress('replaceState');
  forgetFailures();
  if (changes.view !== undefined && changes.view !== state.view) scrollTo(0, 0);
  publish(withChanges(changes));
  writeAddress('pushState');
}

/** A change that is too small or too frequent for the history. */
export function adjust(changes: Changes): void {
  publish(withChanges(changes));
  writeAddressSoon();
}

export const currentState = () => state;

export function usePageState(): State {
  const [, setSeen] = useState(state);
  useLayoutEffect(() => {
    listeners.add(setSeen);
    return () => listeners.delete(setSeen);
  }, []);
  return state;
}

export function numberIn(text: string | undefined): number | undefined {
  return text && Number.isFinite(Number(text)) ? Number(text) : undefined;
}

export const listIn = (text: string | undefined) => text?.split(',') ?? [];

/** The page of a list, counted from 0, and a function that turns to another. */
export function usePageNumber(name: Name): [number, (page: number) => void] {
  const page = Math.floor(numberIn(usePageState()[name]) ?? 1) - 1;
  return [Math.max(0, page), (next) => adjust({ [name]: next ? next + 1 : undefined })];
}

/** Choosing a launch drops the choices that were made within another. */
export function toLaunch(launch: number | undefined): Changes {
  const within = ['threads', 'registers', 'shared', 'file', 'line', 'instruction', 'heat', 'advice', 'other'];
  return { ...Object.fromEntries(within.map((name) => [name, undefined])), launch };
}
