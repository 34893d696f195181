// What the page shows is kept after the # of its address, so that a link, a reload or Back gives the same picture.
import { useLayoutEffect, useState } from 'preact/hooks';
import { forgetFailures } from './data/hooks';

type Name =
  | ('view' | 'theme' | 'launch' | 'base')
  | ('search' | 'sort' | 'page' | 'activity')
  | ('from' | 'to' | 'event' | 'find')
  | ('threads' | 'registers' | 'shared' | 'metric')
  | ('file' | 'line' | 'instruction' | 'heat');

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

addEventListener('popstate', () => {
  clearTimeout(addressTimer);
  publish(fromAddress());
});

function withChanges(changes: Changes): State {
  const entries = Object.entries<string | number | undefined>({ ...state, ...changes });
  return Object.fromEntries(entries.flatMap(([name, value]) => ((value ?? '') === '' ? [] : [[name, String(value)]])));
}

export const addressOf = (changes: Changes) => `#${new URLSearchParams(withChanges(changes)).toString()}`;

function writeAddress(method: 'pushState' | 'replaceState'): void {
  clearTimeout(addressTimer);
  // In a notebook's frame the page has no address of its own.
  if (location.protocol !== 'about:' && location.protocol !== 'data:') history[method](null, '', addressOf({}));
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
  clearTimeout(addressTimer);
  addressTimer = window.setTimeout(() => writeAddress('replaceState'), addressDelay);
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

/** Choosing a launch drops the choices that were made within another. */
export function toLaunch(launch: number | undefined): Changes {
  const within = ['threads', 'registers', 'shared', 'file', 'line', 'instruction', 'heat'];
  return { ...Object.fromEntries(within.map((name) => [name, undefined])), launch };
}
